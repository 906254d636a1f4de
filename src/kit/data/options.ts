// The options that a profile file declares, and the `{name}` placeholders that stand for them.
import * as z from "zod";
import {
  conditional,
  durationSchema,
  nameSchema,
  outlivesSchema,
  whereSchema,
  zoneSchema,
} from "../../sources/mapping.ts";
import { decides, secret } from "../options.ts";

/** Each type's schema, and a value that stands in for it while the file is checked. */
const TYPES = {
  text: [z.string(), "x"],
  boolean: [z.boolean(), true],
  integer: [z.int(), 1],
  duration: [durationSchema, "1h"],
  zone: [zoneSchema, "UTC"],
  list: [z.array(nameSchema).min(1), ["x"]],
} as const;

export const optionSchema = z
  .strictObject({
    type: z.union(
      [z.enum(Object.keys(TYPES) as (keyof typeof TYPES)[]), z.array(z.union([nameSchema, z.boolean()])).min(1)],
      `expected one of ${Object.keys(TYPES).join(", ")}, or a list of choices`,
    ),
    about: nameSchema.describe("What it is, in the app's own words"),
    default: z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]).optional(),
    from: z
      .strictObject({ table: nameSchema, column: nameSchema, where: whereSchema })
      .optional()
      .describe("Unless the entry sets it, it is this column in these rows: in all for a list, otherwise in the first"),
    required: z.boolean().optional(),
    secret: z.boolean().optional().describe("Hidden at the prompt, and kept out of the config"),
    decides: nameSchema
      .optional()
      .describe('Ends "The database does not show …". Until it is set, that is an exposure'),
    code: nameSchema.optional().describe("That exposure's code; NAME-undeclared by default"),
    outlives: outlivesSchema,
    ...conditional,
  })
  .refine((spec) => spec.default === undefined || typeOf(spec).safeParse(spec.default).success, {
    path: ["default"],
    error: "expected a value of the option's type",
  });
export type OptionSpec = z.infer<typeof optionSchema>;

function typeOf({ type }: { type: keyof typeof TYPES | (string | boolean)[] }): z.ZodType {
  return Array.isArray(type) ? z.literal(type) : TYPES[type][0];
}

export function standIn({ type }: OptionSpec): unknown {
  return Array.isArray(type) ? type[0] : TYPES[type][1];
}

/** The default is not applied here: what the entry itself says is compared with the app's settings. */
export function schemaOf(spec: OptionSpec): z.ZodType {
  const schema = (spec.required ? typeOf(spec) : typeOf(spec).optional()).describe(spec.about);
  if (spec.secret) secret(schema);
  return spec.decides === undefined ? schema : decides(spec.decides, schema);
}

export const PLACEHOLDER = /\{([a-z]\w*)\}/gi;

/** A text that is one placeholder becomes the value itself, and is left out if there is none. Other braces stay. */
export function filledIn<T>(data: T, words: ReadonlyMap<string, unknown>): T {
  if (typeof data === "string") {
    const whole = /^\{(\w+)\}$/.exec(data)?.[1];
    if (whole !== undefined && words.has(whole)) return words.get(whole) as T;
    return data.replace(PLACEHOLDER, (text, name: string) => (words.has(name) ? String(words.get(name)) : text)) as T;
  }
  if (typeof data !== "object" || data === null) return data;
  if (Array.isArray(data)) return data.map((each) => filledIn(each, words)) as T;
  return Object.fromEntries(Object.entries(data).map(([key, each]) => [key, filledIn(each, words)])) as T;
}
