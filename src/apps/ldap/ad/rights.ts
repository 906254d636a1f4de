// Asks Active Directory what sessctl may write, which changes nothing.
import { type LdapServer, StoreError } from "../../../kit/index.ts";

export async function mayWrite(server: LdapServer, dn: string, ...attributes: readonly string[]): Promise<void> {
  const entry = await server.read(dn, ["allowedAttributesEffective"]);
  const allowed = entry?.values("allowedAttributesEffective") ?? [];
  const missing = attributes.filter((attribute) => !allowed.includes(attribute));
  if (missing.length > 0) throw new StoreError(`${server.name}: no right to change ${missing.join(", ")} of ${dn}`);
}
