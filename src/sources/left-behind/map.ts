// Lists the rows that a mapping describes as left behind, each with the people whom it concerns.
import { createHash } from "node:crypto";
import type { Accounts } from "../../model/account.ts";
import type { LeftBehind, Maker, Thing } from "../../model/left-behind.ts";
import { groupBy, uniqueBy } from "../../model/lists.ts";
import type { Row } from "../../stores/sql/database.ts";
import { isSame, pathOf, textOf } from "../fields.ts";
import type { TimeMapping } from "../mapping.ts";
import { RowTable } from "../rows/table.ts";
import type { Site } from "../site.ts";
import { readTime } from "../times.ts";
import type { Span } from "../zone.ts";
import type { LeftBehindMapping, Route } from "./mapping.ts";
import { accountsBehind, reachOf, rowsWith } from "./routes.ts";

interface Tied extends Pick<Thing, "maker" | "tie"> {
  readonly row: Row;
}

/** Each key of `mappings` begins its exposures' codes. Nothing is read until things are listed. */
export function mapLeftBehind(
  site: Site,
  accounts: Accounts,
  mappings: Readonly<Record<string, LeftBehindMapping>>,
): LeftBehind[] {
  return Object.entries(mappings).map(([kind, mapping]) => {
    site.know(mapping.table);
    return leftBehindIn(site, accounts, kind, mapping);
  });
}

export function leftBehindIn(site: Site, accounts: Accounts, kind: string, mapping: LeftBehindMapping): LeftBehind {
  return async (makers) => {
    if (mapping.optional && !(await site.has(mapping.table))) return [];
    const table = await RowTable.open(site.database, mapping.table);
    if (!(await table.exists(table.where(mapping.where)))) return [];
    const tied = await tiedRows(site, accounts, table, mapping, makers);
    const relevant = tied.filter((each) => isRelevant(each, mapping, site.now()));
    const placeOf = await places(site, mapping, relevant);
    const secretOf = await secrets(site, mapping);
    const { what, label, created, risk, remedy } = mapping;
    const things = relevant.map(({ row, maker, tie }): Thing => {
      const code = `${kind}/${idOf(table, mapping, row)}`;
      const name = [what, label && labelOf(row, label), placeOf(row)].filter(Boolean).join(" ");
      return {
        maker,
        tie,
        code,
        name,
        createdAt: timeOf(row, created)?.[0],
        secretIssuedAt: secretOf(row),
        risk,
        remedy,
      };
    });
    return uniqueBy(things, ({ code, maker }) => `${code}/${maker.subject.id}`);
  };
}

/** The strongest tie comes last. */
async function tiedRows(
  site: Site,
  accounts: Accounts,
  table: RowTable,
  mapping: LeftBehindMapping,
  makers: readonly Maker[],
): Promise<Tied[]> {
  const { where, maker = [], managers = [], onlyOwner } = mapping;
  const columns = columnsOf(table, mapping);
  const along = async (route: Route, tie: Thing["tie"]): Promise<Tied[]> => {
    const reach = await reachOf(site, route, makers);
    const rows = await rowsWith(table, route.field, [...reach.values], columns, where);
    return rows.flatMap((row) => reach.of(row[route.field]).map((each) => ({ row, maker: each, tie })));
  };
  const tied: Tied[][] = [];
  const admins = mapping.admins ? makers.filter(({ wasAdmin }) => wasAdmin) : [];
  for (const row of admins.length > 0 ? await table.select(columns, table.where(where)) : []) {
    tied.push(admins.map((admin) => ({ row, maker: admin, tie: "could-have-made" })));
  }
  for (const route of managers) tied.push(await along(route, "could-have-made"));
  for (const route of typeof maker === "string" ? [{ field: maker }] : maker) tied.push(await along(route, "made"));
  if (onlyOwner) {
    const leaving = new Set(makers.map(({ subject }) => subject.id));
    for (const owned of await along(onlyOwner, "only-owner")) {
      const owners = await accounts.withIds(await accountsBehind(site, onlyOwner, owned.row[onlyOwner.field]));
      if (!owners.some(({ id, enabled }) => enabled && !leaving.has(id))) tied.push([owned]);
    }
  }
  return tied.flat();
}

