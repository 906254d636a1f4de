// The options that only the code reads. The others are in profiles/django.yaml.
import * as z from "zod";
import { decides, durationSchema, nameSchema } from "../../kit/index.ts";

export const optionsSchema = z.strictObject({
  userModel: z
    .string()
    .regex(/^\w+\.\w+$/, "expected app_label.ModelName")
    .optional()
    .describe("AUTH_USER_MODEL"),
  cookieName: nameSchema.optional().describe("SESSION_COOKIE_NAME, which session files begin with"),
  cookieAge: durationSchema.optional().describe("SESSION_COOKIE_AGE, which ends session files"),
  cacheKeyPrefix: z.string().optional().describe("KEY_PREFIX of the session cache"),
  cacheVersion: z.int().optional().describe("VERSION of the session cache"),
  authBackends: z.array(nameSchema).optional().describe("AUTHENTICATION_BACKENDS"),
  jwtLifetime: decides(
    "when an access token from Simple JWT expires. It works until then",
    durationSchema.optional().describe("It is Simple JWT's ACCESS_TOKEN_LIFETIME, which is 5m unless the app sets it"),
  ),
  jwtRefreshLifetime: decides(
    "when a refresh token from Simple JWT expires. It works until then",
    durationSchema.optional().describe("It is Simple JWT's REFRESH_TOKEN_LIFETIME, which is 1d unless the app sets it"),
  ),
  jwtRotates: z.boolean().optional().describe("Simple JWT's ROTATE_REFRESH_TOKENS"),
  jwtChecks: z
    .enum(["active", "password", "nothing"])
    .optional()
    .describe("What Simple JWT checks of a token's account; active by default"),
});

export type Options = z.infer<typeof optionsSchema> & {
  readonly sessionEngine?: "db" | "cached_db" | "cache" | "file" | "signed_cookies";
  readonly timeZone?: string;
  readonly hijack?: boolean;
};

/** PostgreSQL's times carry their offset. Elsewhere the database does not say which zone they are in. */
export function timeIn(field: string, { timeZone }: Options): { field: string; as: "datetime"; zone?: string } {
  return { field, as: "datetime", zone: timeZone };
}
