import * as z from "zod";
import { namingOptions } from "../../kit/index.ts";

export const SHAPES = {
  user: ["id", "email", "emailVerified"],
  account: ["userId", "provider", "providerAccountId"],
  session: ["userId", "sessionToken", "expires"],
  verificationToken: ["identifier", "token", "expires"],
  authenticator: ["userId", "credentialID"],
} as const;

export const optionsSchema = z.strictObject({
  strategy: z.enum(["database", "jwt"]).optional().describe("The app's session.strategy"),
  emailSignIn: z.boolean().optional().describe("Does the app have a provider that mails sign-in links?"),
  emailLinking: z.boolean().optional().describe("Does any provider have allowDangerousEmailAccountLinking?"),
  ...namingOptions,
});
export type Options = z.infer<typeof optionsSchema>;
