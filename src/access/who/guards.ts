// Refuses, unless forced, to close a protected account or an app's last administrator.
import { answersTo, describe, isSameAccount } from "../../model/account.ts";
import type { App, AppHandle } from "../../model/app.ts";
import type { Env } from "../../model/env.ts";
import { isClosed, type LedgerSubject } from "./ledger.ts";
import type { Refused } from "./resolve.ts";

interface Named extends LedgerSubject {
  readonly person: string;
}

export function protectedAmong(handle: AppHandle, named: readonly Named[]): Refused[] {
  return named.flatMap(({ person, subject, entry }) => {
    const isListed = handle.protect.some((name) => answersTo(subject, name));
    // Closing can itself make an account look like the system's, and must not stop a rerun.
    const isAlreadyClosed = isClosed(entry) && !subject.enabled;
    const why = isListed ? "listed under protect" : !isAlreadyClosed && subject.protectedAs;
    return why ? { person, message: `${describe(subject)} in ${handle.name} is ${why}. Add --force to go ahead` } : [];
  });
}

/** Those who, closed together, would leave the app with no administrator. */
export async function lastAdminsAmong(env: Env, app: App, named: readonly Named[]): Promise<Refused[]> {
  if (!named.some(({ subject }) => subject.admin)) return [];
  const admins = await app.accounts.admins();
  const leaving = named.filter(({ subject }) => admins.some(({ id }) => id === subject.id));
  // A contained administrator keeps the role, but cannot use it.
  const closed = (await env.journal.entries.list(app.name)).filter(isClosed);
  const staying = admins.filter(
    (admin) =>
      !leaving.some(({ subject }) => subject.id === admin.id) &&
      !closed.some(({ account }) => isSameAccount(account, admin)),
  );
  if (staying.length > 0) return [];
  return leaving.map(({ person, subject }) => ({
    person,
    message: `without ${describe(subject)}, ${app.name} would lose its last administrator. Appoint another, or add --force`,
  }));
}
