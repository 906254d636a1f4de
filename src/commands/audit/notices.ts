// The notices that earlier runs left in the journal, as findings.
import { acceptancesOf, covering } from "../../model/acceptance.ts";
import type { Env } from "../../model/env.ts";
import { ALL_APPS, noticeId } from "../../model/notice.ts";
import { quoted } from "../../model/shell.ts";
import type { Finding } from "./result.ts";

export async function noticeFindings(env: Env, apps: readonly string[]): Promise<Finding[]> {
  const notices = (await env.journal.notices.list()).filter(({ app }) => app === ALL_APPS || apps.includes(app));
  const accepted = await acceptancesOf(env);
  return notices.map(({ about, at, ...notice }): Finding => {
    const id = noticeId({ ...notice, about });
    const fix = `sessctl accept ${quoted(id)} --reason TEXT`;
    return { id, ...notice, fix, accounts: [], accepted: covering(accepted.get(id), at) };
  });
}
