// Drops old log entries and snapshots, leaving a chain that still verifies.
import { sql } from "kysely";
import { Refusal } from "../model/errors.ts";
import type { JournalWriter } from "../model/journal.ts";
import { groupBy } from "../model/lists.ts";
import type { Trimmed } from "../model/result.ts";
import { historyOf, snapshotsFrom } from "../model/snapshot.ts";
import type { Database } from "../stores/sql/database.ts";
import { dropExpired } from "./fingerprints.ts";
import type { Sign } from "./key.ts";
import { readMark, readStored, toEntry, writeMark } from "./log.ts";
import { faultIn } from "./verify.ts";

/** Called in a write transaction. */
export async function trim(database: Database, sign: Sign, writer: JournalWriter, before: number): Promise<Trimmed> {
  await dropSnapshots(writer, before);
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

/** The last snapshot before the time stays, since the later ones hold only what differs from it. */
async function dropSnapshots({ snapshots, histories }: JournalWriter, before: number): Promise<void> {
  for (const [app, all] of groupBy(await snapshots.list(), (snapshot) => snapshot.app)) {
    const oldest = snapshotsFrom(all, before)[0]?.at ?? 0;
    const dropped = all.filter(({ at }) => at < oldest);
    for (const { at } of dropped) await snapshots.drop(app, String(at));
    for await (const page of dropped.length > 0 ? histories.pages(app) : []) {
      for (const { id, versions } of page) {
        const from = versions.findLastIndex(({ at }) => at <= oldest);
        if (from < 1) continue;
        const kept = versions.slice(from);
        await (kept.some(({ state }) => state) ? histories.put(app, id, historyOf(id, kept)) : histories.drop(app, id));
      }
    }
  }
}

function broken(): Refusal {
  return new Refusal("the audit log fails its check, so none of it was dropped; see: sessctl log verify");
}
