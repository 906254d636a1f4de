// Accounts that LdapRecord ties to a directory. Its columns, `guid` and `domain`, mean that only together.
import { ssoExposure } from "../../kit/sso.ts";
import type { Reviewer } from "../../model/app.ts";
import { isEmpty } from "../../sources/fields.ts";
import type { Schema } from "./schema.ts";

export function providerReviewer({ users }: Schema, id: string): Reviewer {
  return async (who) => {
    if (!users.has("guid") || !users.has("domain")) return [];
    const [row] = await users.select(["guid"], users.oneOf(id, [who.id]));
    return isEmpty(row?.guid) ? [] : [ssoExposure("LDAP", "which needs no password here.")];
  };
}
