// The schema of a profile file. Its sources, exposures and accounts are those of the config's own mapping.
import * as z from "zod";
import { leftBehindSchema } from "../../sources/left-behind/mapping.ts";
import {
  accountsSchema,
  codeSchema,
  exposureSchema,
  labelSchema,
  nameSchema,
  sourceSchema,
  whereSchema,
} from "../../sources/mapping.ts";
import { enginesSchema } from "../sessions/engines.ts";
import { presets } from "../sessions/presets.ts";
import { optionSchema } from "./options.ts";
import { settingsSchema } from "./settings.ts";

const word = z.string().regex(/^[a-zA-Z]\w*$/, "expected a name of letters and digits");
const names = z.array(nameSchema);
const storeKind = z.enum(["sql", "folder", "file", "redis"]);
const store = z.union(
  [storeKind, z.strictObject({ any: z.array(storeKind).min(1), optional: z.boolean().optional() })],
  "expected sql, folder, file, redis or {any, optional}; the URL or path belongs in the config",
);

const presetSchemas = Object.entries(presets).map(([name, { options }]) =>
  options.partial().extend({ use: z.literal(name) }),
);

export const profileFileSchema = z.strictObject({
  profile: z.literal(1, "expected 1"),
  name: labelSchema,
  about: nameSchema.optional().describe("One line for sessctl profile list"),
  code: labelSchema.optional().describe("The shipped profile whose code completes this file"),
  define: z.unknown().optional().describe("A place for YAML anchors"),
  stores: z.record(word, store).optional().describe("The keys of an app's entry that name stores, besides database"),
  options: z.record(word, optionSchema).optional(),
  models: z
    .record(word, names.min(1))
    .optional()
    .describe("Tables that an ORM names, each with the columns that it is known by"),
  recognise: z
    .record(nameSchema, names)
    .optional()
    .describe("The tables and columns by which init knows the database. Tables may begin with an {option}"),
  settings: z
    .union([z.literal("authjs"), settingsSchema])
    .optional()
    .describe("How the app's own settings are read"),
  accounts: accountsSchema.optional().describe("Without it, each app's entry maps its own"),
  entryAccounts: z.boolean().optional().describe("An app's entry may replace accounts"),
  sources: z.record(labelSchema, sourceSchema).optional(),
  sessions: z.discriminatedUnion("use", [enginesSchema, ...presetSchemas]).optional(),
  sessionsElsewhere: whereSchema.optional().describe("With these options, the app keeps no session in a source"),
  exposures: z.record(codeSchema, exposureSchema).optional().describe("Ways in that no store edit ends, and notes"),
  leftBehind: z.record(labelSchema, leftBehindSchema).optional(),
  ignore: names.optional().describe("Tables, table.column or table.key that let nobody in"),
  protect: names.optional().describe("Accounts that are refused without --force"),
  blockedWhenDisabled: names.optional().describe("Sources whose entries the app refuses while the account is disabled"),
  neverWrittenBack: names.optional().describe("Session sources that a request in flight cannot write back"),
  newPassword: nameSchema.optional().describe("How a restored person signs in again"),
});
export type ProfileFile = z.infer<typeof profileFileSchema>;

/** What has to be known before the placeholders in the rest can be filled in. */
export const headSchema = profileFileSchema.pick({ profile: true, code: true, options: true }).loose();

export interface StoreKinds {
  readonly any: readonly z.infer<typeof storeKind>[];
  readonly optional?: boolean;
}

export function storesIn({ stores }: ProfileFile): Record<string, StoreKinds> {
  const declared = Object.entries(stores ?? {}).map(([name, each]) => [
    name,
    typeof each === "string" ? { any: [each] } : each,
  ]);
  return { ...Object.fromEntries(declared), database: { any: ["sql"] } };
}
