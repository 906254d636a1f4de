// The review step: collects what no source holds, from the profile, the journal and what people left behind.
import { describe, fold, isSameAccount, nameOf } from "../../model/account.ts";
import type { App } from "../../model/app.ts";
import type { Exposure, Remark } from "../../model/holding.ts";
import type { Job } from "../../model/job.ts";
import { groupBy, unique } from "../../model/lists.ts";
import { type AppRun, attempt } from "../close/pass.ts";
import { leftStopped } from "../close/pause.ts";
import { talliesOf } from "../close/tally.ts";
import { isClosed } from "../who/ledger.ts";
import { type AccountTarget, accountsAmong, type Check, type Target } from "../who/target.ts";
import { leftBehindBy } from "./left-behind.ts";

export interface Review {
  readonly remarks: ReadonlyMap<Target, readonly Remark[]>;
  readonly errors: readonly string[];
}

export async function review(job: Job, run: AppRun): Promise<Review> {
  const accounts = accountsAmong(run.targets).filter(({ intent }) => intent !== "reopen");
  async function* ownChecks(): ReturnType<Check> {
    for (const target of run.targets) {
      if (!target.review) continue;
      const kinds = talliesOf(run, target).filter(({ found }) => found > 0);
      yield [target, await target.review(kinds.map(({ source }) => source.kind))];
    }
  }
  return runChecks([...accountChecks(job, run.app, accounts), ownChecks]);
}

export function accountChecks(job: Job, app: App, accounts: readonly AccountTarget[]): Check[] {
  if (accounts.length === 0) return [];
  const ofProfile = app.reviewers.map(
    (reviewer): Check =>
      async function* () {
        for (const target of accounts) {
          const { subject, entry } = target;
          yield [target, await reviewer(subject, entry && isClosed(entry) ? entry.revokedAt : job.now())];
        }
      },
  );
  async function* ofJournal(): ReturnType<Check> {
    const stopped = (await leftStopped(job, app)).map(({ name }) => stoppedExposure(name));
    for (const target of accounts) {
      yield [target, isClosed(target.entry) ? await job.journal.remarks.list(target.scope) : []];
      yield [target, stopped];
    }
  }
  return [...ofProfile, ...leftBehindBy(job, app, accounts), ofJournal];
}

export async function runChecks(checks: readonly Check[]): Promise<Review> {
  const remarks = new Map<Target, Remark[]>();
  const errors: string[] = [];
  for (const check of checks) {
    const collect = async (): Promise<void> => {
      for await (const [target, more] of check()) remarks.set(target, [...(remarks.get(target) ?? []), ...more]);
    };
    errors.push(...(await attempt(collect)));
  }
  return { remarks, errors };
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
  job: Job,
  { app, targets }: AppRun,
  everywhere: readonly AccountTarget[],
): Promise<Map<string, Exposure[]>> {
  const addresses = everywhere.flatMap(({ person, subject }) =>
    subject.emails.map((email) => ({ person, email: fold(email) })),
  );
  const byAddress = groupBy(addresses, ({ email }) => email);
  const exposures = new Map<string, Exposure[]>();
  if (byAddress.size === 0) return exposures;
  const own = new Set(targets.map(({ subject }) => subject?.id));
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
  return exposures;
}
