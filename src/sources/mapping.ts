// The schemas of the YAML mapping. None transforms its input, so built-in profiles write the same objects.

import * as z from "zod";
import { formats } from "../codecs/formats.ts";
import { REVOCABLE, WHILE_DISABLED } from "../model/exposures.ts";
import { KINDS } from "../model/holding.ts";
import { DECLARED_SCHEMES } from "../model/stored.ts";
import { DURATION, DURATION_HINT } from "../model/time.ts";
import { isZone } from "./zone.ts";

export const nameSchema = z.string().min(1);
/** It becomes part of ids and of command lines. */
export const labelSchema = z
  .string()
  .regex(/^\w[\w.-]*$/, "expected a name of letters, digits, dots, dashes and underscores");
/** With `sso/` before it, an exposure stands for an identity provider, which `providers` can settle. */
export const codeSchema = z
  .string()
  .regex(/^(sso\/)?\w[\w.-]*$/, "expected a name of letters, digits, dots, dashes and underscores");
export const durationSchema = z.string(`expected ${DURATION_HINT}`).regex(DURATION, `expected ${DURATION_HINT}`);
export const commandSchema = z.array(z.string(), "expected a list of arguments, such as [systemctl, stop, app]").min(1);
export const zoneSchema = z.string().refine(isZone, "expected a zone such as UTC or Europe/Berlin");

const literal = z.union(
  [z.string(), z.number(), z.boolean(), z.null()],
  "expected text, a number, true, false or null",
);
const values = z
  .record(nameSchema, literal)
  .refine((map) => Object.keys(map).length > 0, "expected at least one column");

const MEANS_OFF = /^(is_?)?(locked|banned|blocked|disabled|suspended|revoked)$/i;
/** With `locked: 0`, every open account would read as closed. `active: 1` is allowed, since that is off in Zabbix. */
const offValues = values.superRefine((set, context) => {
  const [column = "", value] = Object.entries(set)[0] ?? [];
  const message = "expected the value that switches it off; this one leaves it working";
  if (MEANS_OFF.test(column) && /^(0|false)$/.test(String(value)))
    context.addIssue({ code: "custom", path: [column], message });
});
const SECRET_NAME = /^((access|api|refresh|session)_?)?(token|secret|password)$|^api_?key$/i;
const names = z.union([nameSchema, z.array(nameSchema).min(1)], "expected a name or a list of names");
const format = z.enum(formats);

const field = z
  .union([nameSchema, z.array(nameSchema).min(1)], "expected a column, a path such as passport.user, or a list of keys")
  .describe("A column or a dotted path; a list of keys where one of them contains a dot");

export const whereSchema = z
  .record(nameSchema, z.union([literal, z.array(literal).min(1)], "expected a value or a list of values"))
  .describe("Only entries with these values; a list means any of them");

const limitUnit = z.enum(["milliseconds", "seconds", "minutes", "hours", "days"]);
const limit = z.union(
  [
    durationSchema,
    z.strictObject({
      table: nameSchema.optional().describe("The app's settings table; without it, the field is the entry's own"),
      where: whereSchema.optional(),
      key: nameSchema.optional().describe("Each account has its own limit, in the row that has its id in this column"),
      field,
      as: limitUnit,
      default: durationSchema.optional(),
    }),
  ],
  "expected a duration such as 30m, or {table, where, field, as}",
);

export const timeSchema = z.strictObject({
  field,
  as: z.enum(["seconds", "milliseconds", "datetime"]),
  zone: z
    .union([z.literal("database"), zoneSchema], "expected a zone such as UTC or Europe/Berlin, or database")
    .optional()
    .describe("For a datetime stored without an offset"),
});
const limitedTime = timeSchema.extend({ limit: limit.optional() });

const optional = z
  .union([z.boolean(), z.array(nameSchema)], "expected true, false or a list of columns")
  .optional()
  .describe("The table may be missing. With a list, one that lacks any of these columns counts as missing");

