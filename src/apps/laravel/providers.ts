// Accounts that LdapRecord ties to a directory. Its columns, `guid` and `domain`, mean that only together.
import { isEmpty, type Reviewer, ssoExposure } from "../../kit/index.ts";
import type { Schema } from "./schema.ts";

export function providerReviewer({ users }: Schema, id: string): Reviewer {
  return async (who) => {
    if (!users.has("guid") || !users.has("domain")) return [];
    const [row] = await users.select(["guid"], users.oneOf(id, [who.id]));
    return isEmpty(row?.guid) ? [] : [ssoExposure("LDAP", "which needs no password here.")];
  };
}
