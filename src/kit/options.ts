// Marks on a profile's options: those that are secret, and those that decide a verdict and show in no store.
import type * as z from "zod";
import type { Exposure } from "../model/holding.ts";
import type { Site } from "../sources/site.ts";

/** A mark is on the schema itself, so it goes outermost: `secret(z.string().optional().describe(…))`. */
const secrets = new WeakSet<z.ZodType>();
const questions = new WeakMap<z.ZodType, string>();

interface Options {
  readonly shape: Readonly<Record<string, z.ZodType>>;
}

/** `init` hides it at the prompt and keeps it in a file of its own, and `doctor` minds finding it in the config. */
export function secret<Schema extends z.ZodType>(schema: Schema): Schema {
  secrets.add(schema);
  return schema;
}

/** `question` ends the sentence "The database does not show …". `init` names such an option where it is not set. */
export function decides<Schema extends z.ZodType>(question: string, schema: Schema): Schema {
  questions.set(schema, question);
  return schema;
}

export function secretOptions({ shape }: Options): string[] {
  return Object.entries(shape).flatMap(([name, schema]) => (secrets.has(schema) ? name : []));
}

export function decidingOptions({ shape }: Options): string[] {
  return Object.entries(shape).flatMap(([name, schema]) => (questions.has(schema) ? name : []));
}

/** The exposure that stands for a deciding option until it is set. Its remedy ends with the option's description. */
export function undeclared(site: Site, { shape }: Options, name: string, code?: string): Exposure {
  const schema = shape[name];
  return {
    code: code ?? `${name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}-undeclared`,
    appWide: true,
    summary: `The database does not show ${schema && questions.get(schema)}.`,
    remedy: `Set apps.${site.name}.options.${name}. ${schema?.description?.replace(/[^?.]$/, "$&.") ?? ""}`.trim(),
  };
}
