// Names the accounts behind an entry's owners. An owner that no account answers to is left out: it may be no id at all.
import { fingerprintOwners } from "../../access/close/record.ts";
import { accountsOwning, type Identity, nameOf, Subjects } from "../../model/account.ts";
import type { App } from "../../model/app.ts";
import type { Env } from "../../model/env.ts";
import type { Owner } from "../../model/holding.ts";
import { uniqueBy } from "../../model/lists.ts";
import type { OwnerResult } from "./result.ts";

export async function accountsOf(env: Env, app: App, owners: readonly Owner[]): Promise<OwnerResult[]> {
  const owning: Identity[] = await accountsOwning(app.accounts, owners);
  const closed = await closedAccounts(env, app);
  const found = owning.length > 0 ? owning : (Subjects.of(closed)?.owning(owners) ?? []);
  // The ledger has the address that closing an account replaced.
  const named = found.map((account) => closed.find(({ id }) => id === account.id) ?? account);
  return uniqueBy(named, ({ id }) => id).map(ownerResult);
}

/** The journal keeps only a fingerprint of a revoked credential's owners, so each account is tried against it. */
export async function accountsBehind(
  env: Env,
  app: App,
  fingerprints: readonly string[],
): Promise<Map<string, OwnerResult>> {
  const wanted = new Set(fingerprints);
  const found = new Map<string, OwnerResult>();
  const tryAccount = (account: Identity): void => {
    const ways: Owner[] = [
      { by: "id", value: account.id },
      ...account.names.map((value) => ({ by: "name" as const, value })),
      ...account.emails.map((value) => ({ by: "email" as const, value })),
    ];
    for (const fingerprint of ways.map((owner) => fingerprintOwners(env.journal, [owner]))) {
      if (wanted.delete(fingerprint)) found.set(fingerprint, ownerResult(account));
    }
  };
  for (const account of await closedAccounts(env, app)) tryAccount(account);
  if (wanted.size === 0) return found;
  for await (const account of app.accounts.all()) {
    tryAccount(account);
    if (wanted.size === 0) break;
  }
  return found;
}

async function closedAccounts({ journal }: Env, app: App): Promise<Identity[]> {
  return (await journal.entries.list(app.name))
    .filter(({ state }) => state !== "restored")
    .map(({ account }) => account);
}

function ownerResult(account: Identity): OwnerResult {
  return { id: account.id, name: nameOf(account) };
}