export const throughSchema = z.strictObject({
  table: nameSchema,
  optional,
  key: nameSchema,
  owner: nameSchema,
  where: whereSchema.optional(),
});

const ownerKind = z.enum(["id", "name", "email"]);
const owner = z.strictObject({
  field,
  is: ownerKind.optional().describe("What the value is; id by default"),
  through: throughSchema
    .optional()
    .describe("The field holds the key of a row in this table, and that row names the owner"),
});
const oneOwner = z.union([nameSchema, owner]);

const condition = z.strictObject({
  exists: names.optional().describe("Each of these tables, or table.column, exists"),
  rowsIn: nameSchema.optional().describe("This table has rows"),
  option: whereSchema.optional().describe("Each option has this value, or one in the list; null means not set"),
  store: nameSchema.optional().describe("The app's entry gives this store"),
  source: names.optional().describe("One of these sources is mapped, such as enabled or password"),
});
export const conditional = {
  when: condition
    .extend({ hasAddress: z.literal(true).optional().describe("The account has an e-mail address") })
    .optional()
    .describe("Only if all of these hold"),
  unless: condition.optional().describe("Not if all of these hold"),
};

const revocable = z.enum(REVOCABLE);
export const outlivesSchema = z
  .union([revocable, z.array(revocable)], "expected session, token or both")
  .optional()
  .describe("It also outlives revoke of this kind");

const sso = z.strictObject({
  provider: nameSchema.describe("The column with the identity provider's name"),
  risk: nameSchema.describe('Ends "The account can sign in through PROVIDER, …"'),
});
const remark = z.strictObject({
  ...conditional,
  summary: nameSchema.optional(),
  remedy: nameSchema.optional(),
  note: nameSchema
    .optional()
    .describe("In place of summary and remedy: worth knowing, but it leaves the verdict alone"),
  lasts: durationSchema.optional().describe("It ends this long after the revocation; without it, it needs a person"),
  appWide: z.boolean().optional().describe("One acceptance covers everybody"),
});

function needsWords(mapping: z.infer<typeof remark> & { sso?: object }, context: z.RefinementCtx): void {
  const isWorded = mapping.note !== undefined || mapping.sso !== undefined;
  for (const key of ["summary", "remedy"] as const) {
    const message = isWorded ? "expected only without note and sso" : "missing; expected text";
    if ((mapping[key] !== undefined) === isWorded) context.addIssue({ code: "custom", path: [key], message });
  }
}

export const exposureSchema = remark
  .extend({
    code: labelSchema
      .optional()
      .describe("Its part of the id, if not its own name. For one exposure in several wordings"),
    outlives: outlivesSchema,
    kind: revocable.optional().describe("The same as outlives"),
    whileDisabled: z.enum(WHILE_DISABLED).optional().describe("What closing the account does to it; works by default"),
    table: nameSchema.optional().describe("Only for accounts with a row here"),
    optional,
    owner: z.union([nameSchema, owner]).optional(),
    where: whereSchema.optional(),
    except: whereSchema.optional().describe("Leaves out the rows that have all of these values"),
    sso: sso.optional().describe("One exposure for each provider that the account's rows name"),
  })
  .superRefine(needsWords);

/** The rows of `table` whose `key` holds the value of this row's `field`. */
const link = z.strictObject({ field: nameSchema, table: nameSchema, optional, key: nameSchema });
export const parentSchema = link.extend({
  names: z.array(nameSchema).describe("Its columns that name it"),
  what: nameSchema.optional().describe("What it is, if not the table's name"),
});

const part = link.extend({
  label: parentSchema
    .optional()
    .describe("For a right: names each of these rows, which comes back only if that exists"),
  copyOf: nameSchema
    .optional()
    .describe("For a right: the column with the id of the row that this one is inherited from, and cannot outlast"),
});

