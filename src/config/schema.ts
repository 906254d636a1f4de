// The schema of `sessctl.yaml`.
import * as z from "zod";
import { profiles } from "../apps/registry.ts";
import { type AnyProfile, storesOf, type UsualAddresses } from "../kit/profile.ts";
import { leftBehindSchema } from "../sources/left-behind/mapping.ts";
import {
  accountsSchema,
  auditTrailSchema,
  codeSchema,
  commandSchema,
  durationSchema,
  exposureSchema,
  labelSchema,
  nameSchema,
  sourceSchema,
} from "../sources/mapping.ts";
import { policySchema } from "./policy.ts";

const protect = z.array(nameSchema).optional().describe("Accounts that are refused without --force");

export const NTP_HINT = "a host name or address, with an optional port";
export const ntpSchema = z
  .string()
  .regex(/^([\w.-]+|\[[\da-fA-F:.]+\])(:\d{1,5})?$/, `expected ${NTP_HINT}`)
  .describe("The NTP server that `clock` asks");

/** An app's keys are checked, and its variables expanded, only when a command uses that app. */
export const configSchema = z.strictObject({
  version: z.literal(1, "expected 1"),
  journal: nameSchema.optional().describe("A file, .sessctl/journal.db by default, or a postgres:// URL"),
  journalKey: nameSchema.optional().describe("The journal's key, by reference. A shared journal needs one"),
  journalRetention: durationSchema.optional().describe("`purge` drops audit log entries older than this"),
  ntp: ntpSchema.optional(),
  protect,
  accepted: z
    .record(z.string().regex(/^[^/]+\/./, "expected an id as printed, such as shop/unmapped/api_keys"), nameSchema)
    .optional()
    .describe("Ids that are accepted for everybody and for good, each with its reason"),
  policy: policySchema.optional(),
  notify: z.unknown().optional(),
  apps: z.record(labelSchema, z.unknown()).refine((apps) => Object.keys(apps).length > 0, "expected at least one app"),
});

export const PROFILE_FILE = /\.ya?ml$/;
const shipped = Object.keys(profiles).sort();
const notAProfile = `expected one of ${shipped.join(", ")}, or the path of a .yaml file`;
export const profileSchema = z.looseObject({
  profile: z.union([z.enum(shipped), z.string().regex(PROFILE_FILE, notAProfile)], notAProfile),
});

const anyApp = z.strictObject({
  accounts: accountsSchema.optional(),
  profile: nameSchema,
  settings: nameSchema.optional().describe("The app's own settings file, which every run compares with this entry"),
  service: nameSchema.optional().describe("The app's service, where settings names a compose file"),
  overrides: z
    .record(nameSchema, z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]))
    .optional()
    .describe("What the settings say of database, sessions or an option, where this entry is right to differ"),
  options: z.unknown(),
  sources: z.record(labelSchema, sourceSchema).optional(),
  exposures: z.record(codeSchema, exposureSchema).optional().describe("Ways in that no store edit ends"),
  after: z
    .record(codeSchema, commandSchema)
    .optional()
    .describe("Commands that run after the edits. Each ends the exposure that it is named after"),
  leftBehind: z
    .record(labelSchema, leftBehindSchema)
    .optional()
    .describe("Things that people make, and that work without their account"),
  drafted: z
    .boolean()
    .optional()
    .describe("init guessed this mapping, and each result says so. Remove it once checked"),
  unsure: z
    .record(nameSchema, nameSchema)
    .optional()
    .describe("What init could not decide, and why. Each is an exposure until it is mapped or ignored"),
  ignore: z
    .array(nameSchema)
    .optional()
    .describe("Tables, table.column or table.key that let nobody in; * stands for any text"),
  protect,
  blockedWhenDisabled: z
    .array(labelSchema)
    .optional()
    .describe("Sources whose entries the app refuses while the account is disabled; `audit` takes any other to work"),
  providers: z
    .record(nameSchema, labelSchema)
    .optional()
    .describe("For the part of an exposure's id after sso/, the entry in which people are closed there"),
  auditTrail: auditTrailSchema.optional().describe("Adds a row to the app's own audit table"),
  url: z
    .url({ protocol: /^https?$/, error: "expected a URL such as https://shop.example.com" })
    .optional()
    .describe("A page of the running app; `clock` and `purge` read its Date header"),
  probe: z.unknown().optional(),
});

export const ENTRY_KEYS: readonly string[] = Object.keys(anyApp.shape);

/** An entry also has a key for each store that its profile declares. */
export type AppConfig = z.infer<typeof anyApp> & UsualAddresses;

export function appSchema(profile: AnyProfile): z.ZodType<AppConfig> {
  const { accounts, ...common } = anyApp.shape;
  const stores = Object.entries(storesOf(profile)).map(([name, { address, optional }]) => [
    name,
    optional ? address.optional() : address,
  ]);
  return z.strictObject({
    ...Object.fromEntries(stores),
    ...(profile.accounts && { accounts: profile.accounts === "required" ? accountsSchema : accounts }),
    ...common,
    options: profile.options.prefault({}),
  }) as z.ZodType as z.ZodType<AppConfig>;
}
