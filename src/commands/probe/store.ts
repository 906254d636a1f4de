import { revokedScope } from "../../access/close/came-back.ts";
import { Revoker } from "../../access/close/edit.ts";
import { Search } from "../../access/close/search.ts";
import { invalidate } from "../../access/close/sweep.ts";
import { resolve } from "../../access/who/resolve.ts";
import type { Target } from "../../access/who/target.ts";
import type { App } from "../../model/app.ts";
import { StoreError } from "../../model/errors.ts";
import type { RunningJob } from "../../model/job.ts";

/** Why a session was not removed. */
export type NotRemoved = "not-stored" | "needs-restart";

/**
 * Calls `signIn`, then removes the session that it opened, as `offboard` would. Cookies are signed, hashed or encrypted
 * forms of a store's keys, so the session is known as the account's one entry that was not there before.
 */
export async function revokeNewSession<T>(
  job: RunningJob,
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

  const search = new Search(job, app, [target]);
  const before = await fingerprintsBySource(search);
  const login = await signIn();
  const after = await fingerprintsBySource(search);
  const fresh = after.map((all, source) => [...all].filter((fingerprint) => !before[source]?.has(fingerprint)));
  if (fresh.some(({ length }) => length > 1)) {
    throw new StoreError(`${user} gained several sessions during one login, so none was removed`);
  }
  const own = fresh.flat();
  if (own.length === 0 && search.unreadable.size > 0) {
    throw new StoreError("the new session may be among entries that cannot be read; sessctl inspect lists them");
  }
  if (own.length === 0) return "not-stored";

  const narrow: Target["narrow"] = async (batch) => batch.filter(({ fingerprint }) => own.includes(fingerprint));
  const removal = new Search(job, app, [{ ...target, narrow }]);
  const revoker = new Revoker(job, removal);
  await revoker.lock();
  await revoker.clear();
  await invalidate(removal);
  if (removal.errors.size > 0) throw new StoreError(removal.errorMessages().join("; "));
  return { login };
}

async function fingerprintsBySource(search: Search): Promise<Set<string>[]> {
  const all: Set<string>[] = [];
  for (const source of search.sources) {
    const found = new Set<string>();
    for await (const batch of search.scan(source)) for (const { fingerprint } of batch) found.add(fingerprint);
    all.push(found);
  }
  return all;
}
