// Looks the owners of entries up among an app's accounts.
import type { Accounts } from "./account.ts";
import type { Owner } from "./holding.ts";

export async function namesAnybody(accounts: Accounts, owners: readonly Owner[]): Promise<boolean> {
  const ids = owners.filter(({ by }) => by === "id").map(({ value }) => value);
  const names = owners.filter(({ by }) => by !== "id").map(({ value }) => value);
  if (ids.length > 0 && (await accounts.withIds(ids)).length > 0) return true;
  return names.length > 0 && (await accounts.find(names, { ignoreCase: true })).length > 0;
}
