// The result of `purge`.
import * as z from "zod";
import { scrubbed, trimmed } from "../../model/result.ts";
import { amount, flag, type Infer, kind, text, texts, time } from "../../model/schema.ts";

const sourcePurge = z.object({
  source: text,
  kind,
  removed: amount,
  /** Expired entries that are still there. Null if the source failed. */
  left: amount.nullable(),
  /** False when counting was cut short too, so that `left` is a lower bound. */
  leftIsExact: flag,
});
export type SourcePurge = z.infer<typeof sourcePurge>;

const appPurge = z.object({
  app: text,
  /** "stopped": the budget ran out. "refused": nothing in this app was changed. */
  status: z.enum(["done", "stopped", "refused", "failed"]),
  sources: z.array(sourcePurge),
  scrubbed,
  errors: texts,
});
export type AppPurge = Infer<typeof appPurge>;

export const purge = z.object({
  run: text.optional(),
  dryRun: flag,
  /** Entries that ended before this time were due. */
  before: time,
  apps: z.array(appPurge),
  trimmed: trimmed.optional(),
  errors: texts,
});
export type PurgeResult = Infer<typeof purge>;
