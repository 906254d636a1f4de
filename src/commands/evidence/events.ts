// Finds runs, and the people that they concern, in the audit log.
import type { LoggedApp } from "../../access/result/unchanged.ts";
import type { AcceptResult } from "../../access/results.ts";
import type { Identity } from "../../model/account.ts";
import { Refusal, StoreError } from "../../model/errors.ts";
import type { Journal, LogEntry, Mode, Run } from "../../model/journal.ts";
import type { AccountResult, Attribution, HoldingResult, Verdict } from "../../model/result.ts";
import { SECOND } from "../../model/time.ts";

/** What the events hold between them. Each has only some of it. */
export interface EventData extends Partial<Attribution>, Partial<Pick<AcceptResult, "id" | "until">> {
  readonly command?: string;
  readonly mode?: Mode;
  /** From the rows of a list, when a run starts. */
  readonly tickets?: readonly (readonly [person: string, ticket: string])[];
  /** Names when a run starts; each person's verdict when it finishes. */
  readonly people?: readonly (string | { readonly person: string })[];
  readonly apps?: readonly ({ readonly app: string } & Partial<
    Pick<LoggedApp, "targets" | "untouched" | "unchanged">
  >)[];
  /** Of a link. */
  readonly linked?: Identity;
  readonly same?: boolean;
  readonly account?: AccountResult | null;
  readonly verdict?: Verdict | "pass" | "fail" | "refused";
  readonly removed?: number;
  readonly source?: string;
  /** What is about to be taken from a contained account. */
  readonly holdings?: readonly HoldingResult[];
  /** The address that a restored account was given. */
  readonly address?: string;
  readonly enabled?: boolean;
  /** When a checklist starts. */
  readonly checklist?: string;
  readonly vars?: Readonly<Record<string, string>>;
  readonly resumed?: string;
  /** Of a checklist's step. `run` is that of its sessctl command. */
  readonly name?: string;
  readonly kind?: string;
  readonly run?: string;
  readonly status?: string;
  readonly detail?: string;
}

export function dataOf({ data }: LogEntry): EventData {
  return data ?? {};
}

export function peopleIn({ people = [] }: EventData): string[] {
  return people.map((each) => (typeof each === "string" ? each : each.person));
}

/** An empty log must not be mistaken for a missing one. */
export function needJournal({ exists, name }: Journal): void {
  if (!exists) throw new StoreError(`there is no journal at ${name}. The first command that changes access creates it`);
}

const CHANGE_ACCESS = ["offboard", "contain", "revoke", "restore"];

/** Takes a run's id, or "last". That passes over the runs that cron makes. */
export async function findRun(journal: Journal, wanted: string): Promise<string> {
  const [run] = wanted === "last" ? await lastChanges(journal) : await journal.runs.list(wanted);
  if (run) return run.id;
  throw new Refusal(
    wanted === "last"
      ? `the journal has no run of ${CHANGE_ACCESS.join(", ")}`
      : `the journal has no run "${wanted}". sessctl log lists the runs`,
  );
}

/** Those of the last second that had any, the latest first. */
async function lastChanges(journal: Journal): Promise<Run[]> {
  const found: Run[] = [];
  const secondOf = ({ startedAt }: Run): number => Math.floor(startedAt / SECOND);
  for await (const run of journal.latestRuns()) {
    if (found[0] && secondOf(run) < secondOf(found[0])) break;
    if (CHANGE_ACCESS.includes(run.command) && run.verdict !== "refused") found.push(run);
  }
  return found.sort((a, b) => b.startedAt - a.startedAt);
}
