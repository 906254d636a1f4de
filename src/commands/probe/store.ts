// Removes the probe's own session from the store, and no other.
import { revokedScope } from "../../access/close/came-back.ts";
import { revokeQuick, revokeSlow } from "../../access/close/edit.ts";
import { type AppRun, errorsOf, sourcesOf } from "../../access/close/pass.ts";
import { scan } from "../../access/close/scan.ts";
import { invalidate } from "../../access/close/sweep.ts";
import { resolve } from "../../access/who/resolve.ts";
import type { Target } from "../../access/who/target.ts";
import type { App } from "../../model/app.ts";
import type { RunEnv } from "../../model/env.ts";
import { StoreError } from "../../model/errors.ts";

/** Why a session was not removed. */
export type NotRemoved = "not-stored" | "needs-restart";

/**
 * Calls `signIn`, then removes the session that it opened, as `offboard` would. Cookies are signed, hashed or encrypted
 * forms of a store's keys, so the session is known as the account's one entry that was not there before.
 */
export async function revokeNewSession<T>(
  env: RunEnv,
  app: App,
  user: string,
  signIn: () => Promise<T>,
): Promise<{ login: T } | NotRemoved> {
  if (app.sources.some(({ kind, pause }) => kind === "session" && pause)) return "needs-restart";
  const { matches, refused } = await resolve(app, [{ name: user }], []);
  const subject = matches[0]?.subject;
  if (!subject) throw new StoreError(refused[0]?.message ?? `the store of ${app.name} has no account named ${user}`);
  const target: Target = {
    person: user,
    subject,
    scope: revokedScope(app.name),
    remarks: [],
    takes: ({ kind }) => kind === "session",
  };

  const before = await sessionsOf(env, app, target);
  const login = await signIn();
  const after = await sessionsOf(env, app, target);
  const fresh = after.bySource.map((all, source) =>
    all.filter((fingerprint) => !before.bySource[source]?.includes(fingerprint)),
  );
  if (fresh.some(({ length }) => length > 1)) {
    throw new StoreError(`${user} gained several sessions during one login, so none was removed`);
  }
  const own = fresh.flat();
  if (own.length === 0 && after.hasUnreadable) {
    throw new StoreError("the new session may be among entries that cannot be read; sessctl inspect lists them");
  }
  if (own.length === 0) return "not-stored";

  const choose: Target["choose"] = async (offer) => ({
    taken: offer.filter(({ fingerprint }) => own.includes(fingerprint)),
  });
  const run: AppRun = { app, targets: [{ ...target, choose }], passes: [] };
  const passes = [await revokeQuick(env, run), await revokeSlow(env, run, sourcesOf(run))];
  const errors = [...errorsOf({ ...run, passes }), ...(await invalidate(app, run.targets))];
  if (errors.length > 0) throw new StoreError(errors.join("; "));
  return { login };
}

async function sessionsOf(
  env: RunEnv,
  app: App,
  target: Target,
): Promise<{ bySource: string[][]; hasUnreadable: boolean }> {
  const run: AppRun = { app, targets: [target], passes: [] };
  const bySource: string[][] = [];
  let hasUnreadable = false;
  for (const source of sourcesOf(run)) {
    const found: string[] = [];
    const { error, unreadable } = await scan(env, run, source, {
      onBatch: async (batch) => void found.push(...batch.map(({ fingerprint }) => fingerprint)),
    });
    if (error) throw error;
    bySource.push(found);
    hasUnreadable ||= unreadable !== undefined;
  }
  return { bySource, hasUnreadable };
}
