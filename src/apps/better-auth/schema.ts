import * as z from "zod";
import { durationSchema, type Model, nameSchema, namingOptions, type Site } from "../../kit/index.ts";

export const SHAPES = {
  user: ["id", "email", "emailVerified", "createdAt"],
  account: ["userId", "providerId", "accountId"],
  session: ["userId", "token", "expiresAt"],
  verification: ["identifier", "value", "expiresAt"],
  organization: ["id", "name", "slug"],
  member: ["userId", "organizationId", "role"],
  team: ["id", "name", "organizationId"],
  teamMember: ["userId", "teamId"],
  invitation: ["email", "inviterId", "status"],
  apikey: ["key", "requestCount"],
  jwks: ["privateKey"],
  twoFactor: ["userId", "secret"],
  deviceCode: ["userId", "deviceCode"],
  passkey: ["userId", "credentialID"],
  walletAddress: ["userId", "address"],
  oauthAccessToken: ["userId", "clientId"],
  oauthRefreshToken: ["userId", "clientId"],
  oauthClient: ["userId", "clientId", "clientSecret"],
  /** The clients of the OIDC and MCP plugins, before 1.7. */
  oauthApplication: ["userId", "clientId", "clientSecret"],
  ssoProvider: ["userId", "providerId", "issuer"],
  oauthConsent: ["userId", "clientId"],
} as const;

export const optionsSchema = z.strictObject({
  cookieCache: z.boolean().optional().describe("The app's session.cookieCache.enabled"),
  sessionLifetime: durationSchema.optional().describe("The app's session.expiresIn, which is 7d unless it is set"),
  jwtLifetime: durationSchema.optional().describe("The jwt plugin's expirationTime, which is 15m unless it is set"),
  oauthTokenLifetime: durationSchema.optional().describe("The longest that a JWT from the OAuth provider lasts"),
  impersonatesAdmins: z.boolean().optional().describe("An administrator may impersonate another"),
  secondaryStorage: z.literal(false).optional().describe("The app has none. If it has, give its URL as sessions"),
  keyPrefix: z.string().optional().describe("What the secondary storage puts before every key"),
  defaultRole: nameSchema.optional().describe("The admin plugin's defaultRole; user by default"),
  adminRoles: z.array(nameSchema).optional().describe("The admin plugin's adminRoles; admin by default"),
  organizationKeys: z.array(nameSchema).optional().describe("The configId of API keys that belong to organizations"),
  ...namingOptions,
});
export type Options = z.infer<typeof optionsSchema>;

/** What every part of the profile starts from. */
export interface Setup {
  readonly site: Site;
  readonly options: Options;
  /** A plugin's tables exist only with the plugin. */
  readonly models: Partial<Record<keyof typeof SHAPES, Model>> & Record<"user" | "account", Model>;
  /** The secondary storage. */
  readonly redis?: { readonly url: string; readonly prefix: string };
}
