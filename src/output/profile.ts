// The text of `profile list`, `profile show` and `profile test`.
import type { ProfileDetails, ProfileSummary, ProfileTestResult } from "../commands/profile/result.ts";
import { colour } from "./colour.ts";
import { table } from "./table.ts";
import { plain, plainLines } from "./text.ts";

export function listText(profiles: readonly ProfileSummary[]): string {
  return table(
    ["Profile", "Form", "About"],
    profiles.map(({ name, form, about = "" }) => [name, form, about]),
  );
}

/** A file is printed as it is, so that the output can be saved as a copy. */
export function showText({ name, about, stores, options, text }: ProfileDetails): string {
  if (text !== undefined) return plainLines(text);
  const keys = [...stores, ...options.map((option) => ({ ...option, name: `options.${option.name}` }))];
  return [
    `${[name, about ?? []].flat().join(": ")}. It is code, so there is no file to copy. Its entry takes:`,
    table(
      ["Key", "Required", "About"],
      keys.map((key) => [key.name, key.required ? "yes" : "", key.about ?? ""]),
    ),
  ].join("\n");
}

export function testText({ profile, sample, verdict, steps, untested }: ProfileTestResult): string {
  const lines = steps.flatMap(({ step, did, problems }) =>
    problems.length === 0
      ? `${colour.green("ok")}    ${step}: ${plain(did)}`
      : [`${colour.red("FAIL")}  ${step}`, ...problems.map((problem) => `  ${plain(problem)}`)],
  );
  if (untested.length > 0)
    lines.push(plain(`Not tested, since the person holds nothing there: ${untested.join(", ")}.`));
  const outcome = verdict === "pass" ? "passes. Replay a real cookie against the real app too" : "fails";
  return [...lines, plain(`On ${sample}, ${profile} ${outcome}.`)].join("\n");
}
