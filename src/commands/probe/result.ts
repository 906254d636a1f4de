// The result of `probe`.
import * as z from "zod";
import { accepted } from "../../model/result.ts";
import { checkVerdict, type Infer, milliseconds, text } from "../../model/schema.ts";
import { CHECKS, type CheckName } from "./checks.ts";

const finding = z.object({
  /** What `accept` takes. */
  id: text,
  check: z.enum(Object.keys(CHECKS) as CheckName[]),
  asvs: text,
  title: text,
  status: z.enum(["pass", "fail", "skip", "unknown"]),
  detail: text,
  /** Only where it failed. */
  remedy: text.optional(),
  tookMs: milliseconds.optional(),
  accepted,
});
export type ProbeFinding = Infer<typeof finding>;
export type ProbeCheck = Omit<ProbeFinding, "id" | "accepted">;

export const probe = z.object({
  verdict: checkVerdict,
  /** Missing when the stores and the journal were left alone. */
  run: text.optional(),
  app: text,
  url: text,
  user: text,
  checks: z.array(finding),
});
export type ProbeResult = Infer<typeof probe>;
