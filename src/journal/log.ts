// The audit log: a chain of signed entries, and how it is appended to and read.
import { sql } from "kysely";
import { StoreError } from "../model/errors.ts";
import type { LogEntry } from "../model/journal.ts";
import { chunks } from "../model/lists.ts";
import type { Database } from "../stores/sql/database.ts";
import type { Sign } from "./key.ts";
import { type Reader, readMeta, writeMeta } from "./schema.ts";

const PAGE = 200;
const ENTRIES_AT_ONCE = 1000;

/** A place in the chain. */
export interface Mark {
  readonly seq: number;
  readonly hash: string;
}

/** An entry as stored. `entry` is the text that the hash covers; `run` repeats a part of it for the index. */
export interface Stored extends Mark {
  readonly run: string;
  readonly entry: string;
}

export type Unchained = Pick<Stored, "run" | "entry">;

/** "start" is the last entry that retention dropped, and "end" the last one written. */
type MarkName = "start" | "end";

export async function startLog(database: Database, sign: Sign): Promise<void> {
  const origin = { seq: 0, hash: sign("entry", crypto.randomUUID()) };
  await writeMark(database, sign, "start", origin);
  await writeMark(database, sign, "end", origin);
}

export function hashOf(sign: Sign, previous: Mark, entry: string): string {
  return sign("entry", String(previous.seq + 1), previous.hash, entry);
}

/** Called in a write transaction, of which there is one at a time. */
export async function append(database: Database, sign: Sign, entries: readonly Unchained[]): Promise<void> {
  let last = await lastMark(database, sign);
  for (const some of chunks(entries, ENTRIES_AT_ONCE)) {
    const rows = some.map(({ run, entry }) => {
      last = { seq: last.seq + 1, hash: hashOf(sign, last, entry) };
      return sql`(${last.seq}, ${run}, ${entry}, ${last.hash})`;
    });
    await database.execute(sql`insert into sessctl_log (seq, run, entry, hash) values ${sql.join(rows)}`);
  }
  await writeMark(database, sign, "end", last);
}

/** A damaged log must not stop an offboarding, and the next entry must not heal it. */
async function lastMark(database: Database, sign: Sign): Promise<Mark> {
  const [row] = await database.query(sql`
    select max(seq) as seq, (select value from sessctl_meta where name = 'end') as mark from sessctl_log`);
  const end = parseMark(sign, "end", String(row?.mark));
  const seq = Number(row?.seq);
  return end && end.seq >= seq ? end : { seq, hash: "" };
}

export async function* readStored(
  reader: Reader,
  { run, from }: { run?: string; from?: number } = {},
): AsyncIterable<Stored> {
  const ofRun = run === undefined ? sql`true` : sql`run = ${run}`;
  let rest = from === undefined ? sql`` : sql`and seq >= ${from}`;
  for (;;) {
    const rows = await reader.query(sql`
      select seq, run, entry, hash from sessctl_log where ${ofRun} ${rest} order by seq limit ${PAGE}`);
    for (const row of rows) {
      yield { seq: Number(row.seq), run: String(row.run), entry: String(row.entry), hash: String(row.hash) };
    }
    if (rows.length < PAGE) return;
    rest = sql`and seq > ${rows.at(-1)?.seq}`;
  }
}

export function toEntry({ seq, hash, entry }: Stored): LogEntry {
  try {
    return { ...JSON.parse(entry), seq, hash };
  } catch {
    throw new StoreError(`entry ${seq} of the audit log is damaged; see: sessctl log verify`);
  }
}

/** Undefined if it is missing, or was not written with the key. */
export async function readMark(reader: Reader, sign: Sign, name: MarkName): Promise<Mark | undefined> {
  return parseMark(sign, name, await readMeta(reader, name));
}

function parseMark(sign: Sign, name: MarkName, text = ""): Mark | undefined {
  const [seq, hash = "", signature] = text.split(" ");
  return signature === sign("mark", `${name} ${seq} ${hash}`) ? { seq: Number(seq), hash } : undefined;
}

export function writeMark(database: Database, sign: Sign, name: MarkName, { seq, hash }: Mark): Promise<void> {
  return writeMeta(database, name, `${seq} ${hash} ${sign("mark", `${name} ${seq} ${hash}`)}`);
}