const nextId = z
  .strictObject({ table: nameSchema, where: values, last: nameSchema.describe("The column with the last id used") })
  .optional()
  .describe("The app's own counter, from which a new row gets its id");

const salted = z.strictObject({
  scheme: z.enum(DECLARED_SCHEMES),
  hash: nameSchema,
  salt: nameSchema,
  rounds: z.int().positive().optional(),
  bytes: z.int().positive().max(512).optional().describe("The length of a PBKDF2 hash; 32 by default"),
  ends: nameSchema.optional().describe("A column with the secret's last characters"),
});

const PLACES = ["table", "folder", "file", "redis"] as const;
const ONLY_FOR: Readonly<Record<string, readonly (typeof PLACES)[number][]>> = {
  database: ["table"],
  encoded: ["table"],
  column: ["table"],
  revoke: ["table"],
  quick: ["table"],
  except: ["table"],
  cascades: ["table"],
  optional: ["table"],
  counter: ["table"],
  unique: ["table"],
  nextId: ["table"],
  also: ["table"],
  sso: ["table"],
  comesBack: ["table"],
  salted: ["table"],
  claim: ["table"],
  sessionKeys: ["folder", "redis"],
  secret: ["table", "file"],
  format: ["folder", "redis"],
  prefix: ["folder", "redis"],
  suffix: ["folder"],
  pattern: ["folder", "redis"],
  entries: ["file"],
  stop: ["file"],
  start: ["file"],
  inMemory: ["file"],
};

