import * as z from "zod";
import type { ChecklistResult, ChecklistStepResult } from "../../commands/checklist/run.ts";
import type { ClockReading, ClockResult, FutureDated } from "../../commands/clock/clock.ts";
import type { Story } from "../../commands/demo/story.ts";
import type { Attempt } from "../../commands/demo/ways.ts";
import type { AppHealth, Counts, DoctorResult, Finding, SourceHealth } from "../../commands/doctor/result.ts";
import type { ProbeFinding, ProbeResult } from "../../commands/probe/app.ts";
import { CHECKS, type CheckName } from "../../commands/probe/checks.ts";
import type { AccessResult } from "../../model/result.ts";
import type { AddedApp, InitResult } from "../init.ts";
import { access } from "./access.ts";
import {
  accepted,
  amount,
  checkVerdict,
  flag,
  kind,
  milliseconds,
  object,
  type Shape,
  text,
  texts,
  time,
  verdict,
} from "./parts.ts";

const addedApp: Shape<AddedApp> = {
  app: text,
  profile: text,
  settingsFile: text.optional(),
  entry: text,
  secretFiles: texts,
  unsure: z.array(z.object({ name: text, reason: text })),
  notes: texts,
};

export const init: Shape<InitResult> = {
  config: text,
  ...addedApp,
  others: z.array(z.object(addedApp)).optional(),
  skipped: z.array(z.object({ service: text, reason: text })).optional(),
};

const findings = z.array(
  object<Finding>({ id: text, summary: text, remedy: text, unknown: flag.optional(), accepted }, "doctorFinding"),
);

const sourceHealth = object<SourceHealth>({
  source: text,
  kind,
  store: text,
  counts: object<Counts>({ entries: amount, attributed: amount, anonymous: amount, unreadable: amount }).nullable(),
  writable: flag.nullable(),
});

export const doctor: Shape<DoctorResult> = {
  config: text,
  journal: text,
  findings,
  apps: z.array(
    object<AppHealth>({
      app: text,
      profile: text,
      stores: z.array(z.object({ store: text, reachable: flag })),
      sources: z.array(sourceHealth),
      findings,
      notes: z.array(text),
    }),
  ),
};

export const clock: Shape<ClockResult> = {
  maxSkewMs: milliseconds,
  readings: z.array(
    object<ClockReading>({
      app: text.nullable(),
      clock: text,
      offsetMs: milliseconds,
      uncertaintyMs: milliseconds,
      skewed: flag,
    }),
  ),
  futureDated: z.array(object<FutureDated>({ app: text, source: text, count: amount, latest: time })),
  notes: texts,
  errors: texts,
};

export const probe: Shape<ProbeResult> = {
  verdict: checkVerdict,
  run: text.optional(),
  app: text,
  url: text,
  user: text,
  checks: z.array(
    object<ProbeFinding>({
      id: text,
      check: z.enum(Object.keys(CHECKS) as CheckName[]),
      asvs: text,
      title: text,
      status: z.enum(["pass", "fail", "skip", "unknown"]),
      detail: text,
      remedy: text.optional(),
      tookMs: milliseconds.optional(),
      accepted,
    }),
  ),
};

export const checklist: Shape<ChecklistResult> = {
  verdict: checkVerdict,
  run: text.optional(),
  resumed: text.optional(),
  dryRun: flag.optional(),
  checklist: text,
  vars: z.record(text, text),
  onlyApps: texts,
  steps: z.array(
    object<ChecklistStepResult>({
      id: text,
      name: text,
      kind: z.enum(["sessctl", "run", "manual"]),
      status: z.enum(["passed", "failed", "unknown", "skipped", "planned"]),
      detail: text,
      verdict: text.optional(),
      run: text.optional(),
      output: text.optional(),
      cancelled: flag.optional(),
      tookMs: milliseconds,
    }),
  ),
};

const attempts = z.array(object<Attempt>({ way: text, request: text, status: z.int(), getsIn: flag }, "attempt"));

export const demo: Shape<Story & { kept?: string }> = {
  verdict,
  url: text,
  switchedOff: attempts,
  offboard: object<AccessResult & { schema?: 1; command?: string }>({
    schema: z.literal(1).optional(),
    command: text.optional(),
    ...access,
  }),
  offboarded: attempts,
  bystander: attempts,
  kept: text.optional(),
};
