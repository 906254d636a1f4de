import * as z from "zod";
import type { Policy, Range } from "../../commands/audit/policy.ts";
import {
  type AppAudit,
  type AuditResult,
  type Concerned,
  type Finding,
  SEVERITIES,
} from "../../commands/audit/result.ts";
import type { EntryResult } from "../../commands/evidence/log.ts";
import type * as Report from "../../commands/evidence/result.ts";
import { STATUSES } from "../../commands/evidence/result.ts";
import type { LogCheck } from "../../model/journal.ts";
import { account, exposureShape, holdingShape, stepShape, unreadable } from "./access.ts";
import {
  accepted,
  amount,
  attributionShape,
  checkVerdict,
  logCheckShape,
  milliseconds,
  object,
  type Shape,
  text,
  texts,
  time,
  verdict,
} from "./parts.ts";

const range = object<Range>({ minMs: milliseconds, maxMs: milliseconds });

const concerned = object<Concerned>({
  id: text,
  accountId: text.nullable(),
  name: text,
  holdings: z.record(text, amount).describe("How many entries, by source"),
  labels: texts.optional(),
  fix: text,
  accepted,
});

const finding = object<Finding>(
  {
    id: text,
    app: text,
    code: text,
    severity: z.enum(SEVERITIES),
    summary: text,
    remedy: text,
    fix: text.optional().describe("Missing where each account has its own"),
    count: amount.optional().describe("Of accounts where they are listed, else of entries"),
    oldest: time.optional(),
    accounts: z.array(concerned),
    accepted,
  },
  "auditFinding",
);

export const audit: Shape<AuditResult> = {
  verdict: checkVerdict,
  at: time,
  failOn: z.enum([...SEVERITIES, "none"]),
  policy: object<Policy>({
    preset: z.enum(["default", "aal2", "aal3"]),
    idle: range,
    absolute: range,
    unusedTokensMs: milliseconds,
  }),
  findings: z.array(finding),
  apps: z.array(
    object<AppAudit>({
      app: text,
      accounts: amount,
      entries: amount,
      unreadable: z.array(unreadable),
      errors: texts,
      notes: texts,
    }),
  ),
  notes: texts,
};

const entry = object<EntryResult>(
  {
    seq: z.int(),
    at: time,
    run: text,
    event: text,
    app: text.optional(),
    person: text.optional(),
    ...attributionShape,
    data: z.looseObject({}).describe("Depends on the event. That of run.finished is the command's result"),
    hash: text,
  },
  "logEntry",
);

export const log = { entries: z.array(entry) };
export const logVerify = { verdict: checkVerdict, ...logCheckShape };

const closedAt = time.optional();
const state = z.enum([...verdict.options, "restored"]);
const exposures = z.array(object<Report.ExposureEvidence>({ ...exposureShape, closedAt }, "exposureEvidence"));

const accountEvidence = object<Report.AccountEvidence>({
  app: text,
  account: account.nullable(),
  action: z.enum(["offboard", "contain", "revoke"]).optional(),
  status: state,
  startedAt: time,
  closedAt,
  closesAt: time.optional(),
  restoredAt: time.optional(),
  restoredWith: text.optional().describe("The address that was confirmed"),
  held: z
    .array(object<Report.HeldEvidence>({ ...holdingShape, takenAt: time.optional(), run: text }))
    .optional()
    .describe("What a contained account held, the oldest first"),
  steps: z.array(object<Report.StepEvidence>({ ...stepShape, run: text, closedAt })),
  exposures,
  verification: object<Report.Verification>({ run: text, at: time, verdict }).optional(),
  notes: texts,
});

const person = object<Report.PersonEvidence>(
  {
    person: text,
    status: z.enum(STATUSES),
    leavesOn: text.meta({ format: "date" }).optional(),
    leftAt: time.optional(),
    closedAt,
    closesAt: time.optional(),
    tickets: z.record(text, text).optional().describe("By run: the ticket in their row of its list"),
    leavingToClosureMs: milliseconds.optional(),
    runs: texts,
    manualSteps: z
      .array(
        object<Report.ManualEvidence>({
          checklist: text,
          id: text,
          name: text,
          done: z.boolean(),
          detail: text,
          at: time,
          run: text,
          operator: text.optional(),
        }),
      )
      .optional(),
    accounts: z.array(accountEvidence),
    untouched: z.array(
      object<Report.AppGap>({
        app: text,
        why: z.enum(["no-match", "pending", "refused", "skipped", "not-asked"]),
        message: text.optional(),
        exposures,
      }),
    ),
  },
  "personEvidence",
);

export const report: Shape<Report.ReportResult> = {
  verdict: state,
  at: time,
  of: z.union([z.object({ run: text }), z.object({ list: text })]),
  notCovered: z.array(text),
  people: z.array(person),
  runs: z.array(
    object<Report.RunEvidence>({
      id: text,
      command: text.optional(),
      startedAt: time,
      finishedAt: time.optional(),
      verdict: text.optional(),
      ...attributionShape,
    }),
  ),
  log: object<LogCheck>(logCheckShape),
  controls: z.array(object<Report.Control>({ id: text, about: text })),
};
