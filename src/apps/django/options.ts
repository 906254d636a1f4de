import * as z from "zod";
import { durationSchema, nameSchema, zoneSchema } from "../../kit/index.ts";

export const optionsSchema = z.strictObject({
  sessionEngine: z
    .enum(["db", "cached_db", "cache", "file", "signed_cookies"])
    .optional()
    .describe("The last part of SESSION_ENGINE"),
  timeZone: zoneSchema.optional().describe("The zone of stored times: UTC, or TIME_ZONE where USE_TZ is False"),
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
  jwtLifetime: durationSchema.optional().describe("Simple JWT's ACCESS_TOKEN_LIFETIME"),
  jwtRefreshLifetime: durationSchema.optional().describe("Simple JWT's REFRESH_TOKEN_LIFETIME"),
  jwtRotates: z.boolean().optional().describe("Simple JWT's ROTATE_REFRESH_TOKENS"),
  jwtChecks: z
    .enum(["active", "password", "nothing"])
    .optional()
    .describe("What Simple JWT checks of a token's account; active by default"),
  headlessJwtLifetime: durationSchema.optional().describe("HEADLESS_JWT_ACCESS_TOKEN_EXPIRES_IN, with allauth's JWTs"),
  hijack: z.boolean().optional().describe("django-hijack is installed"),
});

export type Options = z.infer<typeof optionsSchema>;

/** PostgreSQL's times carry their offset. Elsewhere the database does not say which zone they are in. */
export function timeIn(field: string, { timeZone }: Options): { field: string; as: "datetime"; zone?: string } {
  return { field, as: "datetime", zone: timeZone };
}
