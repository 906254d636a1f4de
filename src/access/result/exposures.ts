import { describe, fold, isSameAccount, nameOf } from "../../model/account.ts";
import type { Exposure } from "../../model/holding.ts";
import { groupBy, unique } from "../../model/lists.ts";
import { leftStopped } from "../close/pause.ts";
import type { Search } from "../close/search.ts";
import { isClosed } from "../who/ledger.ts";
import type { AccountTarget } from "../who/target.ts";
import { addLeftBehind } from "./left-behind.ts";

/** Adds what no source holds: the profile's exposures and notes, and what deleted holdings left behind. */
export async function review(search: Search, targets: readonly AccountTarget[]): Promise<void> {
  const { job, app } = search;
  for (const [index, reviewer] of app.reviewers.entries()) {
    await search.attempt(`review ${index}`, async () => {
      for (const { subject, entry, remarks } of targets) {
        remarks.push(...(await reviewer(subject, entry && isClosed(entry) ? entry.revokedAt : job.now())));
      }
    });
  }
  await addLeftBehind(search, targets);
  const stopped = (await leftStopped(job, app)).map(({ name }) => stoppedExposure(name));
  for (const { entry, scope, remarks } of targets) {
    if (isClosed(entry)) remarks.push(...(await job.journal.remarks.list(scope)));
    remarks.push(...stopped);
  }
}

function stoppedExposure(source: string): Exposure {
  return {
    code: "left-stopped",
    appWide: true,
    summary: `The app was stopped to edit ${source}, and its start command has not succeeded since.`,
    remedy: "Run: sessctl verify --fix",
  };
}

/**
 * By person: the other accounts in this app that share an address with one of theirs.
 * Anybody can type somebody else's address into their profile, so these are reported and never followed.
 */
export async function sameAddresses(
  search: Search,
  everywhere: readonly AccountTarget[],
): Promise<Map<string, Exposure[]>> {
  const { job, app } = search;
  const addresses = everywhere.flatMap(({ person, subject }) =>
    subject.emails.map((email) => ({ person, email: fold(email) })),
  );
  const byAddress = groupBy(addresses, ({ email }) => email);
  const exposures = new Map<string, Exposure[]>();
  if (byAddress.size === 0) return exposures;
  await search.attempt("addresses", async () => {
    const own = new Set(search.targets.map(({ subject }) => subject?.id));
    const others = (await app.accounts.find([...byAddress.keys()], { ignoreCase: true })).filter(
      ({ id }) => !own.has(id),
    );
    const closed = others.length > 0 ? (await job.journal.entries.list(app.name)).filter(isClosed) : [];
    for (const other of others) {
      if (closed.some(({ account }) => isSameAccount(account, other))) continue;
      const sharing = other.emails.flatMap((email) => byAddress.get(fold(email)) ?? []);
      for (const person of unique(sharing.map((each) => each.person))) {
        const flag = other.names.length > 0 ? `--also ${app.name}=${nameOf(other)}` : `--id ${app.name}=${other.id}`;
        const exposure = {
          code: `same-address/${other.id}`,
          appWide: true,
          summary: `${describe(other)} has the same e-mail address as ${person}, and was left alone.`,
          remedy: `If it is the same person, add: ${flag}`,
        };
        exposures.set(person, [...(exposures.get(person) ?? []), exposure]);
      }
    }
  });
  return exposures;
}
