// A Laravel app's tables as Eloquent names them, and the types by which their rows name an account.
import {
  type Reviewer,
  RowTable,
  rowsOf,
  type Site,
  type SourceMapping,
  snake,
  type TimeMapping,
  unique,
} from "../../kit/index.ts";
import type { Options } from "./options.ts";

const STOCK_TYPES = ["App\\Models\\User", "App\\User", "User", "user", "users"];

export function userTableOf({ tablePrefix, userTable = "users" }: Options): string {
  return `${tablePrefix}${userTable}`;
}

/** Which optional tables an app has, and how its rows point at an account. */
export class Schema {
  /** The tables that `morph` has been asked about. */
  readonly #morphs: { readonly table: string; readonly owner: string; readonly label: string }[] = [];
  /** This app's tables, without their prefix. */
  readonly tableNames: readonly string[];

  constructor(
    readonly site: Site,
    readonly options: Options,
    readonly users: RowTable,
    allTables: readonly string[],
  ) {
    const prefix = options.tablePrefix;
    this.tableNames = allTables.flatMap((name) => (name.startsWith(prefix) ? name.slice(prefix.length) : []));
    // Tables without the prefix are another app's.
    site.know(...allTables.filter((name) => !name.startsWith(prefix)));
  }

  /** The name in the database of a table that Laravel calls `name`. */
  fullName(name: string): string {
    return `${this.options.tablePrefix}${name}`;
  }

  get #isUserTable(): boolean {
    return this.users.table.name === userTableOf(this.options);
  }

  /** These accounts stand beside a `users` table, so a bare `user_id` and the `web` guard are not about them. */
  get isSecondary(): boolean {
    return !this.#isUserTable && this.tableNames.includes(this.options.userTable ?? "users");
  }

  get userTypes(): string[] {
    const { userTypes, userModels = [] } = this.options;
    return userTypes ?? (this.#isUserTable ? unique([...STOCK_TYPES, ...userModels]) : [this.users.table.name]);
  }

  /** Undefined unless the table exists with these columns. One of the app's own design is left to its config. */
  async table(name: string, ...columns: string[]): Promise<RowTable | undefined> {
    if (!(await this.site.has(this.fullName(name)))) return undefined;
    const table = await RowTable.open(this.site.database, this.fullName(name));
    return columns.every((column) => table.has(column)) ? table : undefined;
  }

  time(field: string): TimeMapping {
    return { field, as: "datetime", zone: this.options.timeZone };
  }

  /** Rows owned through NAME_id. Where there is a NAME_type, the same id may also be another model's. */
  morph(rows: RowTable, name: string): Pick<SourceMapping, "where"> & { table: string; owner: string } {
    const place = { table: rows.table.name, owner: `${name}_id` };
    const type = `${name}_type`;
    if (!rows.has(type)) return place;
    this.#morphs.push({ ...place, label: type });
    return { ...place, where: { [type]: this.userTypes } };
  }

  /** By Eloquent's naming, does this model, alias or provider have a table other than the accounts'? */
  hasOwnTable(model: string): boolean {
    const name = snake(model.replace(/.*\\/, ""));
    const tables = [name, `${name}s`, `${name}es`, name.replace(/y$/, "ies")];
    const isAccounts = tables.some((table) => this.fullName(table) === this.users.table.name);
    return !isAccounts && tables.some((table) => this.tableNames.includes(table));
  }

  /** `userModels` lists all the accounts' classes in its namespace, so any other class there is something else. */
  #isOtherModel(type: string): boolean {
    const { userModels = [] } = this.options;
    const namespaceOf = (name: string): string | undefined => /^.+\\/.exec(name)?.[0];
    const namespace = namespaceOf(type);
    if (namespace === undefined) return false;
    return this.#isUserTable
      ? userModels.map(namespaceOf).includes(namespace) && !userModels.includes(type)
      : userModels.includes(type);
  }

  /** Rows with the account's id and a type that may or may not mean the account. */
  readonly reviewTypes: Reviewer = async (who) => {
    const types: string[] = [];
    for (const morph of this.#morphs) types.push(...(await rowsOf(this.site, morph, who)));
    return unique(types)
      .filter((type) => !this.userTypes.includes(type) && !this.hasOwnTable(type) && !this.#isOtherModel(type))
      .map((type) => ({
        code: `owner-type/${type.replace(/\W/g, "-").toLowerCase()}`,
        appWide: true,
        summary: `Tokens or roles of the type ${type} have this account's id, and were left alone.`,
        remedy: `If that type means these accounts, list it under apps.${this.site.name}.options.userTypes; else accept this.`,
      }));
  };
}
