// Credentials that belong to no account, such as integration keys. An administrator who leaves may have a copy.
import type { Accounts } from "../../model/account.ts";
import type { LeftBehind, Thing } from "../../model/left-behind.ts";
import type { Literal } from "../../stores/sql/database.ts";
import { leftBehindIn } from "../left-behind/map.ts";
import type { LeftBehindMapping } from "../left-behind/mapping.ts";
import { ownersOf } from "../mapping.ts";
import { RowTable } from "../rows/table.ts";
import type { Site } from "../site.ts";
import { columnLike, isText } from "./names.ts";
import { type Declarations, survey } from "./survey.ts";
import { tableLook } from "./tables.ts";
import { tiesOf } from "./ties.ts";

type Tokens = Pick<LeftBehindMapping, "table" | "where" | "expires" | "except"> & {
  readonly owners: readonly string[];
};

/** Covers the token tables that the config maps, and those that nothing maps. A profile lists its own. */
export function ownerlessCredentials(site: Site, accounts: Accounts, config: Declarations): LeftBehind {
  return async (makers) => {
    if (!makers.some(({ wasAdmin }) => wasAdmin)) return [];
    const things: Thing[] = [];
    for (const { owners, ...tokens } of [...mappedTokens(config), ...(await unmappedTokens(site, config))]) {
      const rows = await RowTable.open(site.database, tokens.table);
      if (owners.length === 0 || !owners.every((name) => rows.has(name))) continue;
      const mapping = {
        ...tokens,
        where: { ...tokens.where, ...Object.fromEntries(owners.map((name) => [name, nobody(rows, name)])) },
        what: `credential with no owner in ${tokens.table}`,
        label: columnLike(rows.table.columns.filter(isText), /^(name|title|label)$/)?.name,
        admins: true,
        remedy: "Replace it or delete it. If this person never saw it, accept this.",
      };
      things.push(...(await leftBehindIn(site, accounts, `ownerless/${tokens.table}`, mapping)(makers)));
    }
    return things;
  };
}

function mappedTokens({ sources = {} }: Declarations): Tokens[] {
  return Object.values(sources).flatMap((mapping) => {
    const { kind, table, database, column, revoke, where, expires } = mapping;
    if (kind !== "token" || table === undefined || database !== undefined || column !== undefined) return [];
    const [only, other] = [expires ?? []].flat();
    const owners = ownersOf(mapping).map(({ field }) => String(field));
    return [{ table, where, owners, expires: other ? undefined : only, except: revoke?.set }];
  });
}

async function unmappedTokens(site: Site, config: Declarations): Promise<Tokens[]> {
  const { layout, open } = await survey(site, config);
  return open.flatMap(({ name, rows, isPartlyKnown }) => {
    const table = { ...rows.table, name };
    // A session with no owner is a visitor's.
    if (!layout || isPartlyKnown || site.known.has(name) || tableLook(table) !== "credential" || /session/i.test(name))
      return [];
    return [{ table: name, owners: tiesOf(layout, table).map(({ column }) => column.name) }];
  });
}

function nobody(rows: RowTable, name: string): Extract<Literal, string | number | null>[] {
  const column = rows.column(name);
  if (column.family === "integer") return [null, 0];
  return isText(column) ? [null, ""] : [null];
}
