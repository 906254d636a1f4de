// The results of the `profile` commands.
import * as z from "zod";
import { flag, type Infer, text, texts } from "../../model/schema.ts";

const summary = z.object({
  name: text,
  about: text.optional(),
  form: z.enum(["file", "file and code", "code"]),
  file: text.optional(),
  hash: text.optional().describe("SHA-256 of the file"),
});
export type ProfileSummary = Infer<typeof summary>;

export const profileList = z.object({ profiles: z.array(summary) });

const key = z.object({ name: text, about: text.optional(), required: flag });
export type Key = Infer<typeof key>;

export const profileShow = summary.extend({
  stores: z.array(key),
  options: z.array(key.extend({ secret: flag, decides: flag })),
  /** The file as it is written. */
  text: text.optional(),
});
export type ProfileDetails = Infer<typeof profileShow>;

export const profileTest = z.object({
  profile: text,
  sample: text,
  verdict: z.enum(["pass", "fail"]),
  /** They stop at the first that has problems. */
  steps: z.array(z.object({ step: text, did: text, problems: texts })),
  untested: texts.describe("The sources in which the person held nothing"),
});
export type ProfileTestResult = Infer<typeof profileTest>;
