// The result of `clock`.
import * as z from "zod";
import { amount, flag, type Infer, milliseconds, text, texts, time } from "../../model/schema.ts";

const reading = z.object({
  /** Null for a source of true time. */
  app: text.nullable(),
  clock: text,
  /** Positive when that clock is ahead of this host's. */
  offsetMs: milliseconds,
  uncertaintyMs: milliseconds,
  skewed: flag,
});
export type ClockReading = Infer<typeof reading>;

/** Credentials of one source that began, or were last used, later than now. */
const futureDated = z.object({ app: text, source: text, count: amount, latest: time });
export type FutureDated = Infer<typeof futureDated>;

export const clock = z.object({
  maxSkewMs: milliseconds,
  readings: z.array(reading),
  futureDated: z.array(futureDated),
  notes: texts,
  errors: texts,
});
export type ClockResult = Infer<typeof clock>;
