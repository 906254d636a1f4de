// Reads and edits one table, and builds the conditions for that.
import { sql } from "kysely";
import { SchemaError, StoreError } from "../../model/errors.ts";
import { chunks, groupBy, unique } from "../../model/lists.ts";
import type { Column, Comparison, Database, Literal, Row, Sql, Table } from "../../stores/sql/database.ts";
import { textOf } from "../fields.ts";
import type { WhereMapping } from "../mapping.ts";

const CASES_AT_ONCE = 250;

export type Values = Readonly<Record<string, Literal>>;

export function allOf(conditions: readonly Sql[]): Sql {
  return conditions.length > 0 ? sql`(${sql.join(conditions, sql` and `)})` : sql`1 = 1`;
}

export function anyOf(conditions: readonly Sql[]): Sql {
  return conditions.length > 0 ? sql`(${sql.join(conditions, sql` or `)})` : sql`1 = 0`;
}

/** Unlike SQL's own NOT, it is true where the condition is NULL. */
export function not(condition: Sql): Sql {
  return sql`((${condition}) is not true)`;
}

/** One table, with columns named as a mapping names them. A missing table or column is an error that says so. */
export class RowTable {
  private constructor(
    readonly database: Database,
    readonly table: Table,
  ) {}

  static async open(database: Database, name: string): Promise<RowTable> {
    const table = await database.table(name);
    if (!table) throw new SchemaError(`${database.name} has no table "${name}"`);
    return new RowTable(database, table);
  }

  get ref(): Sql {
    return this.database.ref(this.table);
  }

  /** The columns that find one row again: its key, or else all that can be compared exactly. */
  get key(): string[] {
    const { key, columns } = this.table;
    return (key.length > 0 ? key : columns.filter(isComparable)).map(({ name }) => name);
  }

  is(other: Table | undefined): boolean {
    return other?.name === this.table.name && other.schema === this.table.schema;
  }

  has(name: string): boolean {
    return this.#find(name) !== undefined;
  }

  column(name: string): Column {
    const column = this.#find(name);
    if (!column) throw new SchemaError(`table "${this.table.name}" in ${this.database.name} has no column "${name}"`);
    return column;
  }

  /** Takes values as `textOf` gives them. */
  oneOf(name: string, values: readonly Literal[], options?: Comparison): Sql {
    const column = this.column(name);
    const bytes = column.family === "binary" || this.database.dialect === "sqlite" ? values.flatMap(asBytes) : [];
    return this.database.oneOf(column, [...values, ...bytes], options);
  }

  where(where: Readonly<Record<string, Literal | readonly Literal[]>> | WhereMapping = {}, options?: Comparison): Sql {
    return allOf(Object.entries(where).map(([name, wanted]) => this.oneOf(name, [wanted].flat(), options)));
  }

  /** A mapping's `where`, as far as it names columns. A value that its column cannot hold is a slip, so it throws. */
  filter(where: WhereMapping = {}): Sql {
    const plain = Object.entries(where).filter(([name]) => !name.includes("."));
    for (const [name, wanted] of plain) {
      const column = this.column(name);
      const values = [wanted].flat();
      if (values.length > 0 && !values.some((value) => this.database.canHold(column, value))) {
        throw new StoreError(
          `${this.table.name}.${name} is of type ${column.type}, and cannot hold ${values.join(" or ")}`,
        );
      }
    }
    return this.where(Object.fromEntries(plain));
  }

  /** Rows have their cells under the names given here, whatever the letter case in the database. */
  pages(names: readonly string[], where: Sql, also: Readonly<Record<string, Sql>> = {}): AsyncIterable<Row[]> {
    const named = unique(names).map((name) => [name, sql.id(this.column(name).name)]);
    return this.database.pages(this.table, [], { where, also: { ...Object.fromEntries(named), ...also } });
  }

  async select(names: readonly string[], where: Sql, also?: Readonly<Record<string, Sql>>): Promise<Row[]> {
    const rows: Row[] = [];
    for await (const page of this.pages(names, where, also)) rows.push(...page);
    return rows;
  }

  async exists(where: Sql): Promise<boolean> {
    return (await this.database.query(sql`select 1 as found from ${this.ref} where ${where} limit 1`)).length > 0;
  }

  /** Conditions that together match exactly these rows, as long as the named columns still hold what was read. */
  *matching(rows: readonly Row[], alsoUnchanged: readonly string[] = []): Generator<Sql> {
    const { key } = this;
    // Without a unique key, a collation could take somebody else's row for one of these.
    const exact = this.table.key.length === 0;
    const among = (some: readonly Row[], names: readonly string[]): Sql =>
      allOf(names.map((name) => this.oneOf(name, unique(some.map((row) => row[name] ?? null)), { exact })));
    const names = unique([...key, ...alsoUnchanged]);
    if (key.length === 0) throw new StoreError(`table "${this.table.name}" has no column that tells its rows apart`);
    const lost = names.find((name) => rows.some((row) => !this.database.canHold(this.column(name), row[name] ?? null)));
    if (lost !== undefined) throw new StoreError(`a value of ${this.table.name}.${lost} cannot be put into a query`);
    for (const some of chunks(rows, 1000)) {
      const groups = key.length === 1 ? [some] : differingInOne(some, names);
      for (const few of chunks(groups, 50)) yield anyOf(few.map((group) => among(group, names)));
    }
  }

