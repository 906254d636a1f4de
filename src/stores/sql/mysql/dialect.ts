// What is particular to MySQL and MariaDB: their URL, their transactions, and how values are compared.
import { resolve } from "node:path";
import type { ConnectionOptions } from "node:tls";
import { sql } from "kysely";
import type { SslOptions } from "mysql2";
import { Refusal } from "../../../model/errors.ts";
import { parseAddress } from "../../address.ts";
import { LOCKED, Locked } from "../../circuit-breaker.ts";
import { connectEncrypted, encryptionOf } from "../../tls.ts";
import type { Column, Literal, Sql } from "../database.ts";
import type { Dialect } from "../dialect.ts";
import { asHeld, asText, inAnyCase, isAscii } from "../values.ts";
import { table, tableNames } from "./catalog.ts";
import { connectMysql, explainMysql, offersNoTls } from "./connection.ts";

/** Named locks are server-wide, and their names are short. */
const LOCK = sql`concat('sessctl.', crc32(database()))`;

/** Comparing a column with a character that its character set lacks is an error. */
const FOREIGN: readonly (readonly [RegExp, RegExp])[] = [
  [/^ascii_/, /\P{ASCII}/u],
  [/^latin1_/, /[^\p{ASCII}\xa0-\xff€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]/u],
  [/^utf8(mb3)?_/, /[\u{10000}-\u{10ffff}]/u],
];

export function mysqlDialect(url: string, folder: string): Dialect {
  const address = parseAddress(url, ["socket"]);
  const { name, host, port = 3306, user, password, database, options, timeout } = address;
  if (!database) throw new Refusal(`${name}: the URL names no database`);
  const socket = options.get("socket");
  const socketPath = socket ? resolve(folder, socket) : undefined;
  const login = { host, port, socketPath, user, password, database };
  const encryption = encryptionOf(address, folder);
  const ssl = ({ ca, cert, key, rejectUnauthorized }: ConnectionOptions): SslOptions => ({
    ...({ ca, cert, key } as SslOptions),
    rejectUnauthorized,
    verifyIdentity: encryption.mode === "verify-full",
  });
  return {
    dialect: "mysql",
    name,
    timeouts: timeout ? { statement: timeout } : {},
    connect: (timeouts) =>
      connectEncrypted(
        encryption,
        socketPath ?? host,
        (tls) => connectMysql({ ...login, ssl: tls && ssl(tls) }, timeouts),
        offersNoTls,
      ),
    explain: explainMysql,
    async begin(ask, alone) {
      if (alone) {
        const [lock] = await ask(sql`select get_lock(${LOCK}, @@innodb_lock_wait_timeout) as taken`);
        if (Number(lock?.taken) !== 1) throw new Locked(`${name}: ${LOCKED.reason}`);
      }
      await ask(sql`begin`);
    },
    release: sql`do release_lock(${LOCK})`,
    tableNames,
    table,
    among,
    spelt: (column, texts) =>
      sql`cast(convert(${sql.id(column.name)} using utf8mb4) as binary) in (${sql.join(texts)})`,
    value: (column, value) => sql`${value === null ? null : (asHeld(column, value) ?? asText(value))}`,
    epochOf: (column) => sql`unix_timestamp(${sql.id(column.name)})`,
    forUpdate: sql`for update`,
  };
}

function among(column: Column, values: readonly NonNullable<Literal>[], ignoreCase: boolean): Sql | undefined {
  const { name, family, collation = "" } = column;
  const foreign = FOREIGN.find(([charset]) => charset.test(collation))?.[1];
  const held = values.flatMap((value) => asHeld(column, value) ?? []).filter((value) => !foreign?.test(String(value)));
  const id = sql.id(name);
  const texts = values.map(asText);
  const collationSuffices = collation.endsWith("_ci") && texts.every(isAscii);
  if (ignoreCase && (family === "text" || family === "binary") && !collationSuffices && texts.length > 0) {
    return inAnyCase(sql`convert(${id} using utf8mb4)`, texts);
  }
  if (held.length === 0) return undefined;
  // Compared with text, a decimal would be rounded to a float. `asHeld` lets only digits through.
  if (family === "number") return sql`${id} in (${sql.raw(held.join(", "))})`;
  return sql`${family === "json" ? sql`cast(${id} as char)` : id} in (${sql.join(held)})`;
}
