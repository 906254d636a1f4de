// Finds the holdings in a mapped table.

import { type Decoder, decoder } from "../../codecs/formats.ts";
import type { Value } from "../../codecs/value.ts";
import type { Subjects } from "../../model/account.ts";
import type { Query } from "../../model/app.ts";
import { StoreError } from "../../model/errors.ts";
import {
  type Holding,
  isCredential,
  isRestorable,
  isUnreadable,
  type Owner,
  type Unreadable,
} from "../../model/holding.ts";
import { unique } from "../../model/lists.ts";
import { Secret } from "../../model/secret.ts";
import type { Database, Row, Sql } from "../../stores/sql/database.ts";
import { type Fields, isEmpty, type Path, pathOf, textOf, valueAt } from "../fields.ts";
import { expiriesOf, labelFieldOf, ownersOf, type SourceMapping } from "../mapping.ts";
import { sameScheme } from "../passwords.ts";
import { type Hooks, ownerReader, readerOf } from "../reader.ts";
import type { Site } from "../site.ts";
import { leniently } from "../times.ts";
import { barsIn } from "./bars.ts";
import { deleteRelated } from "./delete.ts";
import { type Dependents, dependentsOf, keptExposure } from "./dependents.ts";
import { SECRET_LIKE, secretColumns } from "./disarm.ts";
import { clearToken, type EditMaker, killPassword, type RowEdit, replaceAddress, setColumns } from "./edits.ts";
import { keyTraits } from "./keys.ts";
import { ownerFault } from "./owner-column.ts";
import { rightNamer } from "./right-names.ts";
import { clearOrRotate, rotate } from "./rotate.ts";
import type { Wanted } from "./sieve/judge.ts";
import { sifted } from "./sieve/rows.ts";
import { Sieve } from "./sieve/sieve.ts";
import { storedCells } from "./stored.ts";
import { allOf, anyOf, not, RowTable } from "./table.ts";
import { Through } from "./through.ts";

export interface RowHooks extends Hooks {
  /** More columns for the other hooks to read. */
  readonly columns?: readonly string[];
  /** A further condition on every scan. */
  where?(table: RowTable): Sql;
  /** A further condition for an expired row to be purged. */
  purgeWhere?(table: RowTable): Sql | Promise<Sql>;
  /** The rows that may be these subjects'. With `owners` and without this, every row is read. */
  narrow?(table: RowTable, subjects: Subjects): Sql;
  /** Replaces the edit that the mapping implies. */
  readonly edit?: EditMaker;
  /** The row as it may come back today, if at all. */
  current?(row: Row): Promise<Row | undefined>;
  /** It is the enabled flag. */
  readonly enables?: boolean;
}

export interface RowHolding extends Holding {
  readonly row: Row;
}

const CLIENT_COLUMN = /^((last|client|remote)_?)?ip(_?addr(ess)?)?$|^remote_?addr$/i;

function impliedEdit(mapping: SourceMapping): EditMaker {
  const { kind, column, revoke } = mapping;
  if (column === undefined) return revoke ? setColumns(revoke.set) : deleteRelated(mapping);
  if (mapping.rotate) return rotate(column);
  if (kind === "address") return replaceAddress(column);
  if (kind === "grant") return setColumns(revoke?.set ?? { [column]: null });
  if (revoke) return clearToken(column, revoke.set);
  return kind === "password"
    ? killPassword(column, sameScheme)
    : isCredential(kind)
      ? clearOrRotate(column)
      : clearToken(column);
}

/** Reads a mapped table. SQL only narrows the search: whose row it is, is decided here, on whole values. */
export class Scanner {
  readonly database: Database;
  readonly #owners: readonly { readonly path: Path; readonly by: Owner["by"]; readonly through?: Through }[];
  readonly #decoders: ReadonlyMap<string, Decoder>;
  /** Columns in the server's zone, which the server converts. Each gets a second name: undo data needs it as stored. */
  readonly #converted: ReadonlyMap<string, string>;
  readonly #sieve = new Sieve();

