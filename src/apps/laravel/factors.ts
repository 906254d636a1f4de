// Fortify's second factor, which is three columns of the account's row.
import { mapSource, type Source } from "../../kit/index.ts";
import type { Schema } from "./schema.ts";

const SECRET = "two_factor_secret";
const CONFIRMED = "two_factor_confirmed_at";

export function factorSources(schema: Schema, id: string): Source[] {
  const { site, users } = schema;
  if (!users.has(SECRET)) return [];
  const columns = [SECRET, "two_factor_recovery_codes", CONFIRMED].filter((name) => users.has(name));
  return [
    mapSource(site, "totp", {
      kind: "factor",
      table: users.table.name,
      owner: id,
      column: SECRET,
      revoke: { set: Object.fromEntries(columns.map((name) => [name, null])) },
      started: users.has(CONFIRMED) ? schema.time(CONFIRMED) : undefined,
    }),
  ];
}
