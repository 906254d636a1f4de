// The twoFactor plugin: a row with the secret and the backup codes, and a switch on the account.
import { mapSource, type Source } from "../../kit/index.ts";
import type { Setup } from "./schema.ts";

export function factors({ site, models: { user, twoFactor } }: Setup): Source[] {
  if (!twoFactor) return [];
  const totp = mapSource(site, "totp", { kind: "factor", table: twoFactor.table, owner: twoFactor.column("userId") });
  const flag = user.optional("twoFactorEnabled");
  if (!flag) return [totp];
  const on = { table: user.table, owner: user.column("id"), where: { [flag]: true } };
  return [totp, mapSource(site, "two-factor-switch", { kind: "factor", ...on, revoke: { set: { [flag]: false } } })];
}
