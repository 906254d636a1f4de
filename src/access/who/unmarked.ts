// An account can be dropped and made again for somebody else, under the same id and name. With no creation time to tell
// by, one that is in use with another address, or without the mark that closing leaves, is not taken for the closed one.
import { Subjects } from "../../model/account.ts";
import type { App } from "../../model/app.ts";
import type { Env } from "../../model/env.ts";
import { isUnreadable } from "../../model/holding.ts";
import { type LedgerSubject, mayBeNamesake } from "./ledger.ts";

/** Leaves out those that have a password which sessctl removed: a backup has brought the closed account back. */
export async function namesakesAmong<T extends LedgerSubject>(env: Env, app: App, all: readonly T[]): Promise<T[]> {
  const doubtful = all.filter((known) => mayBeNamesake(app, known));
  const subjects = Subjects.of(doubtful.map(({ subject }) => subject));
  if (!subjects) return [];
  const cameBack = new Set<string>();
  for (const source of app.sources.filter(({ kind }) => kind === "password")) {
    for await (const entry of source.scan(subjects)) {
      if (isUnreadable(entry)) continue;
      const revoked = await env.journal.findRevoked(app.name, [env.journal.fingerprint(entry.key)]);
      if (revoked.length > 0) for (const { id } of subjects.owning(entry.owners)) cameBack.add(id);
    }
  }
  return doubtful.filter(({ subject }) => !cameBack.has(subject.id));
}
