// Turns the schema's complaints into plain words, each with the path of its key.
import type * as z from "zod";
import type { KeyPath } from "./expand.ts";

export interface Problem {
  readonly path: KeyPath;
  readonly message: string;
}

export const UNKNOWN_KEY = "unknown key";

const TYPES: Readonly<Record<string, string>> = {
  string: "text",
  boolean: "true or false",
  array: "a list",
  object: "a map",
  record: "a map",
};

/** Words zod's issues for the person who wrote the file. No value is quoted: it may be a password. */
export const wording: z.core.$ZodErrorMap = (issue) => {
  const missing = issue.input === undefined ? "missing; " : "";
  if (issue.code === "invalid_type") return `${missing}expected ${TYPES[issue.expected] ?? `a ${issue.expected}`}`;
  if (issue.code === "invalid_value") return `${missing}expected one of ${issue.values.join(", ")}`;
  if (issue.code === "too_small" && issue.origin !== "number") return "expected it not to be empty";
  if (issue.code !== "unrecognized_keys") return undefined;
  return `${UNKNOWN_KEY}; expected one of ${Object.keys((issue.inst as z.ZodObject).shape).join(", ")}`;
};

export function problemsOf(issues: readonly z.core.$ZodIssue[], base: KeyPath): Problem[] {
  return issues.flatMap((issue): Problem[] => {
    const path = [...base, ...issue.path];
    if (issue.code === "unrecognized_keys")
      return issue.keys.map((key) => ({ path: [...path, key], message: issue.message }));
    if (issue.code === "invalid_key") return problemsOf(issue.issues, path);
    // Of a union's alternatives, the one whose outer shape fits says best what is wrong.
    const fitting = issue.code === "invalid_union" ? issue.errors.filter((each) => !each.some(isOuterMismatch)) : [];
    return fitting.length === 1 ? problemsOf(fitting[0] ?? [], path) : [{ path, message: issue.message }];
  });
}

function isOuterMismatch(issue: z.core.$ZodIssue): boolean {
  if (issue.path.length > 0) return false;
  if (issue.code === "invalid_union") return issue.errors.every((each) => each.some(isOuterMismatch));
  return issue.code === "invalid_type" || issue.code === "invalid_value";
}
