// What a run met and a person must hear of, such as a skipped name. Each is an `audit` finding until it is accepted.
import { findingId } from "./acceptance.ts";
import type { JournalWriter, Notice } from "./journal.ts";

/** Stands in an id for the app, where the matter concerns all of them. */
export const ALL_APPS = "all";

export function noticeId({ app, code, about }: Pick<Notice, "app" | "code" | "about">): string {
  return findingId(app, code, about);
}

/** A notice replaces the last one with its id. An acceptance from before its time does not cover it. */
export async function keepNotices(journal: JournalWriter, notices: readonly Notice[]): Promise<void> {
  for (const notice of notices) await journal.notices.put(notice.app, noticeId(notice), notice);
}