  /** Those of these rows that are still there and meet the condition. */
  async among(rows: readonly Row[], condition: Sql): Promise<Row[]> {
    const keyOf = (row: Row): string => JSON.stringify(this.key.map((name) => textOf(row[name])));
    const found = new Set<string>();
    for (const where of this.matching(rows)) {
      for (const row of await this.select(this.key, allOf([where, condition]))) found.add(keyOf(row));
    }
    return rows.filter((row) => found.has(keyOf(row)));
  }

  delete(where: Sql): Promise<number> {
    return this.database.execute(sql`delete from ${this.ref} where ${where}`);
  }

  update(values: Values, where: Sql): Promise<number> {
    const changes = this.#bound(values).map(([id, value]) => sql`${id} = ${value}`);
    return this.database.execute(sql`update ${this.ref} set ${sql.join(changes)} where ${where}`);
  }

  /** Gives each row values of its own, as long as the named columns still hold what was read. */
  async updateEach(
    rows: readonly Row[],
    valuesOf: (row: Row) => Values,
    alsoUnchanged: readonly string[],
  ): Promise<void> {
    const [key, ...more] = this.table.key;
    const changes = rows.map((row) => ({ row, values: valuesOf(row) }));
    const names = unique(changes.flatMap(({ values }) => Object.keys(values)));
    // MySQL would compare the key's new value, and only text keeps its type through a CASE in every dialect.
    const fits = (name: string): boolean => {
      const column = this.column(name);
      const isShared = changes.every(({ values }) => values[name] === changes[0]?.values[name]);
      return column.name !== key?.name && (column.family === "text" || isShared);
    };
    if (!key || more.length > 0 || rows.length === 1 || !isComparable(key) || !names.every(fits)) {
      for (const { row, values } of changes) {
        for (const where of this.matching([row], alsoUnchanged)) await this.update(values, where);
      }
      return;
    }
    for (const some of chunks(changes, CASES_AT_ONCE)) {
      const assignments = names.map((name) => {
        const column = this.column(name);
        const id = sql.id(column.name);
        const own = some.filter(({ values }) => values[name] !== undefined);
        const value = (values: Values = {}): Sql => this.database.value(column, values[name] ?? null);
        if (column.family !== "text") return sql`${id} = ${value(some[0]?.values)}`;
        const cases = own.map(
          ({ row, values }) => sql`when ${this.database.value(key, row[key.name] ?? null)} then ${value(values)}`,
        );
        return own.length > 0
          ? sql`${id} = case ${sql.id(key.name)} ${sql.join(cases, sql` `)} else ${id} end`
          : sql`${id} = ${id}`;
      });
      for (const where of this.matching(
        some.map(({ row }) => row),
        alsoUnchanged,
      )) {
        await this.database.execute(sql`update ${this.ref} set ${sql.join(assignments)} where ${where}`);
      }
    }
  }

  /** Adds to a counter, which never goes below zero. */
  add(name: string, amount: number, where: Sql): Promise<number> {
    const id = sql.id(this.column(name).name);
    const now = sql`coalesce(${id}, 0)`;
    const next = sql`case when ${now} < ${sql.lit(-amount)} then 0 else ${now} + ${sql.lit(amount)} end`;
    return this.database.execute(sql`update ${this.ref} set ${id} = ${next} where ${where}`);
  }

  async insert(values: Values): Promise<void> {
    const bound = this.#bound(values);
    const ids = sql.join(bound.map(([id]) => id));
    await this.database.execute(
      sql`insert into ${this.ref} (${ids}) values (${sql.join(bound.map(([, value]) => value))})`,
    );
  }

  #bound(values: Values): [Sql, Sql][] {
    return Object.entries(values).map(([name, value]) => {
      const column = this.column(name);
      return [sql.id(column.name), this.database.value(column, value)];
    });
  }

  #find(name: string): Column | undefined {
    const { columns } = this.table;
    return (
      columns.find((each) => each.name === name) ??
      columns.find((each) => each.name.toLowerCase() === name.toLowerCase())
    );
  }
}

export function isComparable({ family, type }: Column): boolean {
  return type === "" || ["integer", "boolean", "text", "binary", "uuid"].includes(family) || /^(enum|set)\b/.test(type);
}

/** Groups of rows that differ in one column only, so that a list of values for each column matches just those rows. */
function differingInOne(rows: readonly Row[], names: readonly string[]): Row[][] {
  const spelt = (row: Row, name: string): string => `${typeof row[name]} ${textOf(row[name])}`;
  const without = (free: string): Row[][] => [
    ...groupBy(rows, (row) => JSON.stringify(names.map((name) => name === free || spelt(row, name)))).values(),
  ];
  return names.map(without).reduce((fewest, groups) => (groups.length < fewest.length ? groups : fewest));
}

function asBytes(value: Literal): Buffer[] {
  return typeof value === "string" && /^0x([\da-f]{2})+$/.test(value) ? [Buffer.from(value.slice(2), "hex")] : [];
}
