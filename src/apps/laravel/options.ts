import * as z from "zod";
import { durationSchema, nameSchema, secret, zoneSchema } from "../../kit/index.ts";

export const optionsSchema = z.strictObject({
  tablePrefix: z.string().optional().describe("The connection's prefix, which every table's name begins with"),
  userTable: nameSchema.optional().describe("The user model's $table, without the prefix; users by default"),
  userModels: z.array(nameSchema).min(1).optional().describe("Every class in its namespace that reads that table"),
  sessionDriver: nameSchema.optional().describe("SESSION_DRIVER; file and redis also need sessions"),
  sessionLifetime: durationSchema.optional().describe("SESSION_LIFETIME, with a unit; without it no session expires"),
  sessionTable: nameSchema.optional().describe("SESSION_TABLE; sessions by default"),
  sessionPrefix: z.string().optional().describe("All that comes before a session's id in its Redis key"),
  timeZone: zoneSchema.optional().describe("app.timezone"),
  appKey: secret(nameSchema.optional().describe("APP_KEY, to read encrypted sessions")),
  previousKeys: secret(z.string().optional().describe("APP_PREVIOUS_KEYS, separated by commas")),
  guards: z.array(nameSchema).min(1).optional().describe("The session guards that sign these accounts in"),
  userTypes: z.array(nameSchema).min(1).optional().describe("The accounts' model class and its morph aliases"),
  otherAccounts: z.array(nameSchema).optional().describe("The account tables of other guards"),
  resetDriver: z.enum(["database", "cache"]).optional().describe("auth.passwords.users.driver; database by default"),
  resetLifetime: durationSchema.optional().describe("auth.passwords.users.expire, with a unit"),
  sanctumExpiration: durationSchema.optional().describe("sanctum.expiration, with a unit"),
  passportCookie: z.boolean().optional().describe("False if nothing in the app issues Passport's laravel_token cookie"),
});

export type Options = z.infer<typeof optionsSchema>;
