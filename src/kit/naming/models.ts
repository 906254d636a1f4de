// Finds an ORM's tables and columns under the names that one app gives them.
import { sql } from "kysely";
import * as z from "zod";
import { Refusal, StoreError } from "../../model/errors.ts";
import { tableOf } from "../../sources/fit.ts";
import { nameSchema, type TimeMapping, zoneSchema } from "../../sources/mapping.ts";
import type { Site } from "../../sources/site.ts";
import type { Database, Table } from "../../stores/sql/database.ts";
import { findPrefix, hasTable, type Options } from "../recogniser.ts";

/** The options of an app whose tables an ORM names. */
export const namingOptions = {
  tablePrefix: z.string().optional().describe("What every table's name begins with"),
  tables: z.record(nameSchema, nameSchema).optional().describe("Renamed tables, by model: {user: people}"),
  columns: z.record(nameSchema, nameSchema).optional().describe("Renamed columns: {session.userId: owner}"),
  timeZone: zoneSchema.optional().describe("The zone of dates that are stored without one"),
};
type Naming = z.infer<z.ZodObject<typeof namingOptions>>;

/** For each model, the fields that tell its table from another of the same name. */
type Shapes<Name extends string> = Readonly<Record<Name, readonly string[]>>;

/** Larger numbers are milliseconds: this is 1973 in those, and the year 5138 in seconds. */
const MOST_SECONDS = 1e11;

function spelling(name: string): string {
  return name.toLowerCase().replaceAll("_", "");
}

/** A library's model, as one app's database spells it. */
export class Model {
  constructor(
    readonly name: string,
    private readonly database: Database,
    private readonly found: Table,
    private readonly naming: Naming,
  ) {}

  get table(): string {
    return this.found.name;
  }

  get hasSerialIds(): boolean {
    return this.found.key[0]?.family === "integer";
  }

  /** The field's column, if the app has it. */
  optional(field: string): string | undefined {
    const renamed = this.naming.columns?.[`${this.name}.${field}`];
    return renamed ?? this.found.columns.find(({ name }) => spelling(name) === spelling(field))?.name;
  }

  /** A column that is missing is reported by the source that needs it, so that the others still run. */
  column(field: string): string {
    return this.optional(field) ?? field;
  }

  /** In SQLite a date is text, seconds or milliseconds, whatever the column is declared as. So one value is looked at. */
  async time(field: string): Promise<TimeMapping | undefined> {
    const column = this.found.columns.find(({ name }) => name === this.optional(field));
    if (!column) return undefined;
    const datetime: TimeMapping = { field: [column.name], as: "datetime", zone: this.naming.timeZone };
    if (this.database.dialect !== "sqlite" && column.family !== "integer") return datetime;
    const id = sql.id(column.name);
    const from = this.database.ref(this.found);
    const [row] = await this.database.query(sql`select ${id} as sample from ${from} where ${id} is not null limit 1`);
    const sample = Number(row?.sample);
    if (Number.isNaN(sample)) return datetime;
    return { field: datetime.field, as: sample > MOST_SECONDS ? "milliseconds" : "seconds" };
  }
}

/** Finds each model's table, be it in camelCase or snake_case, singular or plural. Models with no table are left out. */
async function findModels<Name extends string>(
  database: Database,
  shapes: Shapes<Name>,
  naming: Naming,
): Promise<Partial<Record<Name, Model>>> {
  const stranger = Object.keys(naming.tables ?? {}).find((name) => !Object.hasOwn(shapes, name));
  if (stranger !== undefined) {
    throw new Refusal(`options.tables has "${stranger}"; the models are ${Object.keys(shapes).join(", ")}`);
  }
  const tableNames = await database.tableNames();
  const models: Partial<Record<Name, Model>> = {};
  for (const name of Object.keys(shapes) as Name[]) {
    const given = naming.tables?.[name];
    const singular = spelling(`${naming.tablePrefix ?? ""}${name}`);
    const alike = tableNames.filter((table) => [singular, `${singular}s`].includes(spelling(table)));
    const fitting: Model[] = [];
    for (const candidate of given === undefined ? alike : [given]) {
      const table = await database.table(candidate);
      if (!table) throw new StoreError(`${database.name} has no table "${candidate}"`);
      const model = new Model(name, database, table, naming);
      if (given !== undefined || shapes[name].every((field) => model.optional(field))) fitting.push(model);
    }
    if (fitting.length > 1) {
      const tables = fitting.map(({ table }) => `"${table}"`).join(" and ");
      throw new Refusal(`${database.name} has both ${tables}. Name the one in use under options.tables.${name}`);
    }
    models[name] = fitting[0];
  }
  return models;
}

/**
 * For `init`: undefined unless the database has the model's table; else the prefix before its name, if it needs one.
 */
export async function recogniseNaming(
  database: Database,
  model: string,
  fields: readonly string[],
  known: Options,
): Promise<Options | undefined> {
  const tablePrefix = await findPrefix(database, "tablePrefix", known, async (name) => {
    const prefix = new RegExp(`^(.*)${model}s?$`, "i").exec(name)?.[1];
    return prefix !== undefined && (await hasTable(database, name, ...fields)) ? prefix : undefined;
  });
  if (tablePrefix === undefined) return undefined;
  return tablePrefix ? { tablePrefix } : {};
}

/** Fills `site.models` from a profile file's. `accountTable` is the entry's own name for the accounts' model. */
export async function mapModels(
  site: Site,
  { models, accounts }: { readonly models?: Shapes<string>; readonly accounts?: { readonly table: string } },
  options: object,
  accountTable?: string,
): Promise<void> {
  if (!models) return;
  const naming = z.object(namingOptions).parse(options);
  const tables = { ...(accounts && accountTable && { [accounts.table]: accountTable }), ...naming.tables };
  const found = await findModels(site.database, models, { ...naming, tables });
  for (const name of Object.keys(models)) site.models.set(name, found[name]);
}

/** The models that this installation has, which must include the `required` ones. */
export function modelsOf<Name extends string>(
  site: Site,
  ...required: Name[]
): Record<Name, Model> & Partial<Record<string, Model>> {
  for (const name of required) tableOf(site, site.models, name);
  return Object(Object.fromEntries(site.models));
}
