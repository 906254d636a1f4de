// What inspect, offboard, restore, link and accept return.
import * as z from "zod";
import { acceptance, access, account, holding, verdict } from "../model/result.ts";
import { amount, flag, type Infer, kind, milliseconds, text, texts } from "../model/schema.ts";

/** A session source's limits. */
const limit = z.object({ app: text, source: text, idle: milliseconds.optional(), absolute: milliseconds.optional() });
export type LimitResult = Infer<typeof limit>;

export const inspect = access.extend({ limits: z.array(limit) });
export type InspectResult = Infer<typeof inspect>;

export const offboard = access.extend({
  verdict: verdict.optional().describe("Missing when nobody on the list has left yet"),
  verdicts: z.array(verdict).optional(),
  skipped: z.array(z.object({ person: text, row: amount, leavesOn: text })).optional(),
  contradicted: z
    .array(z.object({ person: text, row: amount, reason: text }))
    .optional()
    .describe("Left open: the list both does and does not say that they have left"),
  staying: amount.optional().describe("How many people the list does not show as leaving"),
});

const item = z.object({
  source: text,
  kind: kind.optional(),
  label: text.optional(),
  /** "planned" in a dry run, "withheld" under `--no-rights`, or if it turned up after the closure. */
  status: z.enum(["planned", "restored", "withheld", "failed"]),
  cause: text.optional(),
});
export type ItemResult = z.infer<typeof item>;

/** An account that a run had to do with, and that restoring the run leaves as it is. */
const left = z.object({
  app: text,
  person: text,
  why: z.enum(["closed-earlier", "closed-again", "deleted"]),
  message: text,
});
export type LeftResult = Infer<typeof left>;

/** A second factor or a further address of a contained account. "planned" is still there, and meant to go. */
const factor = holding.extend({ status: z.enum(["planned", "removed", "kept"]) });
export type FactorResult = Infer<typeof factor>;

const restoredAccount = z.object({
  app: text,
  person: text,
  address: text.optional().describe("The address that was confirmed"),
  factors: z.array(factor).optional(),
  account,
  /** Read back afterwards. */
  enabled: flag,
  items: z.array(item),
  /** Credentials that had come back, and were revoked again first. */
  swept: amount,
  newPassword: text,
  notes: texts,
});
export type RestoredAccount = Infer<typeof restoredAccount>;

export const restore = z.object({
  run: text.optional(),
  dryRun: flag.optional(),
  person: text.describe("people, joined by commas"),
  people: texts,
  left: z.array(left).optional().describe("With --run: the accounts that stay as they are"),
  accounts: z.array(restoredAccount),
  errors: z.array(z.object({ app: text, message: text })),
});
export type RestoreResult = Infer<typeof restore>;

/** `same` is false for a namesake. */
const linked = z.object({ app: text, id: text, name: text, emails: texts, same: flag }).meta({ id: "linked" });
export type LinkedAccount = Infer<typeof linked>;

/** `links` are as they are after the command. */
export const link = z.object({
  run: text.optional(),
  person: text,
  links: z.array(linked),
  forgotten: z.array(linked),
});
export type LinkResult = Infer<typeof link>;

export const accept = z.object({ run: text, id: text, ...acceptance.shape });
export type AcceptResult = Infer<typeof accept>;
