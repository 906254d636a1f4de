import * as z from "zod";
import type { AcceptanceResult } from "../../model/acceptance.ts";
import { KINDS } from "../../model/holding.ts";
import type { LogCheck, LogFault } from "../../model/journal.ts";
import type { ScrubResult } from "../../model/result.ts";

/** A schema for every field of a result, so that a field added to the type alone does not compile. */
export type Shape<T> = { readonly [Key in keyof Required<T>]: z.ZodType<T[Key]> };

/** With a name, it goes under `$defs`. */
export function object<T>(shape: Shape<T>, name?: string): z.ZodType<T> {
  const schema = z.object(shape as z.ZodRawShape) as z.ZodType as z.ZodType<T>;
  return name === undefined ? schema : schema.meta({ id: name });
}

export const text = z.string();
export const texts = z.array(text);
export const flag = z.boolean();
export const amount = z.int().nonnegative();
export const milliseconds = z.number();
export const time = z.string().meta({ id: "time", format: "date-time", description: "ISO 8601, in UTC" });
export const kind = z.enum(KINDS).meta({ id: "kind" });
export const verdict = z.enum(["closed", "closing", "open", "unknown"]).meta({ id: "verdict" });
export const checkVerdict = z.enum(["pass", "fail", "unknown"]).meta({ id: "checkVerdict" });

export const acceptanceShape = {
  reason: text,
  operator: text,
  at: time,
  until: time.optional(),
  permanent: flag.optional(),
};
export const accepted = object<AcceptanceResult>(acceptanceShape, "acceptance").optional();

export const attributionShape = {
  operator: text.optional(),
  host: text.optional(),
  reason: text.optional(),
  ticket: text.optional(),
};

export const logCheckShape: Shape<LogCheck> = {
  entries: amount,
  trimmed: amount,
  head: text.optional(),
  fault: object<LogFault>({ seq: z.int(), reason: text }).optional(),
};

export const scrubbed = z
  .array(
    object<ScrubResult>(
      {
        store: text,
        cleaned: texts,
        remains: z.array(z.object({ where: text, remedy: text })),
        error: text.optional(),
      },
      "scrub",
    ),
  )
  .optional();
