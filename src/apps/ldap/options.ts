// The options of the ldap profile.
import * as z from "zod";
import { durationSchema, nameSchema, secret } from "../../kit/index.ts";

const dn = z.string().regex(/^[\w.-]+\s*=./, "expected a DN, such as ou=people,dc=example,dc=com");

export const options = z.strictObject({
  base: dn.optional().describe("The branch in which people are looked for; by default, the whole directory"),
  bindDn: nameSchema.describe("The DN that sessctl signs in as; in Active Directory, also NAME@DOMAIN"),
  // A bind with an empty password succeeds, as nobody.
  bindPassword: secret(nameSchema.describe("The password of bindDn")),
  moveTo: dn.optional().describe("The branch that closed entries are moved to"),
  adminGroups: z
    .array(nameSchema)
    .min(1)
    .default(["admin", "admins", "administrators", "ldap-admins", "ldapadmins"])
    .describe("The cn of each group whose members count as administrators"),
  ticketLifetime: durationSchema.default("10h").describe("Active Directory's longest lifetime of a Kerberos ticket"),
});

export type Options = z.infer<typeof options>;
