// The results of `log`, `log verify` and `report`.
import * as z from "zod";
import { account, attribution, exposure, holding, logCheck, step, untouched, verdict } from "../../model/result.ts";
import { checkVerdict, flag, type Infer, milliseconds, text, texts, time } from "../../model/schema.ts";
import type { EventData } from "./events.ts";
import { STATUSES } from "./status.ts";

/** With who started its run and why. Retention may have dropped that. */
const entry = z
  .object({
    seq: z.int(),
    at: time,
    run: text,
    event: text,
    app: text.optional(),
    person: text.optional(),
    ...attribution.partial().shape,
    data: z.looseObject({}).describe("Depends on the event. That of run.finished is the command's result"),
    hash: text,
  })
  .meta({ id: "logEntry" });
export type EntryResult = Omit<Infer<typeof entry>, "data"> & { readonly data: EventData };

export const log = z.object({ entries: z.array(entry) });
export const logVerify = z.object({ verdict: checkVerdict, ...logCheck.shape });

const state = z.enum([...verdict.options, "restored"]);

/** `closedAt` is when it ran out, was accepted, or was no longer found. */
const exposureEvidence = exposure.extend({ closedAt: time.optional() }).meta({ id: "exposureEvidence" });
export type ExposureEvidence = Infer<typeof exposureEvidence>;

/** `takenAt` is when sessctl began to remove it. A second factor or a further address that is still there has none. */
const heldEvidence = holding.extend({ takenAt: time.optional(), run: text });
export type HeldEvidence = Infer<typeof heldEvidence>;

/** `closedAt` is when what it found was gone, in this run or a later one. */
const stepEvidence = step.extend({ run: text, closedAt: time.optional() });
export type StepEvidence = Omit<Infer<typeof stepEvidence>, "closedAt"> & { closedAt?: string };

const verification = z.object({ run: text, at: time, verdict });
export type Verification = Infer<typeof verification>;

const accountEvidence = z.object({
  app: text,
  /** Null for `revoke --all` and `revoke --fingerprint`. */
  account: account.nullable(),
  /** Missing where the account was only looked at. */
  action: z.enum(["offboard", "contain", "revoke"]).optional(),
  status: state,
  startedAt: time,
  /** Since when no way in has remained. */
  closedAt: time.optional(),
  closesAt: time.optional(),
  restoredAt: time.optional(),
  restoredWith: text.optional().describe("The address that was confirmed"),
  held: z.array(heldEvidence).optional().describe("What a contained account held, the oldest first"),
  steps: z.array(stepEvidence),
  exposures: z.array(exposureEvidence),
  /** The latest `verify` since it was closed. */
  verification: verification.optional(),
  notes: texts,
});
export type AccountEvidence = Infer<typeof accountEvidence>;

/** A checklist's step that a person had to do. */
const manualEvidence = z.object({
  checklist: text,
  id: text,
  name: text,
  done: flag,
  detail: text,
  at: time,
  run: text,
  operator: text.optional(),
});
export type ManualEvidence = Infer<typeof manualEvidence>;

/** An app in which nothing was done for the person. "not-asked" also means that no run on record looked there. */
const appGap = z.object({
  app: text,
  why: untouched.shape.why,
  message: text.optional(),
  exposures: z.array(exposureEvidence),
});
export type AppGap = Infer<typeof appGap>;

const personEvidence = z
  .object({
    person: text,
    status: z.enum(STATUSES),
    leavesOn: text.meta({ format: "date" }).optional(),
    /** The start of that day on this host. */
    leftAt: time.optional(),
    closedAt: time.optional(),
    closesAt: time.optional(),
    tickets: z.record(text, text).optional().describe("By run: the ticket in their row of its list"),
    /** From `leftAt` to `closedAt`. Negative if access ended earlier. */
    leavingToClosureMs: milliseconds.optional(),
    /** The runs that acted on them or verified them last, in order. */
    runs: texts,
    manualSteps: z.array(manualEvidence).optional(),
    accounts: z.array(accountEvidence),
    untouched: z.array(appGap),
  })
  .meta({ id: "personEvidence" });
export type PersonEvidence = Infer<typeof personEvidence>;

const runEvidence = z.object({
  id: text,
  command: text.optional(),
  startedAt: time,
  /** Missing if it was killed, or is still running. */
  finishedAt: time.optional(),
  verdict: text.optional(),
  ...attribution.partial().shape,
});
export type RunEvidence = z.infer<typeof runEvidence>;

const control = z.object({ id: text, about: text });
export type Control = Infer<typeof control>;

export const report = z.object({
  verdict: state,
  at: time,
  /** What it reports on: a run's id, or a list's name. */
  of: z.union([z.object({ run: text }), z.object({ list: text })]),
  /** Configured apps that `--app` left out, or where no run looked for one of these people. */
  notCovered: texts,
  /** The worst first. */
  people: z.array(personEvidence),
  runs: z.array(runEvidence),
  log: logCheck,
  /** The controls that this is evidence for. It does not show that they are met. */
  controls: z.array(control),
});
export type ReportResult = Infer<typeof report>;
