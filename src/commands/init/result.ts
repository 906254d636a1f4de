// The result of `init`.
import * as z from "zod";
import { type Infer, text, texts } from "../../model/schema.ts";

const addedApp = z.object({
  app: text,
  profile: text,
  settingsFile: text.optional(),
  /** The YAML that was added. */
  entry: text,
  secretFiles: texts,
  unsure: z.array(z.object({ name: text, reason: text })),
  notes: texts,
});
export type AddedApp = Infer<typeof addedApp>;

/** The first app that was added, and what became of the others in its compose file. */
export const init = z.object({
  config: text,
  ...addedApp.shape,
  others: z.array(addedApp).optional(),
  skipped: z.array(z.object({ service: text, reason: text })).optional(),
});
export type InitResult = Infer<typeof init>;
