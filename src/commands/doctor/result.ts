// The result of `doctor`.
import * as z from "zod";
import { accepted } from "../../model/result.ts";
import { amount, flag, type Infer, kind, text, texts } from "../../model/schema.ts";

const finding = z
  .object({
    /** For `accept`, if it begins with an app. */
    id: text,
    summary: text,
    remedy: text,
    /** Something could not be looked at, so the exit status is 3. */
    unknown: flag.optional(),
    accepted,
  })
  .meta({ id: "doctorFinding" });
export type Finding = Infer<typeof finding>;

const counts = z.object({ entries: amount, attributed: amount, anonymous: amount, unreadable: amount });
export type Counts = z.infer<typeof counts>;

const sourceHealth = z.object({
  source: text,
  kind,
  store: text,
  /** Null when it could not be read. */
  counts: counts.nullable(),
  /** Null when that was not tried. */
  writable: flag.nullable(),
});
export type SourceHealth = Infer<typeof sourceHealth>;

const appHealth = z.object({
  app: text,
  profile: text,
  stores: z.array(z.object({ store: text, reachable: flag })),
  sources: z.array(sourceHealth),
  findings: z.array(finding),
  /** Advice that leaves the exit status alone. */
  notes: texts,
});
export type AppHealth = Infer<typeof appHealth>;

/** Its own `findings` are about the config and the journal. */
export const doctor = z.object({ config: text, journal: text, findings: z.array(finding), apps: z.array(appHealth) });
export type DoctorResult = Infer<typeof doctor>;

/** Files a finding of one app. `code` is the rest of its id. */
export type Report = (code: string, summary: string, remedy: string, options?: { unknown: boolean }) => void;
