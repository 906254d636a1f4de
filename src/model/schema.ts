// The parts that results' schemas share. Each `result.ts` defines a result once, as a schema, and derives its types.
// Commands import only those types, so no schema is loaded at run time.
import * as z from "zod";
import { KINDS } from "./holding.ts";

type DeepReadonly<T> = T extends object ? { readonly [Key in keyof T]: DeepReadonly<T[Key]> } : T;
/** A schema's type, read-only throughout. */
export type Infer<Schema extends z.ZodType> = DeepReadonly<z.infer<Schema>>;

export const text = z.string();
export const texts = z.array(text);
export const flag = z.boolean();
export const amount = z.int().nonnegative();
export const milliseconds = z.number();
export const time = z.string().meta({ id: "time", format: "date-time", description: "ISO 8601, in UTC" });
export const kind = z.enum(KINDS).meta({ id: "kind" });
export const checkVerdict = z.enum(["pass", "fail", "unknown"]).meta({ id: "checkVerdict" });
