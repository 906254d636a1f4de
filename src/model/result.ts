// The results of the commands that look at or remove access, and of the journal's own upkeep.
// They are printed as they are by --json and kept in the audit log. Fields may be added, never renamed or removed.
import * as z from "zod";
import { amount, flag, type Infer, kind, text, texts, time } from "./schema.ts";

export const verdict = z.enum(["closed", "closing", "open", "unknown"]).meta({ id: "verdict" });
export type Verdict = Infer<typeof verdict>;

const judged = z.object({
  /** The worst of `verdicts`. */
  verdict,
  /** All that apply, the worst first: a run can be both unknown and open. */
  verdicts: z.array(verdict),
  /** When the last exposure with a known end runs out. */
  closesAt: time.optional(),
});
export type Judged = Infer<typeof judged>;

export const acceptance = z
  .object({
    reason: text,
    operator: text,
    at: time,
    until: time.optional(),
    /** It is in the config, and so covers later people too. `at` is then the time of the run. */
    permanent: flag.optional(),
  })
  .meta({ id: "acceptance" });
export type AcceptanceResult = Infer<typeof acceptance>;
export const accepted = acceptance.optional();

/** As it was when the command began. */
export const account = z
  .object({ id: text, name: text, emails: texts, enabled: flag, admin: flag, deleted: flag })
  .meta({ id: "account" });
export type AccountResult = Infer<typeof account>;

export const step = z
  .object({
    source: text,
    kind,
    enables: flag.optional().describe("The grant that is the enabled flag"),
    rights: texts.optional().describe("Of another grant: the names of the first rights that were found"),
    found: amount,
    removed: amount,
    remaining: amount.nullable().describe("Null when the source could not be read back"),
    /** An earlier run had left nothing here, and this one had to remove something again. */
    cameBack: flag.optional(),
    returned: amount.describe("Written back or minted after the first sweep"),
    revokedAt: time.optional(),
    checkedAt: time.optional(),
  })
  .meta({ id: "step" });
export type StepResult = Infer<typeof step>;

export const exposure = z
  .object({ id: text, summary: text, remedy: text, endsAt: time.optional(), accepted })
  .meta({ id: "exposure" });
export type ExposureResult = Infer<typeof exposure>;
const exposures = z.array(exposure);

export const unreadable = z
  .object({
    /** Accepting this id covers every unreadable entry of the source. */
    id: text,
    source: text,
    count: amount,
    accepted: amount,
    entries: z.array(z.object({ id: text, cause: text, accepted })),
  })
  .meta({ id: "unreadable" });
export type UnreadableResult = Infer<typeof unreadable>;
/** While it is being counted. */
export type UnreadableCount = z.infer<typeof unreadable>;

export const holding = z
  .object({
    source: text,
    kind,
    fingerprint: text,
    label: text.optional(),
    client: text.optional().describe("The IP address that the app has noted for it"),
    startedAt: time.optional(),
    lastUsedAt: time.optional(),
    expiresAt: time.optional().describe("If left alone. Missing means never"),
    absoluteAt: time.optional().describe("However much it is used"),
    expired: flag,
    zoneUnknown: flag
      .optional()
      .describe("Its times are stored with no zone, so starts are the earliest reading and ends the latest"),
    /** It opens new sessions, as remember-me does. */
    signsIn: flag.optional(),
  })
  .meta({ id: "holding" });
export type HoldingResult = Infer<typeof holding>;

const target = judged
  .extend({
    person: text,
    /** Null where the target is not one account, as with `revoke --all`. */
    account: account.nullable(),
    owners: z.array(account).optional().describe("With revoke --fingerprint: whose it was"),
    steps: z.array(step),
    /** What the last pass found. */
    holdings: z.array(holding),
    factors: z.array(holding).optional().describe("A contained account's second factors and further addresses"),
    exposures,
    notes: texts,
  })
  .meta({ id: "target" });
export type TargetResult = Infer<typeof target>;

/** Somebody for whom nothing was done in an app. */
export const untouched = z.object({
  person: text,
  /** "no-match": no account has the name. "pending": the app did not answer. For the others, see `message`. */
  why: z.enum(["no-match", "pending", "refused", "skipped", "not-asked"]),
  message: text.optional(),
  exposures,
});
export type UntouchedResult = Infer<typeof untouched>;

const app = judged
  .extend({
    app: text,
    targets: z.array(target),
    untouched: z.array(untouched),
    unreadable: z.array(unreadable),
    errors: texts,
    notes: texts,
    searchesBy: z.enum(["name", "address"]).optional().describe("Set where accounts have only one of the two"),
    /** The ledger has the app, and the config does not. */
    notInConfig: flag.optional(),
  })
  .meta({ id: "app" });
export type AppResult = Infer<typeof app>;

/** `accounts` is how many were matched, over all apps. */
const person = judged.extend({ person: text, accounts: amount }).meta({ id: "person" });
export type PersonResult = Infer<typeof person>;

const scrub = z
  .object({
    store: text,
    /** The files that no longer hold deleted entries. */
    cleaned: texts,
    /** Where their bytes may still be, and what to run. */
    remains: z.array(z.object({ where: text, remedy: text })),
    error: text.optional(),
  })
  .meta({ id: "scrub" });
export type ScrubResult = Infer<typeof scrub>;
export const scrubbed = z.array(scrub).optional();

/** The result of inspect, offboard, contain, revoke and verify. */
export const access = judged.extend({
  run: text.optional(),
  dryRun: flag.optional(),
  people: z.array(person),
  apps: z.array(app),
  notCovered: texts.optional().describe("The apps that --app left out"),
  /** They leave the verdict alone. */
  passedOver: exposures.optional().describe("Unknown names, and accounts that are newer than their row in a list"),
  scrubbed,
});
export type AccessResult = Infer<typeof access>;

/** Who ran a command, and why. */
export const attribution = z.object({ operator: text, host: text, reason: text.optional(), ticket: text.optional() });
export type Attribution = Infer<typeof attribution>;

/** `seq` is the first entry that cannot be trusted. */
const logFault = z.object({ seq: z.int(), reason: text });
export type LogFault = Infer<typeof logFault>;

export const logCheck = z.object({
  /** How many entries passed. */
  entries: amount,
  /** How many entries before those retention has dropped. */
  trimmed: amount,
  from: amount.optional().describe("The first entry that was checked, where a report did not need the earlier ones"),
  /** The last hash of an intact log. Kept elsewhere, it later shows whether the log was rolled back. */
  head: text.optional(),
  fault: logFault.optional(),
});
export type LogCheck = Infer<typeof logCheck>;

/** How many of each retention dropped from the journal. */
export const trimmed = z.object({ entries: amount, runs: amount, fingerprints: amount });
export type Trimmed = Infer<typeof trimmed>;
