// The names and accounts that a run passed over. They are printed even with --quiet, and stay findings until accepted.
import { acceptancesOf, covering } from "../../model/acceptance.ts";
import { fold } from "../../model/account.ts";
import type { Env } from "../../model/env.ts";
import type { Notice, Person } from "../../model/journal.ts";
import { ALL_APPS, keepNotices, noticeId } from "../../model/notice.ts";
import type { ExposureResult } from "../../model/result.ts";
import type { AppPlan } from "./app-plan.ts";
import { unsearchable } from "./doubts.ts";
import { unknownAmong } from "./plan.ts";

export function skippedIn(plans: readonly AppPlan[], people: readonly Person[]): Notice[] {
  const unknown = plans.some(({ error }) => error !== undefined) ? [] : unknownAmong(people, plans);
  const names = unknown.map(
    (name): Notice => ({
      ...skippedName(name),
      severity: "high",
      summary: [`No account is named "${name}", so nothing was closed for them.`, ...unsearchable(plans, [name])].join(
        " ",
      ),
      remedy: "Check the spelling. If they had no account, accept this id.",
      // A daily list skips the name again and again, and one acceptance is enough.
      at: 0,
    }),
  );
  const accounts = plans.flatMap(({ name: app, doubts = [] }) =>
    doubts.flatMap(({ kind, account, summary, since = 0 }): Notice | [] => {
      if (kind !== "skipped" || !account) return [];
      const remedy = "Take the row off the list and accept this id, or offboard the account by its name.";
      return { app, code: "skipped", about: account.id, severity: "high", summary, remedy, at: since };
    }),
  );
  return [...names, ...accounts];
}

/** If the journal fails here, so does the record of the result, which says so. */
export async function keepSkipped(env: Env, plans: readonly AppPlan[], people: readonly Person[]): Promise<void> {
  const notices = skippedIn(plans, people);
  if (notices.length > 0) await env.journal.write((journal) => keepNotices(journal, notices)).catch(() => undefined);
}

export function skippedName(name: string): Pick<Notice, "app" | "code" | "about"> {
  return { app: ALL_APPS, code: "skipped", about: fold(name) };
}

export async function skippedResults(env: Env, notices: readonly Notice[]): Promise<ExposureResult[] | undefined> {
  if (notices.length === 0) return undefined;
  const accepted = await acceptancesOf(env);
  return notices.map((notice) => {
    const id = noticeId(notice);
    return { id, summary: notice.summary, remedy: notice.remedy, accepted: covering(accepted.get(id), notice.at) };
  });
}
