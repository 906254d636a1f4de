// The result of `audit`.
import * as z from "zod";
import { accepted, unreadable } from "../../model/result.ts";
import { amount, checkVerdict, type Infer, milliseconds, text, texts, time } from "../../model/schema.ts";
import { SEVERITIES } from "./severity.ts";

const range = z.object({ minMs: milliseconds, maxMs: milliseconds });
export type Range = Infer<typeof range>;

const policy = z.object({
  preset: z.enum(["default", "aal2", "aal3"]),
  idle: range,
  absolute: range,
  unusedTokensMs: milliseconds,
});
export type Policy = Infer<typeof policy>;

/** One account's part in a finding. */
const concerned = z.object({
  /** Accepting this id covers this account alone. */
  id: text,
  /** Null where the entries name no account's id. */
  accountId: text.nullable(),
  name: text,
  holdings: z.record(text, amount).describe("How many entries, by source"),
  /** Of the first few: roles, or tokens' names. */
  labels: texts.optional(),
  fix: text,
  accepted,
});
export type Concerned = Infer<typeof concerned>;

const finding = z
  .object({
    id: text,
    app: text,
    code: text,
    severity: z.enum(SEVERITIES),
    summary: text,
    remedy: text,
    fix: text.optional().describe("Missing where each account has its own"),
    count: amount.optional().describe("Of accounts where they are listed, else of entries"),
    /** When the oldest expired entry ended. */
    oldest: time.optional(),
    accounts: z.array(concerned),
    /** Its own acceptance, or the last one's if every account has one. */
    accepted,
  })
  .meta({ id: "auditFinding" });
/** Its accounts may be too many to hold at once. */
export type Finding = Omit<Infer<typeof finding>, "accounts"> & {
  readonly accounts: Iterable<Concerned> & { readonly length: number };
};

/** A finding that names no accounts, before it has an id. Without `fix`, the command is to accept it. */
export type Draft = Omit<Finding, "id" | "app" | "accounts" | "accepted"> & { readonly about: string };

const appAudit = z.object({
  app: text,
  /** How many accounts and entries were read. */
  accounts: amount,
  entries: amount,
  unreadable: z.array(unreadable),
  errors: texts,
  notes: texts,
});
export type AppAudit = Infer<typeof appAudit>;

export const audit = z.object({
  /** "fail": a finding at or above `failOn` is not accepted. "unknown": not everything could be read. */
  verdict: checkVerdict,
  at: time,
  failOn: z.enum([...SEVERITIES, "none"]),
  policy,
  /** The worst first. */
  findings: z.array(finding),
  apps: z.array(appAudit),
  notes: texts,
});
export type AuditResult = Omit<Infer<typeof audit>, "findings"> & { readonly findings: readonly Finding[] };
