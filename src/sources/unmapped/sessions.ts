// Other people's sessions that record an account as their impersonator, under a key that no mapping names.
import { sql } from "kysely";
import { type Subject, Subjects } from "../../model/account.ts";
import type { Query } from "../../model/app.ts";
import { hasExpired, type Owner, type Times } from "../../model/holding.ts";
import type { Column, Row } from "../../stores/sql/database.ts";
import { type Field, type Fields, pathOf, textOf, valueAt } from "../fields.ts";
import { ownersOf, type SourceMapping } from "../mapping.ts";
import { allOf, RowTable } from "../rows/table.ts";
import type { Site } from "../site.ts";
import { leniently, timesReader } from "../times.ts";
import { IMPERSONATOR, type Impersonation, mentionsIn } from "./impersonators.ts";
import { isText, phraseOf, snake } from "./names.ts";
import type { Survey } from "./survey.ts";
import { keyValueColumns, PAYLOAD } from "./tables.ts";
import { tiesOf } from "./ties.ts";
import { masked, opened } from "./values.ts";

/** Looks into each session that a scan has decoded and passed over, so that no store is read a second time. */
export function impersonationWatch(
  site: Site,
  mapping: SourceMapping,
  timesOf: (fields: Fields) => Times,
): (fields: Fields, query: Query, owners: readonly Owner[]) => void {
  if (mapping.kind !== "session") return () => {};
  const roots = mapping.table === undefined ? [[]] : Object.keys(mapping.encoded ?? {}).map((column) => [column]);
  return (fields, query, [owner]) => {
    if (query === "everyone") return;
    for (const root of roots) {
      const body = leniently(() => fields(root));
      const found = impersonationsIn(body, query, [mapping.table ?? "sessions", ...root], owner);
      if (found.length > 0 && !hasExpired(timesOf(fields), site.now())) site.impersonations.push(...found);
    }
  };
}

/** What the scans saw, and what lies where they did not look: beside a plain owner column, or in a key-value table. */
export async function impersonations(survey: Survey, people: readonly Subject[]): Promise<Impersonation[]> {
  const { site, isIgnored } = survey;
  const subjects = Subjects.of(people);
  if (!subjects) return [];
  const found = [...site.impersonations, ...(await inColumns(site, subjects)), ...(await underKeys(survey, subjects))];
  return found.filter(({ path }) => !isIgnored(...path));
}

function impersonationsIn(body: Field, subjects: Subjects, root: readonly string[], owner?: Owner): Impersonation[] {
  return mentionsIn(body, subjects)
    .filter(({ isExplicit }) => isExplicit || owner !== undefined)
    .map(({ who, path }) => ({ accountId: who.id, path: [...root, ...path.map(masked)], owner }));
}

async function inColumns(site: Site, subjects: Subjects): Promise<Impersonation[]> {
  const found: Impersonation[] = [];
  for (const { database, mapping } of site.credentialTables.filter(({ mapping }) => mapping.kind === "session")) {
    const table = await RowTable.open(database, mapping.table);
    const direct = ownersOf(mapping).filter(({ field, through }) => pathOf(field).length === 1 && !through);
    const owners = direct.filter(({ field }) => table.has(String(field)) && !mapping.encoded?.[String(field)]);
    const mapped = ownersOf(mapping).map(({ field }) => pathOf(field)[0]?.toLowerCase());
    const leadsToAccount = ({ name }: Column): boolean =>
      table.table.references.some((each) => each.column === name && each.table === site.accountTable?.name);
    const others = table.table.columns.filter(({ name }) => !mapped.includes(name.toLowerCase()));
    const naming = others.filter(
      (each) => IMPERSONATOR.test(phraseOf(each.name)) || /^admin_?id$/i.test(each.name) || leadsToAccount(each),
    );
    const bodies = others.filter((each) => PAYLOAD.test(snake(each.name)) && (isText(each) || each.family === "json"));
    if (owners.length === 0 || naming.length + bodies.length === 0) continue;

    const timesOf = await timesReader(site, mapping);
    const times = [mapping.started, mapping.lastUsed, mapping.expires ?? []].flat();
    const fields = [...owners, ...times].flatMap((each) => (each ? pathOf(each.field).slice(0, 1) : []));
    const columns = [...fields, ...[...naming, ...bodies].map(({ name }) => name)];
    for await (const page of table.pages(columns, allOf([]))) {
      for (const row of page) {
        const own = owners.flatMap(({ field, is = "id" }) => ownerIn(row, String(field), is));
        if (
          subjects.owns(own) ||
          hasExpired(
            timesOf((path) => valueAt(row as Field, path)),
            site.now(),
          )
        )
          continue;
        for (const { name } of naming) {
          for (const who of subjects.owning([
            ...ownerIn(row, name, "id"),
            ...ownerIn(row, name, "name"),
            ...ownerIn(row, name, "email"),
          ])) {
            found.push({ accountId: who.id, path: [mapping.table, name], owner: own[0] });
          }
        }
        for (const { name } of bodies) {
          found.push(...impersonationsIn(opened(row[name]), subjects, [mapping.table, name], own[0]));
        }
      }
    }
  }
  return found;
}

async function underKeys({ layout, open }: Survey, subjects: Subjects): Promise<Impersonation[]> {
  const found: Impersonation[] = [];
  for (const { name, rows } of open) {
    const pair = keyValueColumns(rows.table);
    const [tie] = pair && layout ? tiesOf(layout, { ...rows.table, name }) : [];
    if (!pair || !tie) continue;
    const { key, value } = pair;
    const holdsSessions = sql`lower(${sql.id(key.name)}) like ${"%session%"}`;
    for await (const page of rows.pages([tie.column.name, key.name, value.name], holdsSessions)) {
      for (const row of page) {
        const own = ownerIn(row, tie.column.name, "id");
        const root = [name, masked(textOf(row[key.name]) ?? "")];
        if (!subjects.owns(own)) found.push(...impersonationsIn(opened(row[value.name]), subjects, root, own[0]));
      }
    }
  }
  return found;
}

function ownerIn(row: Row, column: string, by: Owner["by"]): Owner[] {
  const value = textOf(row[column]);
  return value ? [{ by, value }] : [];
}
