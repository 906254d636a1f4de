// Checks the audit log's chain for changed, missing or reordered entries.
import { sql } from "kysely";
import type { LogCheck, LogFault } from "../model/result.ts";
import type { Sign } from "./key.ts";
import { hashOf, type Mark, readMark, readStored, type Stored, toEntry } from "./log.ts";
import type { Reader } from "./schema.ts";

export async function verifyLog(reader: Reader, sign: Sign, head?: string, from = 0): Promise<LogCheck> {
  const start = await readMark(reader, sign, "start");
  if (!start)
    return { entries: 0, trimmed: 0, fault: { seq: 1, reason: "the record of where the log starts was changed" } };
  // An entry's hash covers the one before it, so the chain can be taken up anywhere.
  const [before] =
    from > start.seq + 1 ? await reader.query(sql`select hash from sessctl_log where seq = ${from - 1}`) : [];
  const check = before
    ? {
        ...(await verifyFrom(reader, sign, { seq: from - 1, hash: String(before.hash) }, head, from)),
        trimmed: start.seq,
        from,
      }
    : await verifyFrom(reader, sign, start, head);
  // Retention in another process may have dropped entries between two pages.
  const moved = check.fault && (await readMark(reader, sign, "start"))?.seq !== start.seq;
  return moved ? verifyLog(reader, sign, head, from) : check;
}

async function verifyFrom(reader: Reader, sign: Sign, start: Mark, head?: string, from?: number): Promise<LogCheck> {
  // Read first, so that entries added meanwhile only make the log longer than this.
  const end = await readMark(reader, sign, "end");
  let last = start;
  let sawHead = head === undefined || head === start.hash;
  const result = (fault?: LogFault): LogCheck => ({
    entries: last.seq - start.seq,
    trimmed: start.seq,
    ...(fault ? { fault } : { head: last.hash }),
  });
  for await (const stored of readStored(reader, { from })) {
    const fault = faultIn(sign, last, stored);
    if (fault) return result(fault);
    sawHead ||= stored.hash === head;
    last = stored;
  }
  const seq = last.seq + 1;
  if (!end) return result({ seq, reason: "the record of where the log ends was changed" });
  if (end.seq > last.seq) return result({ seq, reason: `entry ${seq} and all after it were removed` });
  if (sawHead) return result();
  const trimmed = start.seq > 0 ? ", or retention has dropped that entry" : "";
  return result({ seq, reason: `no entry has the given head: the log was cut off or replaced${trimmed}` });
}

export function faultIn(sign: Sign, previous: Mark, stored: Stored): LogFault | undefined {
  const seq = previous.seq + 1;
  if (stored.seq > seq) return { seq, reason: `entry ${seq} was removed` };
  if (stored.seq < seq) return { seq: stored.seq, reason: `entry ${stored.seq} was inserted` };
  const intact = stored.hash === hashOf(sign, previous, stored.entry) && stored.run === toEntry(stored).run;
  return intact ? undefined : { seq, reason: `entry ${seq} was edited or moved` };
}
