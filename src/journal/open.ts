// Opens the journal, in SQLite or PostgreSQL, for reading or for writing.
import { sql } from "kysely";
import { codeOf, messageOf, Refusal, StoreError } from "../model/errors.ts";
import type { Journal, JournalWriter } from "../model/journal.ts";
import type { Secret } from "../model/secret.ts";
import { SECOND } from "../model/time.ts";
import type { Database } from "../stores/sql/database.ts";
import { isDatabaseUrl, openDatabase } from "../stores/sql/open.ts";
import { WriteBuffer } from "./buffer.ts";
import { createPrivateFile, hasContent, keyBeside } from "./files.ts";
import { addRevoked, dropRevoked, findRevoked } from "./fingerprints.ts";
import { grouping } from "./group.ts";
import { type Sign, signer } from "./key.ts";
import { takeLock } from "./locks.ts";
import { readStored, startLog, toEntry } from "./log.ts";
import { latestRuns, registersOf } from "./registers.ts";
import { migrate, proveWritable, type Reader, readFormat } from "./schema.ts";
import { trim } from "./trim.ts";
import { verifyLog } from "./verify.ts";

export type OpenJournal = Journal & { close(): Promise<void> };

export interface JournalOptions {
  /** An absolute path, or a postgres:// URL. */
  readonly location: string;
  /** Required for PostgreSQL. Otherwise the default is the file `key` beside the journal. */
  readonly key?: Secret;
  /** "write" creates what is missing and proves that it can write. "read" never creates the journal. */
  readonly mode: "write" | "read";
  /** What paths inside a URL are relative to. */
  readonly folder?: string;
}

/** Longer than an app gets: other runs queue here, and without the journal nothing can be done. */
const TIMEOUTS = { lock: 10 * SECOND, statement: 12 * SECOND };

export async function openJournal({ location, key, mode, folder = "." }: JournalOptions): Promise<OpenJournal> {
  const shared = isDatabaseUrl(location);
  const url = shared ? location : `sqlite:${location}`;
  const database = openDatabase(url, folder, TIMEOUTS);
  const { path } = database;
  const name = path ?? database.name;
  if (database.dialect === "mysql") throw new Refusal("the journal is a file or a postgres:// URL");
  try {
    const secret = key ?? (path === undefined ? undefined : keyBeside(path, mode));
    if (!secret)
      throw new Refusal(
        `the shared journal ${name} needs its key: set SESSCTL_JOURNAL_KEY, or journalKey in the config`,
      );
    const sign = signer(secret);
    if (mode === "write") await prepare(database, name, sign);
    const exists = (path === undefined || hasContent(path)) && (await readFormat(database, name, sign)) > 0;
    return assemble(database, sign, { name, exists, mode }, (lock) => takeLock(url, folder, path, lock));
  } catch (error) {
    await database.close();
    if (!(error instanceof StoreError) && codeOf(error) === undefined) throw error;
    if (mode === "read") throw new StoreError(`the journal cannot be read: ${messageOf(error)}`);
    throw new Refusal(`the journal cannot be written, so nothing was changed: ${messageOf(error)}`);
  }
}

async function prepare(database: Database, name: string, sign: Sign): Promise<void> {
  if (database.path !== undefined) createPrivateFile(database.path);
  const create = async (): Promise<void> => {
    const format = await readFormat(database, name, sign);
    await migrate(database, format, sign);
    if (format === 0) await startLog(database, sign);
    await proveWritable(database);
  };
  await database.transaction(create, { alone: true });
}

function assemble(
  database: Database,
  sign: Sign,
  { name, exists, mode }: Pick<Journal, "name" | "exists"> & Pick<JournalOptions, "mode">,
  lock: (name: string) => Promise<Database | undefined>,
): OpenJournal {
  const reader: Reader = exists ? database : { query: async () => [] };
  const holders: Database[] = [];

  async function write<T>(work: (journal: JournalWriter) => Promise<T>): Promise<T> {
    if (mode === "read") throw new Error("the journal was opened for reading");
    return database.transaction(async () => {
      // Writers take turns on this row. `alone` would wait for an app that is in the same database.
      await database.query(sql`select 1 from sessctl_meta where name = 'format' ${database.forUpdate}`);
      const buffer = new WriteBuffer(database, sign);
      const result = await work({
        ...registersOf(database, buffer),
        addRevoked: (app, credentials) => addRevoked(database, app, credentials),
        dropRevoked: (app, fingerprint) => dropRevoked(database, app, fingerprint),
        log: (event) => buffer.log(event),
      });
      await buffer.flush();
      return result;
    });
  }

  const writeTogether = grouping(write);

  return {
    ...registersOf(reader),
    name,
    exists,
    write: (work, options) => (options?.shared ? writeTogether(work) : write(work)),
    fingerprint: (secret) => sign("fingerprint", secret.reveal()),
    findRevoked: (app, fingerprints) => findRevoked(reader, app, fingerprints),
    trim: (before) => write((writer) => trim(database, sign, writer, before)),
    latestRuns: () => latestRuns(reader),
    async *readLog(filter) {
      for await (const stored of readStored(reader, filter)) yield toEntry(stored);
    },
    async verifyLog(head, from) {
      if (!exists) throw new StoreError(`there is no journal at ${name}`);
      return verifyLog(database, sign, head, from);
    },
    async tryLock(lockName) {
      const holder = await lock(lockName);
      if (holder) holders.push(holder);
      return holder?.close;
    },
    async close() {
      await Promise.all([database, ...holders].map((each) => each.close()));
    },
  };
}
