// The result of `whose`. It has no part of any string that was looked up.
import * as z from "zod";

const time = z.string().meta({ format: "date-time" }).optional();

const owner = z.object({ id: z.string(), name: z.string() });

const match = z.object({
  app: z.string(),
  state: z
    .enum(["live", "expired", "revoked", "unstored"])
    .describe("Unstored: the string itself says whose it is, and the app keeps no entry to remove"),
  owners: z.array(owner).describe("Empty where the entry names no account that is known"),
  source: z.string().optional(),
  kind: z.enum(["session", "token"]).optional(),
  label: z.string().optional(),
  fingerprint: z.string().optional(),
  unverified: z.boolean().optional().describe("It rests on what the string claims, and no signature was checked"),
  unreadable: z.boolean().optional().describe("The entry is there, and cannot be decoded"),
  startedAt: time,
  zoneUnknown: z.boolean().optional().describe("Its times are stored with no zone, so starts are the earliest reading"),
  lastUsedAt: time,
  expiresAt: time,
  revokedAt: time.describe("When sessctl revoked it. Beside the state live, the entry is there again"),
});

export const whoseSchema = z.object({
  strings: z.array(
    z.object({
      line: z.int().describe("Its line in the input, from 1"),
      found: z.boolean(),
      matches: z.array(match),
      hints: z
        .array(z.object({ app: z.string(), owner }))
        .describe("For a JWT that was not found: the accounts with the id or address that it claims"),
      encrypted: z.boolean().optional().describe("Part of it is encrypted, under a key that sessctl was not given"),
    }),
  ),
  errors: z.array(z.object({ app: z.string(), message: z.string() })).describe("What could not be searched"),
});

export type WhoseResult = z.infer<typeof whoseSchema>;
export type Match = z.infer<typeof match>;
export type OwnerResult = z.infer<typeof owner>;
