// The results of `review` and `changes`.
import * as z from "zod";
import { amount, text } from "../../model/schema.ts";
import { SORTS } from "../../model/snapshot.ts";

const texts = z.array(text).readonly();
const time = z.iso.datetime();

const reviewedAccount = z.object({
  app: text,
  id: text,
  name: text,
  emails: texts,
  state: z.enum(["enabled", "disabled", "offboarded", "contained"]),
  admin: z.boolean(),
  rights: texts.describe("Each as its source and its name"),
  tokens: amount,
  keys: amount,
  secondFactors: amount,
  lastUsedAt: time.optional().describe("By the sessions and tokens that are still stored"),
});

const reviewedPerson = z.object({
  person: text,
  roster: z.enum(["listed", "protected", "nobody"]).optional().describe("With --roster: whom the accounts belong to"),
  accounts: z.array(reviewedAccount),
});

const accountName = z.object({ app: text, id: text, name: text });

const pair = z.object({
  accounts: z.array(accountName),
  why: z.enum(["same-address", "same-name", "name-in-address"]),
  link: text.describe("The command that says that they are one person's"),
});

export const reviewResult = z.object({
  at: time,
  people: z.array(reviewedPerson),
  pairs: z.array(pair).describe("Accounts that may be one person's, and are not linked"),
  notListed: amount.describe("How many accounts hold no right; --all lists them"),
  nobodys: amount.optional().describe("With --roster: how many enabled accounts belong to nobody, listed or not"),
  apps: z.array(
    z.object({
      app: text,
      accounts: amount,
      differing: amount.optional().describe("How many accounts the snapshot stored. Missing if none was kept"),
      errors: texts,
    }),
  ),
});

const change = z.object({
  app: text,
  account: z.object({ id: text, name: text }).optional(),
  what: z.enum(["administrator", "left-behind", "account", "name", ...SORTS]),
  how: z.enum(["new", "changed", "removed"]),
  detail: text.optional(),
  at: time.optional().describe("The store's own time"),
  after: time.optional().describe("Without that: the last snapshot before the change"),
  by: time.optional().describe("Without that: when it was first seen"),
  takenAt: time.optional().describe("When sessctl revoked it"),
});

export const changesResult = z
  .object({
    since: time,
    people: texts.optional(),
    changes: z.array(change),
    apps: z.array(
      z.object({
        app: text,
        comparedWith: time.optional().describe("The oldest snapshot that was used"),
        cannotKnow: texts,
        errors: texts,
      }),
    ),
  })
  .meta({ id: "changeList" });

export type ReviewedAccount = z.infer<typeof reviewedAccount>;
export type ReviewedPerson = z.infer<typeof reviewedPerson>;
export type Pair = z.infer<typeof pair>;
export type ReviewResult = z.infer<typeof reviewResult>;
export type Change = z.infer<typeof change>;
export type ChangesResult = z.infer<typeof changesResult>;