export const sourceSchema = z
  .strictObject({
    kind: z.enum(KINDS),
    when: condition.optional().describe("The source exists only if all of these hold"),
    table: nameSchema.optional(),
    folder: nameSchema.optional().describe("One entry in each file, at any depth"),
    file: nameSchema.optional().describe("One JSON file with many entries"),
    redis: nameSchema.optional().describe("A redis:// URL"),
    database: nameSchema.optional().describe("Where the table is, if not in the app's database"),
    owner: z.union([oneOwner, z.array(oneOwner).min(1)], "expected a field, {field, is, through}, or a list of those"),
    where: whereSchema.optional(),
    optional,
    label: z
      .union([field, z.strictObject({ through: z.array(parentSchema).min(1) })], "expected a field, or {through}")
      .optional()
      .describe("Shown to people, so never a secret. With through, restore needs the last of those rows to exist"),
    client: field.optional().describe("The client's IP address; by default, a column named like ip_address"),
    counter: link.extend({ column: nameSchema }).optional().describe("A column of another row that counts these"),
    unique: z.array(nameSchema).min(1).optional().describe("restore adds no second row with these columns' values"),
    also: z.array(part).optional().describe("Rows that are part of the entry, and go first"),
    nextId,
    sso: sso
      .extend({
        as: nameSchema.optional().describe("The column with the person's id there"),
        code: nameSchema
          .optional()
          .describe("What follows sso/ in the id, with columns in braces; the name by default"),
      })
      .optional()
      .describe("The row links to an identity provider, which stays an exposure"),
    comesBack: z
      .strictObject({ ...conditional, columns: z.array(nameSchema).min(1).describe("Journaled, so never a secret") })
      .optional()
      .describe("restore gives this link to a provider back"),
    leaves: z.record(labelSchema, remark.superRefine(needsWords)).optional().describe("What outlives a deleted entry"),
    started: limitedTime.optional(),
    lastUsed: limitedTime.optional(),
    expires: z
      .union([timeSchema, z.array(timeSchema).min(1)], "expected {field, as}, or a list of those")
      .optional()
      .describe("With several, the entry lasts until the last of them"),
    except: whereSchema.optional().describe("Leaves out the rows that have all of these values"),
    cascades: z.array(nameSchema).optional().describe("Tables whose rows may be deleted or changed along with these"),
    keys: z.enum(["unique", "reusable"]).optional().describe("Can a revoked entry be issued again under the same key?"),
    sessionKeys: z
      .array(nameSchema)
      .min(1)
      .optional()
      .describe("What this app's sessions hold, where apps share the place"),
    purge: z.boolean().optional().describe("False keeps expired entries; true deletes them even with revoke.set"),
    signsIn: z.boolean().optional().describe("A token that opens new sessions, as remember-me does"),
    encoded: z.record(nameSchema, format).optional().describe("Columns that paths lead into, with their formats"),
    column: nameSchema.optional().describe("The holding is this column, and the row stays"),
    revoke: z.strictObject({ set: offValues }).optional().describe("Set these columns instead of deleting the row"),
    rotate: z
      .boolean()
      .optional()
      .describe("The column gets a new random value, since sessions are checked against it"),
    secret: names.optional().describe("The fields that tell one credential from another"),
    salted: salted.optional().describe("For whose: how the secret is hashed, where the hash does not say"),
    claim: nameSchema.optional().describe("For whose: the claim in which a JWT carries this row's id"),
    quick: z.boolean().optional().describe("The owner column has an index, so sessions go in the locking transaction"),
    format: format.optional(),
    prefix: z.string().optional(),
    suffix: z.string().optional(),
    pattern: z
      .string()
      .refine(isPattern, "expected a regular expression")
      .optional()
      .describe("What a whole id looks like"),
    entries: field.optional().describe("The path to the map or list, if it is not the whole file"),
    stop: commandSchema.optional(),
    start: commandSchema.optional(),
    inMemory: z.boolean().optional().describe("False when the app reads the file again for each request"),
  })
  .superRefine((source, context) => {
    const complain = (path: string[], message: string): void => context.addIssue({ code: "custom", path, message });
    const [place, other] = PLACES.filter((key) => source[key] !== undefined);
    if (!place || other) return complain(other ? [other] : [], `expected exactly one of ${PLACES.join(", ")}`);
    for (const [key, value] of Object.entries(source)) {
      const allowed = ONLY_FOR[key];
      if (value !== undefined && allowed?.includes(place) === false)
        complain([key], `expected only with ${allowed.join(" or ")}`);
    }
    if (ONLY_FOR.format?.includes(place) && !source.format)
      complain(["format"], `expected one of ${formats.join(", ")}`);
    if (place === "redis" && source.prefix === undefined)
      complain(["prefix"], 'expected the keys\' prefix, or "" if they have none');
    if (!source.stop !== !source.start)
      complain([source.stop ? "start" : "stop"], "expected both stop and start, or neither");
    if (source.purge && (source.column || (source.kind !== "session" && source.kind !== "token"))) {
      complain(["purge"], "expected only for a session or token that is a whole entry");
    }
    if (source.rotate && (!source.column || source.revoke || (source.kind !== "session" && source.kind !== "token")))
      complain(["rotate"], "expected only for a session or token with column, and without revoke");
    const deletesRows = source.column === undefined && source.revoke === undefined;
    for (const key of ["counter", "unique", "also", "nextId", "comesBack"] as const) {
      if (source[key] && !deletesRows) complain([key], "expected only where rows are deleted");
    }
    if (source.also && source.kind === "grant" && !source.unique)
      complain(["also"], "expected unique too, by which restore finds the row that these hang on");
    if (source.comesBack && !(source.sso && source.unique))
      complain(["comesBack"], "expected only with sso and unique");
    if (parentsOf(source).length > 0 && place !== "table") complain(["label"], "expected through only with table");
    if (typeof source.label === "string" && SECRET_NAME.test(source.label))
      complain(["label"], "expected a field that may be printed, and this one is named like a secret");
    if (source.kind === "address" && !source.column) complain(["column"], "expected the column that holds the address");
    if (place !== "table" && (source.kind === "grant" || source.kind === "address")) {
      complain(["kind"], "expected a table: only rows can be put back by restore");
    }
    if (place !== "table" && ownersOf(source).some(({ through }) => through))
      complain(["owner"], "expected through only with table");
  });

