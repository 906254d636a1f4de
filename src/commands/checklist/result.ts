// The result of `checklist`.
import * as z from "zod";
import { checkVerdict, flag, type Infer, milliseconds, text, texts } from "../../model/schema.ts";

const checklistStep = z.object({
  id: text,
  name: text,
  kind: z.enum(["sessctl", "run", "manual"]),
  status: z.enum(["passed", "failed", "unknown", "skipped", "planned"]),
  detail: text,
  /** Of a sessctl step: its verdict, its own run, and what it printed. */
  verdict: text.optional(),
  run: text.optional(),
  output: text.optional(),
  /** The operator said no to the step's plan. */
  cancelled: flag.optional(),
  tookMs: milliseconds,
});
export type ChecklistStepResult = Infer<typeof checklistStep>;
export type StepOutcome = Omit<ChecklistStepResult, "id" | "name" | "kind" | "tookMs">;

export const checklist = z.object({
  verdict: checkVerdict,
  run: text.optional(),
  resumed: text.optional(),
  dryRun: flag.optional(),
  checklist: text,
  vars: z.record(text, text),
  /** From `--app`; empty means all. */
  onlyApps: texts,
  steps: z.array(checklistStep),
});
export type ChecklistResult = Infer<typeof checklist>;
export type Scope = Pick<ChecklistResult, "checklist" | "vars" | "onlyApps">;
