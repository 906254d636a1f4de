// Maps that move to a temporary file as they grow, so that a long list takes no more memory than a short one.
import type Sqlite from "better-sqlite3";
import { messageOf, StoreError } from "../model/errors.ts";

const PAGE = 1000;

interface Row {
  readonly key: Buffer;
  readonly value: string;
}

/** Values are kept as JSON, and come back in the order of their keys. */
export interface DiskMap<T> extends Iterable<T> {
  readonly length: number;
  get(key: string): T | undefined;
  set(key: string, value: T): void;
  pages(): Iterable<T[]>;
  toJSON(): T[];
}

export type NewDiskMap = <T>() => DiskMap<T>;

/** The maps share one file. SQLite makes it once they outgrow its cache, for its owner alone, and unlinks it at once. */
export async function diskMaps(): Promise<NewDiskMap> {
  const { default: Driver } = await import("better-sqlite3");
  const database = new Driver("");
  database.exec("pragma cache_size = -4000; pragma journal_mode = off; begin");
  let tables = 0;
  return () => mapIn(database, `map${++tables}`);
}

function mapIn<T>(database: Sqlite.Database, table: string): DiskMap<T> {
  explained(() => database.exec(`create table ${table} (key blob primary key, value text) without rowid`));
  const get = database.prepare<[Buffer], string>(`select value from ${table} where key = ?`).pluck();
  const set = database.prepare(`replace into ${table} values (?, ?)`);
  const count = database.prepare<[], number>(`select count(*) from ${table}`).pluck();
  const from = database.prepare<[Buffer], Row>(
    `select key, value from ${table} where key >= ? order by key limit ${PAGE + 1}`,
  );
  return {
    get length() {
      return Number(count.get());
    },
    get(key) {
      const value = explained(() => get.get(Buffer.from(key)));
      return value === undefined ? undefined : JSON.parse(value);
    },
    set: (key, value) => void explained(() => set.run(Buffer.from(key), JSON.stringify(value))),
    *pages() {
      for (let next: Buffer | undefined = Buffer.of(); next !== undefined; ) {
        const rows: Row[] = from.all(next);
        next = rows[PAGE]?.key;
        yield rows.slice(0, PAGE).map(({ value }) => JSON.parse(value));
      }
    },
    *[Symbol.iterator]() {
      for (const page of this.pages()) yield* page;
    },
    toJSON() {
      return [...this];
    },
  };
}

function explained<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new StoreError(
      `cannot keep a long list in a temporary file; set TMPDIR to a folder with room: ${messageOf(error)}`,
    );
  }
}
