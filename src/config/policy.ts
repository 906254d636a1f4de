// The schema of `policy`.
import * as z from "zod";
import { parseDuration } from "../model/time.ts";
import { durationSchema } from "../sources/mapping.ts";

const preset = z
  .enum(["default", "aal2", "aal3"])
  .describe("The longest limits: 72h and 24h idle by default, 24h and 1h idle for aal2, 12h and 15m idle for aal3");

const range = z
  .strictObject({ min: durationSchema.optional(), max: durationSchema.optional() })
  .refine(
    ({ min = "", max = "" }) => (parseDuration(min) ?? 0) <= (parseDuration(max) ?? Infinity),
    "expected min to be no longer than max",
  );

export const policySchema = z
  .union(
    [
      preset,
      z.strictObject({
        preset: preset.optional(),
        idle: range.optional().describe("The idle limits that an app may have"),
        absolute: range.optional().describe("The absolute limits that an app may have"),
        unusedTokens: durationSchema.optional().describe("How long a token may go unused; 90d by default"),
      }),
    ],
    "expected default, aal2, aal3 or a map",
  )
  .describe("The thresholds of `audit`");

export type PolicyConfig = z.infer<typeof policySchema>;
