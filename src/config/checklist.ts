// The schema of a checklist's file.
import * as z from "zod";
import { durationSchema } from "../sources/mapping.ts";

const text = z.string("expected text; put a number, true, false or anything that starts with {{ in quotes");
const words = z.array(text, "expected a list of arguments, such as [offboard, alice]; no shell splits it").min(1);
const expectation = z.literal(["closed", "closing", "open", "pass", "fail", "unknown", 0, 1, 2, 3]);

const step = z
  .strictObject({
    id: z
      .string()
      .regex(/^[a-z][\w-]*$/i, "expected a word of letters, digits and dashes")
      .optional()
      .describe("For --confirm and --resume; by default the step's number"),
    name: text.min(1).optional(),
    sessctl: words.optional().describe("A sessctl command and its arguments"),
    expect: z
      .union(
        [expectation, z.array(expectation).min(1)],
        "expected closed, closing, open, pass, fail, unknown or an exit status",
      )
      .optional()
      .describe("The verdicts or exit statuses that pass; by default, exit status 0"),
    run: words.optional().describe("A program and its arguments"),
    timeout: durationSchema.optional().describe("For run; 5m by default"),
    manual: text.min(1).optional().describe("What a person has to do"),
    coveredBy: text
      .min(1)
      .optional()
      .describe("For manual: a profile. The step passes once an earlier offboard has closed the person in such an app"),
    stopOnFailure: z.boolean().default(false).describe("If this step fails, run none of the later ones"),
  })
  .refine(({ sessctl, run, manual }) => [sessctl, run, manual].filter(Boolean).length === 1, {
    error: "expected exactly one of sessctl, run and manual",
  })
  .refine(({ sessctl, expect }) => sessctl || expect === undefined, { path: ["expect"], error: "goes with sessctl" })
  .refine(({ run, timeout }) => run || timeout === undefined, { path: ["timeout"], error: "goes with run" })
  .refine(({ manual, coveredBy }) => manual || !coveredBy, { path: ["coveredBy"], error: "goes with manual" });

const steps = z.array(step).min(1).max(200, "expected at most 200 steps");

export const checklistSchema = z.union(
  [
    steps,
    z.strictObject({
      version: z.literal([1, "1"], "expected 1").optional(),
      name: text.min(1).optional(),
      vars: z.record(z.string(), text).optional().describe("Defaults for --var"),
      steps,
    }),
  ],
  "expected a list of steps, or a map with a steps key",
);

export type StepConfig = z.infer<typeof step>;
export type Expectation = z.infer<typeof expectation>;
