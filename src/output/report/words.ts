// The sentences that a report's formats share.
import type {
  AccountEvidence,
  AppGap,
  ExposureEvidence,
  PersonEvidence,
  ReportResult,
  RunEvidence,
} from "../../commands/evidence/result.ts";
import type { Status } from "../../commands/evidence/status.ts";
import { groupBy } from "../../model/lists.ts";
import type { LogCheck } from "../../model/result.ts";
import { formatDuration } from "../../model/time.ts";
import type { Tone } from "../document/model.ts";
import { acceptanceText } from "../remarks.ts";
import { count, moment } from "../text.ts";

export const STATUS: Readonly<Record<Status, { readonly text: string; readonly tone: Tone }>> = {
  unknown: { text: "unknown", tone: "unknown" },
  "never-offboarded": { text: "never offboarded", tone: "worst" },
  open: { text: "open", tone: "bad" },
  contained: { text: "only contained", tone: "bad" },
  restored: { text: "restored", tone: "mild" },
  closing: { text: "closing", tone: "waiting" },
  closed: { text: "closed", tone: "good" },
  "no-account": { text: "no account", tone: "quiet" },
  "not-due": { text: "not left yet", tone: "quiet" },
};

export const NO_CLAIM = "This report is evidence for these controls. It does not claim that any of them is met.";

export function verdictSentence({ verdict, people, log, notCovered }: ReportResult): string {
  if (log.fault) return `The audit log is broken, so nothing here can be relied on: ${log.fault.reason}.`;
  const tally = [...groupBy(people, ({ status }) => status)].map(
    ([status, same]) => `${same.length.toLocaleString("en-US")} ${STATUS[status].text}`,
  );
  const closesAt = people.flatMap((person) => person.closesAt ?? []).sort();
  const hasClosed = people.some(({ status }) => status === "closed");
  const isRevocation = people.every(({ accounts }) => accounts.every(({ action }) => action === "revoke"));
  const left = isRevocation ? "nothing that was revoked remained. The accounts stay usable" : "no way in remained";
  const meaning = {
    closed: hasClosed ? `At the last read-back, ${left}.` : "There was nothing to close.",
    closing: `The stores are clean, and the last way in ends at ${moment(closesAt.at(-1) ?? "")}. It counts as closed once sessctl verify has run after that.`,
    open: "Somebody may still get in.",
    restored: "Access has been given back with sessctl restore.",
    unknown: "The log does not show that every way in was closed.",
  }[verdict];
  const counts = people.length > 1 ? ` Of ${count(people.length, "person", "people")}: ${tally.join(", ")}.` : "";
  return `${meaning}${counts}${notCovered.length > 0 ? ` Not covered: ${notCovered.join(", ")}.` : ""}`;
}

export function subjectOf({ of }: ReportResult): string {
  return "run" in of ? `run ${of.run}` : `the leavers in ${of.list}`;
}

/** What is known of one person, as pairs of a name and a value. */
export function factsOf(person: PersonEvidence): [string, string][] {
  const { status, leavesOn, closedAt, closesAt, accounts, untouched } = person;
  const facts: [string, string | undefined][] = [
    ["Leaving date", leavesOn],
    ["Closed", closedAt && [moment(closedAt), delayOf(person, " the leaving date began")].filter(Boolean).join(", ")],
    ["Will close", closesAt && moment(closesAt)],
    ["Latest verification", byApps(accounts, verificationOf)],
    ["Addresses when contained", byApps(accounts, ({ held, account }) => (held && account?.emails.join(", ")) || "")],
    ...accounts.map(({ app, restoredAt, restoredWith }): [string, string | undefined] => [
      "Restored",
      restoredAt && `in ${app} at ${moment(restoredAt)}${restoredWith ? `, with the address ${restoredWith}` : ""}`,
    ]),
    ["Other apps", status === "not-due" ? undefined : byApps(untouched, gapText)],
  ];
  return facts.flatMap(([name, value]) => (value ? [[name, value]] : []));
}

export function delayOf({ leavingToClosureMs: ms }: PersonEvidence, since = ""): string | undefined {
  if (ms === undefined) return undefined;
  return `${formatDuration(ms)} ${ms < 0 ? "before" : "after"}${since}`;
}

function verificationOf({ verification }: AccountEvidence): string {
  return verification ? `${verification.verdict} at ${moment(verification.at)}` : "none since the run's own read-back";
}

/** Each text once, after the apps of which it is true. */
function byApps<T extends { app: string }>(parts: readonly T[], textOf: (part: T) => string): string {
  const texts = [...groupBy(parts, textOf)].filter(([text]) => text);
  return texts.map(([text, same]) => `${same.map(({ app }) => app).join(", ")}: ${text}`).join("; ");
}

export function gapText({ why, message, exposures }: AppGap): string {
  return {
    "no-match": exposures.length > 0 ? "no account was certain" : "no account was found",
    pending: "it has not answered yet; run sessctl verify --fix",
    refused: `refused: ${message}`,
    skipped: `skipped: ${message}`,
    "not-asked": message ?? "no run on record looked for this person here",
  }[why];
}

export function exposuresOf({ accounts, untouched }: PersonEvidence): (ExposureEvidence & { readonly app: string })[] {
  return [...accounts, ...untouched].flatMap(({ app, exposures }) => exposures.map((each) => ({ ...each, app })));
}

export function exposureState({ accepted, closedAt, endsAt, remedy }: ExposureEvidence): string {
  if (accepted) return `Accepted ${acceptanceText(accepted)}`;
  if (closedAt) return `Ended at ${moment(closedAt)}.`;
  return `${endsAt ? `Ends by itself at ${moment(endsAt)}. ` : ""}Remedy: ${remedy}`;
}

export function runsOf({ runs, tickets }: PersonEvidence, all: ReadonlyMap<string, RunEvidence>): RunEvidence[] {
  return runs.flatMap((id) => all.get(id) ?? []).map((run) => ({ ...run, ticket: tickets?.[run.id] ?? run.ticket }));
}

export function commandOf({ command, finishedAt }: RunEvidence): string {
  return finishedAt ? `${command}` : `${command} (did not finish)`;
}

export function logSentence({ fault, entries, trimmed, from }: LogCheck): string {
  if (fault) return `broken at entry ${fault.seq}: ${fault.reason}`;
  if (from !== undefined) {
    return `intact from entry ${from} to its end, ${count(entries, "entry", "entries")}. Earlier ones do not bear on this run, and sessctl log verify checks them`;
  }
  return `intact, ${count(entries, "entry", "entries")}${trimmed > 0 ? ` after ${trimmed} that retention dropped` : ""}`;
}
