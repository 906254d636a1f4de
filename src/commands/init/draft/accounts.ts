// Drafts the account table: which one it is, and what its own columns hold.

import { sql } from "kysely";
import { Refusal } from "../../../model/errors.ts";
import { unique } from "../../../model/lists.ts";
import { textOf } from "../../../sources/fields.ts";
import type { AccountsMapping } from "../../../sources/mapping.ts";
import { SHORTEST_ROTATED } from "../../../sources/rows/rotate.ts";
import {
  ADMIN_FLAG,
  DISABLED,
  ENABLED,
  isSecretColumn,
  NAMES_PROVIDER,
  providerInName,
  ROLE,
} from "../../../sources/unmapped/fields.ts";
import { columnLike, isText, snake, vocabulary, wordsOf } from "../../../sources/unmapped/names.ts";
import type { Column, Database, Table } from "../../../stores/sql/database.ts";
import { noRights, offValue, VAGUE_FLAG } from "./flags.ts";
import { type Guess, type Schema, sourceGuess } from "./guess.ts";
import { timeColumn } from "./times.ts";
import { credentialsByValue } from "./values.ts";

const PEOPLE =
  /(^|_)(users?|accounts?|members?|people|persons?|customers?|staff|admins?|employees?|operators?)(_auth)?$/;
const LOGIN = /^(user_?name|(user_)?login(_?name)?|handle|screen_name|account_name)$/;
const EMAIL = /^(user_|primary_)?e?_?mail(_address)?$/;
const PASSWORD =
  /^(user_|encrypted_|hashed_|crypted_)?(password|passwd|pass|pwd|pw)(_?(hash|digest|hashed|encrypted))?$/;
const BUMP = /^(authz?|token|session|permissions?|rights|roles?|security)_version$/;
/** What sessions are checked against. */
const STAMP = /^(cookie_id|user_token)$|^(cookie|session)_(secret|stamp)$|^security_stamp$|uniquifier$/;
const TOKEN_WORDS =
  vocabulary(`user remember me api auth authentication access refresh reset password resetpass login session
  activation recovery magic token key hash digest`);

/** The table that most looks like people who sign in, and how they are named. */
export function findAccounts(
  database: Database,
  tables: readonly Table[],
): { table: Table; mapping: AccountsMapping; rivals: Table[] } {
  const ranked = tables.flatMap((table) => {
    const texts = table.columns.filter(isText);
    const isPeople = PEOPLE.test(snake(table.name));
    const hasPassword = columnLike(texts, PASSWORD) !== undefined;
    const email = columnLike(texts, EMAIL);
    // A plain `name` beside an address is a display name, which two people may share, unless it is the key.
    const login = columnLike(texts, LOGIN) ?? columnLike(email ? table.key : texts, /^name$/);
    const names = [login, email].flatMap((column) => column?.name ?? []);
    const [key, second] = table.key;
    // A table with no primary key falls back on a unique name, which its owner may change.
    const id = names.includes(key?.name ?? "") ? (columnLike(table.columns, /^id$/) ?? key) : key;
    if (!id || second || names.length === 0 || !(isPeople || hasPassword)) return [];
    const referrers = tables.filter(({ references }) => references.some((to) => to.table === table.name)).length;
    const isPlain = /^users?$/i.test(table.name);
    const score = (isPeople ? 4 : 0) + (hasPassword ? 3 : 0) + (isPlain ? 1 : 0) + referrers / tables.length;
    return [
      {
        table,
        score,
        isRival: isPlain || (isPeople && hasPassword),
        mapping: { table: table.name, id: id.name, names },
      },
    ];
  });
  const [best, ...others] = ranked.sort((a, b) => b.score - a.score);
  if (best) return { ...best, rivals: others.filter(({ isRival }) => isRival).map(({ table }) => table) };
  throw new Refusal(
    `no table in ${database.name} looks like accounts, with a key and a login name or address. ` +
      "Check the URL, or write the mapping by hand: docs/mapping.md",
  );
}

