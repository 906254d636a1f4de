// Tells from a row whether its key could be issued again, where the mapping does not say, and whether it is a public key.
import type { Holding } from "../../model/holding.ts";
import type { Row } from "../../stores/sql/database.ts";
import { textOf } from "../fields.ts";
import type { SourceMapping } from "../mapping.ts";
import { SECRET_LIKE } from "./disarm.ts";
import type { RowTable } from "./table.ts";

const RANDOM_ID = /^(uu|gu)?id$|credential_?id/i;
const CHOSEN_BY_PEOPLE = /name|label|title|type|scope|provider|subject|public/i;
const SSH_KEY = /^(ssh|ecdsa|sk)-[\w@.-]+ AAAA/;
const PUBLIC_KEY_TABLE = /(ssh|pub(lic)?|authorized)_?keys?$/i;
/** MD5 or SHA with no salt in it: the same password gives the same text again. */
const BARE_DIGEST = /^([\da-f]{32}|[\da-f]{40}|[\da-f]{64}|[\da-f]{128})$/i;

/** `identity` is the columns that make up the key. It is unique only if one of them holds a random value. */
export function keyTraits(
  table: RowTable,
  { kind, column, secret }: SourceMapping,
  identity: readonly string[],
): (row: Row) => Pick<Holding, "keys" | "publicKey"> {
  if (kind !== "token" && kind !== "password") return () => ({});
  const declared = [secret ?? column ?? []].flat();
  const isTheSecret = (name: string): boolean => declared.length === 1 && declared[0] === name;
  const random = identity.filter(
    (name) =>
      table.column(name).family !== "integer" &&
      (name === column ||
        (!CHOSEN_BY_PEOPLE.test(name) && (isTheSecret(name) || SECRET_LIKE.test(name) || RANDOM_ID.test(name)))),
  );
  const holdsPublicKeys = PUBLIC_KEY_TABLE.test(column ?? table.table.name);
  return (row) => {
    const values = random.map((name) => textOf(row[name]) ?? "");
    const publicKey = kind === "token" && (holdsPublicKeys || values.some((value) => SSH_KEY.test(value)));
    const isUnsalted = kind === "password" && column !== undefined && BARE_DIGEST.test(textOf(row[column]) ?? "");
    const isUnique = !publicKey && !isUnsalted && values.some((value) => value !== "");
    return { keys: isUnique ? "unique" : "reusable", publicKey };
  };
}
