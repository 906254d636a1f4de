// Counts one source's entries for `doctor`.
import type { Accounts } from "../../model/account.ts";
import type { Source } from "../../model/app.ts";
import { type Entry, hasExpired, isUnreadable, type Owner } from "../../model/holding.ts";
import { namesAnybody } from "../../model/owners.ts";
import { DAY } from "../../model/time.ts";
import type { Counts, Report } from "./result.ts";

const TIMES = [
  ["startedAt", "started"],
  ["lastUsedAt", "lastUsed"],
  ["expiresAt", "expires"],
] as const;
const TOO_EARLY = Date.UTC(1980, 0);
const TOO_FAR_AHEAD = 150 * 365 * DAY;
/** Apps write this year to mean "never". */
const NEVER = [Date.UTC(9999, 0), Date.UTC(10_000, 0, 2)] as const;
const OWNERS_KEPT = 500;

export interface Census {
  readonly counts: Counts;
  /** The mapping's times that some entry has a value for. */
  readonly dated: ReadonlySet<string>;
}

/** Reads every entry of a source once, and reports what suggests a wrong mapping. */
export async function takeCensus(
  source: Source,
  { accounts, now, signal, each }: { accounts: Accounts; now: number; signal: AbortSignal; each(entry: Entry): void },
  report: Report,
): Promise<Census> {
  const counts = { entries: 0, attributed: 0, anonymous: 0, unreadable: 0 };
  const owners = new Map<string, Owner>();
  const dated = new Set<string>();
  const odd = new Map<string, number>();
  const causes: string[] = [];
  for await (const entry of source.scan("everyone")) {
    signal.throwIfAborted();
    each(entry);
    counts.entries++;
    if (isUnreadable(entry)) {
      counts.unreadable++;
      if (causes.length === 0 && !hasExpired(entry, now)) causes.push(entry.unreadable);
    } else {
      counts[entry.owners.length > 0 ? "attributed" : "anonymous"]++;
      if (owners.size < OWNERS_KEPT) for (const owner of entry.owners) owners.set(owner.value, owner);
    }
    for (const [field, key] of TIMES) {
      const time = entry[field];
      if (time === undefined) continue;
      dated.add(key);
      if (time < TOO_EARLY || (time > now + TOO_FAR_AHEAD && (time < NEVER[0] || time > NEVER[1]))) odd.set(key, time);
    }
  }

  const { name, kind } = source;
  for (const cause of causes) {
    report(
      `unreadable/${name}`,
      `${counts.unreadable} of the ${counts.entries} entries of ${name} cannot be read, so no verdict can be closed: ${cause}.`,
      "Check the source's format, prefix and suffix. Delete entries that are not the app's, or accept this.",
      { unknown: true },
    );
  }
  // Accounts that cannot be read are a finding of their own.
  if (
    kind === "session" &&
    counts.entries > counts.unreadable &&
    !(await namesAnybody(accounts, [...owners.values()]).catch(() => true))
  ) {
    report(
      `nobody/${name}`,
      `None of the ${counts.entries} entries of ${name} belongs to an account, so offboarding would end no session.`,
      "Sign in and run this again. If that changes nothing, the source's owner is wrong, or the sessions are another app's.",
    );
  }
  // An expiry may only be following from another time.
  for (const [key, time] of [...odd].slice(0, 1)) {
    const unit = time < TOO_EARLY ? "seconds" : "milliseconds";
    report(
      `dates/${name}`,
      `${name} has ${key} times in the year ${new Date(time).getUTCFullYear()}.`,
      `The unit is probably wrong: try "as: ${unit}" under the source's ${key}.`,
    );
  }
  return { counts, dated };
}