/** What the account's own row holds. */
export async function draftAccountColumns(schema: Schema, { id, names }: AccountsMapping): Promise<Guess[]> {
  const { accountTable: table, site } = schema;
  const subject = ({ name }: Column): string => `${table.name}.${name}`;
  const like = (pattern: RegExp): Column[] => table.columns.filter(({ name }) => pattern.test(snake(name)));
  const guesses: Guess[] = [];
  const set = (key: string, column: Column | undefined, value: unknown = column?.name, doubt?: string): void => {
    if (!column) return;
    guesses.push({
      subject: subject(column),
      doubt,
      write: { at: ["accounts", key], value: JSON.parse(JSON.stringify(value)) },
    });
  };

  const created = columnLike(
    table.columns,
    /^(user_)?(created|registered|registration|inserted|date_joined)(_at|_on)?$/,
  );
  const createdTime = created && (await timeColumn(site.database, table, created));
  if (createdTime) set("created", created, createdTime);

  const isPostal = like(/(^|_)(city|zip|postcode|postal_code)$/).length > 0;
  const flags = table.columns.filter(({ name }) => !(isPostal && snake(name) === "state"));
  const flag = columnLike(flags, ENABLED, DISABLED, VAGUE_FLAG);
  const off = flag && (await offValue(schema, flag));
  if (flag && off?.value !== undefined) set("disable", flag, { [flag.name]: off.value }, off.doubt);
  else if (flag) guesses.push({ subject: subject(flag), doubt: off?.doubt });
  else schema.note(`${table.name} has no disable flag, so only the loss of every credential keeps a person out.`);

  set("bump", like(BUMP)[0]);
  const password = columnLike(table.columns.filter(isText), PASSWORD);
  set("password", password);
  if (!password) {
    const doubt = `${table.name} has no password column, so people may sign in through another table or service`;
    guesses.push({ subject: `${table.name}.password`, doubt });
  }
  // With nothing to refuse the login, "forgot password" would let a person straight back in.
  if (!off || off.doubt)
    set(
      "address",
      like(EMAIL).find(({ name }) => names.includes(name)),
    );

  const onRow = { table: table.name, owner: id };
  for (const column of like(ADMIN_FLAG).filter(({ family }) => family === "boolean" || family === "integer")) {
    const [no, yes] = column.family === "boolean" ? [false, true] : [0, 1];
    guesses.push(
      sourceGuess(subject(column), column.name, { kind: "grant", ...onRow, revoke: { set: { [column.name]: no } } }),
    );
    if (/^(?!can|has).*(admin|super)/i.test(column.name)) set("admins", column, { where: { [column.name]: yes } });
  }
  for (const column of like(ROLE)) {
    const { value, doubt } = await noRights(schema, column);
    const mapping = { kind: "grant", ...onRow, revoke: { set: { [column.name]: value } } };
    guesses.push(
      value === undefined
        ? { subject: subject(column), doubt }
        : sourceGuess(subject(column), column.name, mapping, doubt),
    );
  }
  for (const column of table.columns.filter(({ name }) => providerInName(name) || NAMES_PROVIDER.test(snake(name)))) {
    schema.note(`${subject(column)} may link accounts to an identity provider, which is an exposure for each of them.`);
  }
  const stamps = like(STAMP).filter((column) => isText(column) && column.name !== id);
  const secrets = unique([
    ...stamps,
    ...table.columns.filter(isSecretColumn),
    ...(await credentialsByValue(schema, table)),
  ]);
  for (const column of secrets.filter((each) => each !== password && each.name !== id)) {
    const words = wordsOf(column.name);
    const isStamp = stamps.includes(column);
    const isSure =
      isStamp || (words.every((word) => TOKEN_WORDS.has(word)) && words.some((word) => /^(token|key)$/.test(word)));
    const mapping = {
      kind: isStamp ? "session" : "token",
      ...onRow,
      column: column.name,
      rotate: (isStamp && (column.length ?? SHORTEST_ROTATED) >= SHORTEST_ROTATED) || undefined,
      signsIn: words.includes("remember") || undefined,
    };
    guesses.push(
      sourceGuess(
        subject(column),
        column.name,
        mapping,
        isSure ? undefined : "it may be a secret that signs nobody in",
      ),
    );
  }
  return guesses;
}

/** Some apps keep groups in the table of users, and tell them apart by a column. */
export async function onlyPeople(database: Database, table: Table): Promise<AccountsMapping["where"]> {
  const column = columnLike(table.columns.filter(isText), /^(user_|account_|principal_)?(type|kind)$/);
  if (!column) return undefined;
  const id = sql.id(column.name);
  const rows = await database.query(sql`select distinct ${id} as kind from ${database.ref(table)} limit 50`);
  const kinds = rows.map(({ kind }) => textOf(kind) ?? null);
  const people = kinds.filter((kind) => !/group|team|organi[sz]ation|anonymous/i.test(kind ?? ""));
  return people.length > 0 && people.length < kinds.length ? { [column.name]: people } : undefined;
}
