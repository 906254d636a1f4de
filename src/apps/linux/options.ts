// The options of the linux profile.
import * as z from "zod";

const USUALLY_SHARED = "admin ansible app centos debian deploy deployer ec2-user git jenkins ubuntu www".split(" ");

export const optionsSchema = z.strictObject({
  sharedAccounts: z
    .array(z.string())
    .default(USUALLY_SHARED)
    .describe("Accounts that several people log in as, besides root and system accounts"),
  sharedKeys: z
    .array(z.string().regex(/^SHA256:[A-Za-z\d+/]{43}$/, "expected a fingerprint as ssh-keygen -l prints it"))
    .default([])
    .describe("Keys that are in several accounts' files on purpose, and that no leaver has"),
});

export type Options = z.infer<typeof optionsSchema>;
