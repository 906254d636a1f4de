// The options that only the code reads, and what each part of it starts from.
import * as z from "zod";
import { type Model, nameSchema, type Site } from "../../kit/index.ts";

export const optionsSchema = z.strictObject({
  impersonatesAdmins: z.boolean().optional().describe("An administrator may impersonate another"),
  adminRoles: z.array(nameSchema).optional().describe("The admin plugin's adminRoles; admin by default"),
  organizationKeys: z.array(nameSchema).optional().describe("The configId of API keys that belong to organizations"),
});
export type Options = z.infer<typeof optionsSchema> &
  Partial<Readonly<Record<"sessionLifetime" | "jwtLifetime" | "oauthTokenLifetime", string>>> & {
    readonly cookieCache?: boolean;
    readonly secondaryStorage?: false;
    readonly keyPrefix: string;
    readonly defaultRole: string;
  };

export interface Setup {
  readonly site: Site;
  readonly options: Options;
  /** A plugin's tables exist only with the plugin. */
  readonly models: Partial<Record<string, Model>> & Record<"user" | "account", Model>;
  /** The secondary storage. */
  readonly redis?: { readonly url: string; readonly prefix: string };
}