  constructor(
    readonly site: Site,
    readonly name: string,
    readonly mapping: SourceMapping & { table: string },
    readonly hooks: RowHooks,
  ) {
    this.database = site.databaseOf(mapping);
    this.#owners = ownersOf(mapping).map(({ field, is = "id", through }) => ({
      path: pathOf(field),
      by: is,
      through: through && new Through(through, is),
    }));
    this.#decoders = new Map(
      Object.entries(mapping.encoded ?? {}).map(([column, format]) => [column, hooks.decoder ?? decoder(format)]),
    );
    const times = this.database.dialect === "sqlite" ? [] : [mapping.started, mapping.lastUsed, ...expiriesOf(mapping)];
    const zoned = times.flatMap((time) => (time?.zone === "database" ? pathOf(time.field) : []));
    this.#converted = new Map(zoned.map((name) => [name, `epoch of ${name}`]));
  }

  get leadsThrough(): boolean {
    return this.#owners.some(({ through }) => through);
  }

  get canNarrow(): boolean {
    return (
      this.hooks.narrow !== undefined || (!this.hooks.owners && this.#owners.every(({ path }) => this.isPlain(path)))
    );
  }

  async open(): Promise<{ table: RowTable; edit: RowEdit }> {
    const table = await RowTable.open(this.database, this.mapping.table);
    const ownerColumns = this.#owners.flatMap(({ path }) => (this.isPlain(path) ? path : []));
    const context = {
      table,
      ownerColumns,
      restorable: isRestorable(this.mapping.kind),
      secrets: this.#isEdited ? secretColumns(table, this.mapping) : [],
      dependents: () => this.#dependents(table),
      now: this.site.now,
    };
    return { table, edit: (this.hooks.edit ?? impliedEdit(this.mapping))(context) };
  }

  async *scan(query: Query): AsyncGenerator<RowHolding | Unreadable> {
    const { mapping, hooks } = this;
    const { table, edit } = await this.open();
    const filters = Object.entries(mapping.where ?? {});
    const inSql = filters.filter(([field]) => this.isPlain(pathOf(field)));
    const inBody = Object.fromEntries(filters.filter((filter) => !inSql.includes(filter)));
    const where = [table.filter(Object.fromEntries(inSql)), ...(hooks.where ? [hooks.where(table)] : [])];
    if (mapping.except) where.push(not(table.filter(mapping.except)));
    const bars =
      mapping.kind === "grant" && edit.stuck ? await barsIn(table, this.site.accountTable?.disabledBy) : undefined;
    if (bars) where.push(not(bars));
    if (query !== "everyone") await this.#proveOwner(table, query);
    if (query !== "everyone" && this.canNarrow)
      where.push(hooks.narrow?.(table, query) ?? (await this.#narrow(table, query)));

    let behind: ((fields: Fields) => Owner[])[] = [];
    const direct = ownerReader(ownersOf(mapping).filter(({ through }) => !through));
    const owners = this.leadsThrough
      ? (fields: Fields) => [...direct(fields), ...behind.flatMap((of) => of(fields))]
      : direct;
    const client = mapping.client ?? table.table.columns.find(({ name }) => CLIENT_COLUMN.test(name))?.name;
    const read = await readerOf(this.site, { ...mapping, client, where: inBody }, { owners, ...hooks });
    const identity = this.#identity(table, edit);
    const traitsOf = keyTraits(table, mapping, identity);
    const cells = storedCells(table, mapping, identity, mapping.table === this.site.accountTable?.name);
    const epochs = this.#epochs(table);
    const columns = [
      ...table.key,
      ...identity,
      ...cells.columns,
      ...edit.columns,
      ...this.#mappedColumns(client),
      ...(hooks.columns ?? []),
    ];
    const pages = (...more: Sql[]): AsyncIterable<Row[]> => table.pages(columns, allOf([...where, ...more]), epochs);
    const wanted = query === "everyone" || inSql.length < filters.length ? undefined : this.#wanted(query);
    const reading = { table, where: allOf(where), pages };

    for await (const page of wanted ? sifted(reading, wanted.column, this.#sieve.for(wanted)) : pages()) {
      if (this.leadsThrough) behind = await this.#behind(page);
      const nameOfRight = await this.#rightNamer(table, edit, page);
      const holdings: RowHolding[] = [];
      for (const row of page) {
        if (!edit.holds(row)) continue;
        const entry = read(this.#fields(row), query, () => this.#key(table, row, identity));
        if (!entry) continue;
        if (isUnreadable(entry)) yield entry;
        else {
          const described = edit.describe?.(row);
          const label = entry.label ?? nameOfRight?.(row) ?? described?.label;
          const { keys, publicKey } = traitsOf(row);
          holdings.push({
            ...entry,
            ...described,
            keys: entry.keys ?? keys,
            publicKey,
            stored: cells.of(row),
            label,
            leaves: entry.leaves ?? described?.leaves,
            row,
          });
        }
      }
      const stuck = new Set(await edit.stuck?.(holdings.map(({ row }) => row)));
      const kept = stuck.size > 0 ? keptExposure(this.site, this.name, await this.#dependents(table)) : undefined;
      for (const holding of holdings) yield stuck.has(holding.row) ? { ...holding, kept } : holding;
    }
  }

  isPlain(path: Path): boolean {
    return path.length === 1 && !this.#decoders.has(path[0] ?? "");
  }

  /** False for a table that is read only as evidence. */
  get #isEdited(): boolean {
    return this.site.mappings.get(this.name)?.table === this.mapping.table;
  }

  async #dependents(table: RowTable): Promise<Dependents | undefined> {
    return this.#isEdited ? dependentsOf(this.site, table, this.mapping, "revoke") : undefined;
  }

  async #proveOwner(table: RowTable, subjects: Subjects): Promise<void> {
    const { site, name, mapping, hooks } = this;
    if (hooks.owners || !this.#isEdited) return;
    const fault = await ownerFault(site, table, mapping, subjects);
    if (fault !== undefined) throw new StoreError(`${name} was left alone: ${fault}`);
  }

  /** The sieve applies where the mapping alone says whose a row is, from one encoded column. */
  #wanted(subjects: Subjects): Wanted | undefined {
    const { owners, holds, decoder } = this.hooks;
    const column = this.#owners[0]?.path[0] ?? "";
    const format = this.mapping.encoded?.[column];
    const isInColumn = this.#owners.every(({ path, through }) => path[0] === column && !through);
    if (owners || holds || decoder || !format || !isInColumn) return undefined;
    return { column, format, places: this.#owners, people: subjects.list };
  }

  async #narrow(table: RowTable, subjects: Subjects): Promise<Sql> {
    const conditions: Sql[] = [];
    for (const { path, by, through } of this.#owners) {
      const values = through ? await through.keysOf(this.database, subjects) : subjects.values(by);
      conditions.push(table.oneOf(path[0] ?? "", values, { ignoreCase: !through && subjects.ignoresCase(by) }));
    }
    return anyOf(conditions);
  }

  async #behind(page: readonly Row[]): Promise<((fields: Fields) => Owner[])[]> {
    const readers: ((fields: Fields) => Owner[])[] = [];
    for (const { path, through } of this.#owners) {
      if (!through) continue;
      const keyOf = (fields: Fields): string => textOf(leniently(() => fields(path))) ?? "";
      const owners = await through.ownersOf(
        this.database,
        page.map((row) => keyOf(this.#fields(row))),
      );
      readers.push((fields) => owners(textOf(fields(path)) ?? ""));
    }
    return readers;
  }

  #fields(row: Row): Fields {
    let decoded: Record<string, Value> | undefined;
    return (path) => {
      const column = path[0] ?? "";
      const cell = row[this.#converted.get(column) ?? column];
      const decode = this.#decoders.get(column);
      if (!decode || isEmpty(cell)) return valueAt(cell, path, 1);
      decoded ??= {};
      decoded[column] ??= decode(Buffer.isBuffer(cell) ? cell : String(cell));
      return valueAt(decoded[column], path, 1);
    };
  }

  #mappedColumns(client: SourceMapping["client"]): string[] {
    const label = labelFieldOf(this.mapping);
    const { where = {}, started, lastUsed } = this.mapping;
    const limits = [started?.limit, lastUsed?.limit].flatMap((limit) =>
      typeof limit === "object" && !limit.table ? [limit.field] : [],
    );
    const times = [started, lastUsed, ...expiriesOf(this.mapping)].map((time) => time?.field);
    const fields = [label, client, ...times, ...limits, ...Object.keys(where)];
    const paths = [
      ...fields.flatMap((field) => (field === undefined ? [] : [pathOf(field)])),
      ...this.#owners.map(({ path }) => path),
    ];
    return [...paths.flatMap((path) => path.slice(0, 1)), ...this.#decoders.keys()];
  }

  #epochs(table: RowTable): Record<string, Sql> {
    return Object.fromEntries(
      [...this.#converted].map(([name, alias]) => [alias, this.database.epochOf(table.column(name))]),
    );
  }

  #identity(table: RowTable, edit: RowEdit): readonly string[] {
    if (this.mapping.secret !== undefined) return [this.mapping.secret].flat();
    if (edit.identity) return edit.identity;
    if (isRestorable(this.mapping.kind)) return table.key;
    const secrets = table.table.columns.filter(
      ({ name, family }) => ["text", "binary"].includes(family) && SECRET_LIKE.test(name),
    );
    return unique([...table.key, ...secrets.map(({ name }) => name)]);
  }

  /** A session's id is its key as it stands, so that a row and its cached copy have one fingerprint. */
  #key(table: RowTable, row: Row, identity: readonly string[]): Secret {
    const [only = "", other] = identity;
    const isId = other === undefined && !isRestorable(this.mapping.kind) && table.column(only).family !== "integer";
    const values = identity.map((name) => textOf(row[name]));
    return new Secret(
      isId ? (values[0] ?? "") : JSON.stringify([table.table.name, this.mapping.column, this.mapping.kind, ...values]),
    );
  }

  /** The enabled flag is a state and no right, so it keeps the label that its edit gives it. */
  async #rightNamer(
    table: RowTable,
    edit: RowEdit,
    page: readonly Row[],
  ): Promise<((row: Row) => string | undefined) | undefined> {
    const { kind, label, where = {} } = this.mapping;
    if (kind !== "grant" || this.hooks.enables || label !== undefined) return undefined;
    const owners = this.#owners.flatMap(({ path }) => table.column(path[0] ?? "").name);
    const isTelling = (name: string): boolean =>
      !owners.includes(name) &&
      !(name in where) &&
      !/(^|_)(at|on|unix)$|[a-z]At$/.test(name) &&
      table.column(name).family !== "time";
    const telling = edit.identity?.filter(isTelling) ?? [];
    const nameOf = await rightNamer(table, edit.granting ? edit.columns : telling, page);
    return (row) => nameOf(row, edit.granting?.(row) ?? telling.slice(0, 3));
  }
}
