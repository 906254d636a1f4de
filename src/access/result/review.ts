// The review step: collects what no source holds, from the profile, the journal and what people left behind.
import { asCohort } from "../../model/account.ts";
import type { App } from "../../model/app.ts";
import type { Env } from "../../model/env.ts";
import { notEnded, onceClosed } from "../../model/exposures.ts";
import type { Exposure, Remark } from "../../model/holding.ts";
import { groupBy } from "../../model/lists.ts";
import { endedFor } from "../close/after.ts";
import { type AppRun, attempt } from "../close/pass.ts";
import { leftStopped } from "../close/pause.ts";
import { talliesOf } from "../close/tally.ts";
import { isClosed } from "../who/ledger.ts";
import { type AccountTarget, accountsAmong, type Check, type Target } from "../who/target.ts";
import { openAddresses } from "./factors.ts";
import { leftBehindBy } from "./left-behind.ts";

export interface Review {
  readonly remarks: ReadonlyMap<Target, readonly Remark[]>;
  readonly errors: readonly string[];
}

export async function review(env: Env, run: AppRun): Promise<Review> {
  const accounts = accountsAmong(run.targets).filter(({ intent }) => intent !== "reopen");
  async function* ownChecks(): ReturnType<Check> {
    for (const target of run.targets) {
      if (!target.review) continue;
      const kinds = talliesOf(run, target).filter(({ found }) => found > 0);
      yield [target, notEnded(await target.review(kinds.map(({ source }) => source.kind)), endedFor(run, target))];
    }
  }
  return runChecks([...accountChecks(env, run.app, accounts), ownChecks]);
}

export function accountChecks(env: Env, app: App, accounts: readonly AccountTarget[]): Check[] {
  if (accounts.length === 0) return [];
  const cohort = asCohort(accounts.map(({ subject }) => subject));
  const ofProfile = app.exposures.map(
    (rule): Check =>
      async function* () {
        for (const target of accounts) {
          const { entry } = target;
          const subject = { ...target.subject, cohort };
          const closure = isClosed(entry) ? entry : undefined;
          yield [target, await onceClosed(rule, subject, closure?.revokedAt ?? env.now(), closure?.ended)];
        }
      },
  );
  async function* notMapped(): ReturnType<Check> {
    const found = groupBy(
      (await app.unmapped?.(accounts.map(({ subject }) => subject))) ?? [],
      (each) => each.accountId,
    );
    for (const target of accounts) {
      const own = [...(found.get(target.subject.id) ?? []), ...(found.get(undefined) ?? [])];
      // `contain` leaves rights alone, mapped or not.
      yield [
        target,
        own.filter(({ is }) => is !== "right" || target.mode === "offboard").map(({ exposure }) => exposure),
      ];
    }
  }
  async function* ofJournal(): ReturnType<Check> {
    const stopped = (await leftStopped(env, app)).map(({ name }) => stoppedExposure(name));
    const left = await env.journal.remarks.byScope(accounts.map(({ scope }) => scope));
    for (const target of accounts) {
      yield [target, notEnded((isClosed(target.entry) && left.get(target.scope)) || [], target.entry?.ended ?? [])];
      yield [target, stopped];
    }
  }
  return [...ofProfile, notMapped, openAddresses(env, app, accounts), ...leftBehindBy(env, app, accounts), ofJournal];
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
