// The results of the `profile` commands.
import * as z from "zod";
import type { ProfileDetails, ProfileSummary } from "../../commands/profile/describe.ts";
import type { ProfileTestResult } from "../../commands/profile/test.ts";
import { flag, object, type Shape, text, texts } from "./parts.ts";

const summary: Shape<ProfileSummary> = {
  name: text,
  about: text.optional(),
  form: z.enum(["file", "file and code", "code"]),
  file: text.optional(),
  hash: text.optional().describe("SHA-256 of the file"),
};
const key = { name: text, about: text.optional(), required: flag };

export const profileList = { profiles: z.array(object<ProfileSummary>(summary)) };

export const profileShow: Shape<ProfileDetails> = {
  ...summary,
  stores: z.array(z.object(key)),
  options: z.array(z.object({ ...key, secret: flag, decides: flag })),
  text: text.optional(),
};

export const profileTest: Shape<ProfileTestResult> = {
  profile: text,
  sample: text,
  verdict: z.enum(["pass", "fail"]),
  steps: z.array(z.object({ step: text, did: text, problems: texts })),
  untested: texts.describe("The sources in which the person held nothing"),
};