function columnsOf(table: RowTable, mapping: LeftBehindMapping): string[] {
  const { id, label, except = {}, on = [], madeWith, created, changed, expires } = mapping;
  const times = [created, changed, expires].flatMap((time) => (time ? pathOf(time.field).slice(0, 1) : []));
  return [
    id ?? table.key,
    label ?? [],
    Object.keys(except),
    on.map(({ field }) => field),
    madeWith?.same ?? [],
    times,
  ].flat();
}

function isRelevant({ row, maker, tie }: Tied, { except, changed, expires }: LeftBehindMapping, now: number): boolean {
  const isExcepted =
    except !== undefined &&
    Object.entries(except).every(([column, values]) => [values].flat().some((value) => isSame(row[column], value)));
  const hasExpired = (timeOf(row, expires)?.[1] ?? now) < now;
  const lastChange = timeOf(row, changed)?.[1] ?? Number.POSITIVE_INFINITY;
  const predatesAccount = tie === "could-have-made" && lastChange < (maker.subject.createdAt ?? 0);
  return !isExcepted && !hasExpired && !predatesAccount;
}

function timeOf(row: Row, time: TimeMapping | undefined): Span | undefined {
  return time && readTime(row[pathOf(time.field)[0] ?? ""], time);
}

/** A key that is not a plain number may be the credential itself, so a few digits of its hash stand in for it. */
function idOf(table: RowTable, { id }: LeftBehindMapping, row: Row): string {
  const key = (id ? [id] : table.key).map((name) => textOf(row[name])).join("/");
  return id || /^\d{1,10}$/.test(key) ? key : createHash("sha256").update(key).digest("hex").slice(0, 10);
}

/** A URL's user, path and query often hold its secret. */
function labelOf(row: Row, column: string): string {
  const text = textOf(row[column]) ?? "";
  if (text.includes("://")) return `to ${URL.parse(text)?.host || "a URL that does not parse"}`;
  return text && `"${text}"`;
}

/** Says when the secret that a row was made with was issued. */
async function secrets(
  site: Site,
  { madeWith, created }: LeftBehindMapping,
): Promise<(row: Row) => number | undefined> {
  if (!madeWith) return () => undefined;
  const table = await RowTable.open(site.database, madeWith.table);
  const rows = await table.select([...madeWith.same, ...pathOf(madeWith.created.field).slice(0, 1)], table.where());
  const scopeOf = (row: Row): string => madeWith.same.map((name) => textOf(row[name])).join("/");
  const byScope = groupBy(rows, scopeOf);
  return (row) => {
    const issued = (byScope.get(scopeOf(row)) ?? []).flatMap((secret) => timeOf(secret, madeWith.created)?.[0] ?? []);
    const earlier = issued.filter((time) => time < (timeOf(row, created)?.[0] ?? 0));
    return earlier.length > 0 ? Math.max(...earlier) : undefined;
  };
}

/** Says what a row belongs to, as in `on acme/site`. */
async function places(
  site: Site,
  { on = [] }: LeftBehindMapping,
  tied: readonly Tied[],
): Promise<(row: Row) => string | undefined> {
  const lookUps: ((row: Row) => string | undefined)[] = [];
  for (const { field, table, key, names } of on) {
    const keys = new Set(tied.flatMap(({ row }) => textOf(row[field]) ?? []));
    const rows = await rowsWith(await RowTable.open(site.database, table), key, [...keys], names);
    const byKey = new Map(rows.map((row) => [textOf(row[key]), names.map((name) => textOf(row[name])).join("/")]));
    lookUps.push((row) => byKey.get(textOf(row[field])));
  }
  return (row) => {
    const place = lookUps.map((lookUp) => lookUp(row)).find(Boolean);
    return place && `on ${place}`;
  };
}
