// Whether sessctl prints an id. Commands that change nothing keep no record, so their findings are worked out again.
import { verify } from "../../access/verify.ts";
import type { ConfiguredApp } from "../../config/apps.ts";
import type { Config } from "../../config/config.ts";
import { findingId } from "../../model/acceptance.ts";
import type { Env } from "../../model/env.ts";
import { Refusal } from "../../model/errors.ts";
import { noticeId } from "../../model/notice.ts";
import { audit } from "../audit/audit.ts";
import { policyOf } from "../audit/policy.ts";
import { doctor } from "../doctor/doctor.ts";
import { CHECKS } from "../probe/checks.ts";

/** Refuses an id that nothing prints. For a finding that lists accounts, it resolves to their own ids. */
export async function findPrinted(
  env: Env,
  config: Config,
  app: ConfiguredApp | undefined,
  id: string,
): Promise<string[] | undefined> {
  if ((await env.journal.notices.list()).some((notice) => noticeId(notice) === id)) return undefined;
  if (await isInResults(env, id)) return undefined;
  if (app) {
    const isProbed = app.config.probe !== undefined;
    if (isProbed && Object.keys(CHECKS).some((check) => findingId(app.name, "probe", check) === id)) return undefined;
    // With nobody on the roster, every account that could be missing from it is listed.
    const staff = id.startsWith(findingId(app.name, "not-on-roster")) ? new Set<string>() : undefined;
    const audited = await audit(env, [app], { policy: policyOf(config.policy), staff, failOn: "none" });
    const whole = audited.findings.find((finding) => finding.id === id && finding.accounts.length > 0);
    if (whole) return Array.from(whole.accounts, (account) => account.id);
    if (hasId(audited, id) || hasId(await doctor(config, [app], env), id)) return undefined;
    if (hasId(await verify(env, [app], [], { fix: false, record: false }), id)) return undefined;
  }
  throw new Refusal(
    `no run on record printed "${id}", and verify, audit and doctor do not print it now. Copy the id whole. An exposure is accepted after the account has been closed`,
  );
}

async function isInResults({ journal }: Env, id: string): Promise<boolean> {
  const runs = (await journal.runs.list()).filter(({ command }) => command !== "accept");
  for (const run of runs.reverse()) {
    for await (const { event, data } of journal.readLog({ run: run.id })) {
      if (event === "run.finished" && hasId(data, id)) return true;
    }
  }
  return false;
}

function hasId(result: object, id: string): boolean {
  return JSON.stringify(result).includes(`"id":${JSON.stringify(id)}`);
}