const admins = z.strictObject({
  table: nameSchema.optional().describe("By default, the account table"),
  owner: z.union([nameSchema, owner]).optional(),
  where: whereSchema.optional(),
});

const disablingRow = z.strictObject({
  ...conditional,
  table: nameSchema,
  optional,
  owner: nameSchema,
  where: whereSchema.optional().describe("Which rows disable. A new one gets these values, and of a list the first"),
  values: values.optional().describe("The other columns of a new row, with {name} and times such as {datetime}"),
  single: z.boolean().optional().describe("An account can have only one row, so any other is changed until restore"),
  nextId,
});

export const accountsSchema = z.strictObject({
  table: nameSchema,
  id: nameSchema,
  names: z.array(nameSchema).min(1).describe("The columns that a person is looked up by"),
  emails: z.array(nameSchema).optional().describe('Address columns; by default, those of names with "mail" in them'),
  where: whereSchema.optional(),
  created: timeSchema.optional(),
  disable: offValues.optional().describe("What to set; the first column is the one that decides"),
  disabledBy: disablingRow.optional().describe("In place of disable: a row in another table disables the account"),
  bump: nameSchema.optional().describe("A counter that makes open sessions drop their copy of the rights"),
  password: nameSchema.optional(),
  address: nameSchema.optional().describe('Replace this address, to close "forgot password"'),
  addressBook: z
    .strictObject({
      table: nameSchema,
      owner: nameSchema,
      address: nameSchema,
      lowerCase: nameSchema.optional().describe("A column that holds the address in lower case"),
      primary: nameSchema.describe("The flag on the row with the account's main address"),
    })
    .optional()
    .describe("A table of addresses. Where the account's row has none, people are looked up by these"),
  admins: z.union([admins, z.array(admins).min(1)], "expected {table, owner, where}, or a list of those").optional(),
});

export const auditTrailSchema = z.strictObject({ table: nameSchema, values });

export type SourceMapping = z.infer<typeof sourceSchema>;
export type AccountsMapping = z.infer<typeof accountsSchema>;
export type DisablingRow = z.infer<typeof disablingRow>;
export type NextIdMapping = z.infer<typeof nextId>;
export type ExposureMapping = z.infer<typeof exposureSchema>;
export type RemarkMapping = z.infer<typeof remark>;
export type ParentMapping = z.infer<typeof parentSchema>;
export type Condition = z.infer<typeof condition>;
export type Conditional = Pick<RemarkMapping, "when" | "unless">;
export type AuditTrailMapping = z.infer<typeof auditTrailSchema>;
export type FieldMapping = z.infer<typeof field>;
export type WhereMapping = z.infer<typeof whereSchema>;
export type ValuesMapping = z.infer<typeof values>;
export type TimeMapping = z.infer<typeof limitedTime>;
export type LimitMapping = z.infer<typeof limit>;
export type OwnerMapping = z.infer<typeof owner>;

export function ownersOf(source: {
  readonly owner: string | OwnerMapping | (string | OwnerMapping)[];
}): OwnerMapping[] {
  return [source.owner].flat().map((each) => (typeof each === "string" ? { field: each } : each));
}

interface Labelled {
  readonly label?: FieldMapping | { readonly through: ParentMapping[] };
}

/** The rows of other tables that make up the label. */
export function parentsOf({ label }: Labelled): ParentMapping[] {
  return typeof label === "object" && "through" in label ? label.through : [];
}

export function labelFieldOf({ label }: Labelled): FieldMapping | undefined {
  return typeof label === "object" && "through" in label ? undefined : label;
}

export function expiriesOf({ expires }: Pick<SourceMapping, "expires">): TimeMapping[] {
  return [expires ?? []].flat();
}

function isPattern(text: string): boolean {
  try {
    return Boolean(new RegExp(text));
  } catch {
    return false;
  }
}
