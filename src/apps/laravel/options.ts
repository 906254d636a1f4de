// The options that only the code reads. The others are in profiles/laravel.yaml.
import * as z from "zod";
import { nameSchema, secret } from "../../kit/index.ts";

export const optionsSchema = z.strictObject({
  userTable: nameSchema.optional().describe("The user model's $table, without the prefix; users by default"),
  userModels: z.array(nameSchema).min(1).optional().describe("Every class in its namespace that reads that table"),
  sessionDriver: nameSchema.optional().describe("SESSION_DRIVER; file and redis also need sessions"),
  sessionTable: nameSchema.optional().describe("SESSION_TABLE; sessions by default"),
  sessionPrefix: z
    .string()
    .optional()
    .describe(
      "All that comes before a session's id in its Redis key: the Redis prefix, the cache prefix, and a colon before Laravel 11",
    ),
  appKey: secret(nameSchema.optional().describe("APP_KEY, to read encrypted sessions")),
  previousKeys: secret(z.string().optional().describe("APP_PREVIOUS_KEYS, separated by commas")),
  guards: z.array(nameSchema).min(1).optional().describe("The session guards that sign these accounts in"),
  userTypes: z.array(nameSchema).min(1).optional().describe("The accounts' model class and its morph aliases"),
  otherAccounts: z.array(nameSchema).optional().describe("The account tables of other guards"),
});

export type Options = z.infer<typeof optionsSchema> & {
  readonly tablePrefix: string;
  readonly sessionLifetime?: string;
  readonly timeZone?: string;
};
