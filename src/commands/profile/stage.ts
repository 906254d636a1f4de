// A sample set up in a temporary folder: its database, a config for it, and the means to look at its rows.

import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { messageOf, Refusal } from "../../model/errors.ts";
import { isCredential } from "../../model/holding.ts";
import { SECOND } from "../../model/time.ts";
import { type Field, isSame, pathOf } from "../../sources/fields.ts";
import { ownersOf, type SourceMapping, type WhereMapping } from "../../sources/mapping.ts";
import { filled } from "../../sources/placeholders.ts";
import { SECRET_LIKE } from "../../sources/rows/disarm.ts";
import type { Sample } from "./sample.ts";

type Cells = Record<string, unknown>;
/** Each row, or file, under a text that changes when it does. */
export type Snapshot = ReadonlyMap<string, { readonly table: string; readonly cells: Cells }>;

const quote = (name: string): string => `"${name.replaceAll('"', '""')}"`;

export class Stage {
  readonly folder = mkdtempSync(join(tmpdir(), "sessctl-profile-"));
  readonly config = join(this.folder, "sessctl.yaml");
  readonly #database = new Sqlite(join(this.folder, "app.db"));

  constructor(readonly sample: Sample) {}

  /** `profile` is a shipped name, or an absolute path. */
  setUp(profile: string): void {
    const { path, sql, options, accounts, sessions } = this.sample;
    try {
      this.#database.pragma("synchronous = off");
      this.#database.exec(sql);
    } catch (error) {
      throw new Refusal(`${path}: ${messageOf(error)}`);
    }
    if (sessions) mkdirSync(join(this.folder, "sessions"));
    for (const [name, content] of Object.entries(sessions ?? {}))
      writeFileSync(join(this.folder, "sessions", name), content);
    const sample = { profile, database: "sqlite:app.db", sessions: sessions && "sessions", accounts, options };
    writeFileSync(this.config, JSON.stringify({ version: 1, apps: { sample } }));
  }

  snapshot(): Snapshot {
    const tables = this.#database.prepare(
      "select name from sqlite_master where type = 'table' and name not glob 'sqlite_*'",
    );
    const rows = (tables.pluck().all() as string[]).flatMap((table) =>
      (this.#database.prepare(`select * from ${quote(table)}`).all() as Cells[]).map((cells) => ({ table, cells })),
    );
    const files = Object.keys(this.sample.sessions ?? {}).flatMap((name) => {
      const path = join(this.folder, "sessions", name);
      return existsSync(path)
        ? { table: "the sessions folder", cells: { name, content: readFileSync(path, "utf8") } }
        : [];
    });
    return new Map([...rows, ...files].map((row) => [JSON.stringify(row), row]));
  }

  /** Writes the deleted credentials anew as the app would: begun now, and with another secret where they have one. */
  issueAgain(gone: Snapshot, mappings: readonly SourceMapping[]): number {
    this.#database.pragma("foreign_keys = off");
    // A secret or a time inside an encoded value cannot be renewed.
    const plain = mappings.filter(
      ({ kind, column, encoded, secret, lastUsed }) =>
        isCredential(kind) && !column && (!encoded || (secret && lastUsed)),
    );
    const mark = randomBytes(3).toString("hex");
    let issued = 0;
    for (const { table, cells } of gone.values()) {
      const mapping = plain.find((each) => each.table?.toLowerCase() === table.toLowerCase() && isMapped(cells, each));
      if (!mapping) continue;
      const row = renewed(cells, mapping, mark);
      const names = Object.keys(row);
      const insert = `insert or ignore into ${quote(table)} (${names.map(quote)}) values (${names.map(() => "?")})`;
      issued += this.#database.prepare(insert).run(Object.values(row)).changes;
    }
    return issued;
  }

  remove(): void {
    this.#database.close();
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** Several sources may share a table. */
function isMapped(cells: Cells, { where = {}, except }: SourceMapping): boolean {
  const has = (wanted: WhereMapping): boolean =>
    Object.entries(wanted).every(
      ([name, values]) => !(name in cells) || [values].flat().some((value) => isSame(cells[name] as Field, value)),
    );
  return has(where) && !(except && has(except));
}

function renewed(cells: Cells, mapping: SourceMapping, mark: string): Cells {
  const fixed = [...ownersOf(mapping).map(({ field }) => pathOf(field)[0]), ...Object.keys(mapping.where ?? {})];
  const isRandom = (name: string): boolean =>
    [mapping.secret].flat().includes(name) || SECRET_LIKE.test(name) || /^id$|(credential|account)_?id$/i.test(name);
  const fresh = Object.entries(cells).map(([name, cell]) => {
    if (fixed.includes(name) || !isRandom(name)) return [name, cell];
    return [name, typeof cell === "string" ? cell + mark : typeof cell === "number" ? cell + 1_000_000 : cell];
  });
  const times = [mapping.started ?? [], mapping.lastUsed ?? []]
    .flat()
    .filter(({ field }) => pathOf(field).length === 1);
  const now = Object.fromEntries(
    times.map(({ field, as }) => [String(field), as === "datetime" ? "{iso}" : `{${as}}`]),
  );
  return { ...Object.fromEntries(fresh), ...filled(now, Date.now() + SECOND) };
}
