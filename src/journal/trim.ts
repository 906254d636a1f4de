import { sql } from "kysely";
import { Refusal } from "../model/errors.ts";
import type { JournalWriter, Trimmed } from "../model/journal.ts";
import type { Database } from "../stores/sql/database.ts";
import { dropExpired } from "./fingerprints.ts";
import type { Sign } from "./key.ts";
import { readMark, readStored, toEntry, writeMark } from "./log.ts";
import { faultIn } from "./verify.ts";

/** Called in a write transaction. */
export async function trim(database: Database, sign: Sign, writer: JournalWriter, before: number): Promise<Trimmed> {
  return {
    entries: await dropEntries(database, sign, before),
    runs: await dropRuns(database, writer, before),
    fingerprints: await dropExpired(database, before),
  };
}

/** Checks what it drops: a new start mark would otherwise vouch for somebody's edit. */
async function dropEntries(database: Database, sign: Sign, before: number): Promise<number> {
  const start = await readMark(database, sign, "start");
  if (!start) throw broken();
  let last = start;
  for await (const stored of readStored(database)) {
    if (faultIn(sign, last, stored)) throw broken();
    if (toEntry(stored).at >= before) break;
    last = stored;
  }
  await writeMark(database, sign, "start", last);
  return database.execute(sql`delete from sessctl_log where seq <= ${last.seq}`);
}

async function dropRuns(database: Database, writer: JournalWriter, before: number): Promise<number> {
  const logged = await database.query(sql`select distinct run from sessctl_log`);
  const citing = [...logged, ...(await writer.entries.list()), ...(await writer.revocations.list())];
  const needed = new Set(citing.map(({ run }) => run));
  const old = (await writer.runs.list()).filter((run) => (run.finishedAt ?? before) < before && !needed.has(run.id));
  for (const run of old) await writer.runs.drop(run.id);
  return old.length;
}

function broken(): Refusal {
  return new Refusal("the audit log fails its check, so none of it was dropped; see: sessctl log verify");
}
