// A profile's sample: SQL for SQLite, whose opening comments may say what the app's entry needs and what to expect.
import { existsSync } from "node:fs";
import { parseDocument } from "yaml";
import * as z from "zod";
import { problemsOf, wording } from "../../config/problems.ts";
import type { LoadedProfile } from "../../config/profiles.ts";
import { Refusal } from "../../model/errors.ts";
import { packagePath } from "../../package.ts";
import { readText } from "../../stores/text.ts";

const map = z.record(z.string(), z.unknown());
const headSchema = z.strictObject({
  options: map.optional(),
  accounts: map.optional(),
  /** The files of a sessions folder, by name. */
  sessions: z.record(z.string().regex(/^\w[\w.-]*$/, "expected a file's name"), z.string()).optional(),
  person: z.string().default("alice@example.test"),
  bystander: z.string().default("malice@example.test"),
  verdict: z.enum(["closed", "closing", "open"]).default("closed"),
});
export type Sample = z.infer<typeof headSchema> & { readonly path: string; readonly sql: string };

const HEAD_LINE = new RegExp(`^-- ((?:${Object.keys(headSchema.shape).join("|")}): .*)`, "gm");
/** With these, SQL could write a file of its choice. */
const LEAVES_DATABASE = /\b(?:attach|vacuum)\b/i;

/** NAME.sample.sql beside the profile's file; for a copy of a shipped profile, the shipped one. */
export function samplePathOf({ name, file }: LoadedProfile): string {
  const places = [
    file?.path.replace(/\.ya?ml$/i, ".sample.sql") ?? [],
    packagePath(`profiles/${name}.sample.sql`),
  ].flat();
  const found = places.find((path) => existsSync(path));
  if (found !== undefined) return found;
  const remedy = file && !file.isShipped ? `Write ${places[0]}, or name` : "Name";
  throw new Refusal(`the ${name} profile has no sample database. ${remedy} one with --sample`);
}

export function readSample(path: string): Sample {
  const sql = readText(path);
  if (LEAVES_DATABASE.test(sql)) throw new Refusal(`${path}: a sample may not hold the words ATTACH and VACUUM`);
  const text = [...sql.matchAll(HEAD_LINE)].map(([, line]) => line).join("\n");
  const document = parseDocument(text, { logLevel: "silent" });
  if (document.errors.length > 0) throw new Refusal(`${path}: a comment such as "-- options: {…}" is not valid YAML`);
  const data: unknown = document.toJS() ?? {};
  if (JSON.stringify(data).includes("${")) throw new Refusal(`${path}: a sample holds no \${…}`);
  const head = headSchema.safeParse(data, { error: wording });
  if (head.success) return { ...head.data, path, sql };
  throw new Refusal(
    problemsOf(head.error.issues, [])
      .map((each) => `${path}: ${each.path.join(".")}: ${each.message}`)
      .join("\n"),
  );
}
