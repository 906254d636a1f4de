// `doctor`: checks each app's connections, rights and mapping.
import type { ConfiguredApp } from "../../config/apps.ts";
import type { Config } from "../../config/config.ts";
import { probeSchema } from "../../config/probe.ts";
import { acceptancesOf, findingId } from "../../model/acceptance.ts";
import type { App, Store } from "../../model/app.ts";
import type { Env } from "../../model/env.ts";
import { messageOf, Refusal } from "../../model/errors.ts";
import { onceClosed } from "../../model/exposures.ts";
import { type Exposure, isNote } from "../../model/holding.ts";
import { groupBy } from "../../model/lists.ts";
import { unmappedInApp } from "../../sources/unmapped/exposures.ts";
import { checkConfigFile, checkJournal } from "./own-files.ts";
import { checkReach } from "./reach.ts";
import type { AppHealth, DoctorResult, Finding, Report, SourceHealth } from "./result.ts";
import { proveOtherEdits } from "./rights.ts";
import { checkSource, type Failure, MAPPING_REMEDY, reportFailures, WRITE_REMEDY } from "./sources.ts";

type Running = Pick<Env, "now" | "signal" | "progress">;

/** Changes nothing in the apps. */
export async function doctor(config: Config, apps: readonly ConfiguredApp[], running: Running): Promise<DoctorResult> {
  const { name, findings, journal } = await checkJournal(config);
  try {
    const checked = apps.map(async (app): Promise<AppHealth> => {
      const health = await checkApp(config, app, running);
      const accepted =
        journal && (await acceptancesOf({ journal, now: running.now, accepted: config.accepted }, app.name));
      return {
        ...health,
        findings: health.findings.map((finding) => ({ ...finding, accepted: accepted?.get(finding.id) })),
      };
    });
    return {
      config: config.file.name,
      journal: name,
      findings: [...(await checkConfigFile(config)), ...findings],
      apps: await Promise.all(checked),
    };
  } finally {
    await journal?.close();
  }
}

async function checkApp(config: Config, handle: ConfiguredApp, { signal, progress }: Running): Promise<AppHealth> {
  const { name, site } = handle;
  const findings = new Map<string, Finding>();
  const report: Report = (code, summary, remedy, options) => {
    const id = findingId(name, code);
    if (!findings.has(id)) findings.set(id, { id, summary, remedy, unknown: options?.unknown || undefined });
  };
  const attempt = <T>(code: string, remedy: string, work: () => Promise<T>, unknown = false): Promise<T | undefined> =>
    work().catch((error) => {
      if (error instanceof Refusal && code === "open") throw error;
      const isReported =
        ["accounts", "write"].includes(code) &&
        [...findings.values()].some(({ summary }) => summary.includes(messageOf(error)));
      if (!isReported) report(code, `${messageOf(error)}.`, remedy, { unknown });
      return undefined;
    });

  const reachable = new Map<Store, boolean>();
  const connect = async (): Promise<void> => {
    for (const store of site.stores.values()) {
      if (reachable.has(store) || !store.check) continue;
      const remedy = "Check the URL and the password in the config, and that the server is running.";
      const touch = async (): Promise<boolean> => (await store.check?.()) === undefined;
      reachable.set(store, (await attempt(`connection/${reachable.size + 1}`, remedy, touch, true)) ?? false);
    }
  };

  if (handle.config.probe !== undefined) {
    const remedy = "Only the probe command needs this part of the config.";
    await attempt("probe", remedy, async () => config.file.read(["apps", name, "probe"], probeSchema));
  }
  progress(name, "connecting");
  await connect();
  const isDown = [...reachable.values()].includes(false);
  const app = isDown ? undefined : await attempt("open", MAPPING_REMEDY, () => handle.open(), !site.hasDatabase);
  const sources: SourceHealth[] = [];
  if (app) {
    await connect();
    const failures: Failure[] = [];
    const fail = (failure: Failure): void => void failures.push(failure);
    for (const source of app.sources) {
      progress(name, source.name);
      const { kind, store } = source;
      const skipped = { source: source.name, kind, store: store.name, counts: null, writable: null };
      sources.push(
        reachable.get(store) === false ? skipped : await checkSource(handle, app, source, signal, report, fail),
      );
    }
    reportFailures(failures, report);
    reportEmptyStores(sources, report);
    await checkReach(handle, app.accounts, report);
    await attempt("write", `Check that the column exists. ${WRITE_REMEDY}`, () => proveOtherEdits(handle));
    const exposures = await attempt(
      "accounts",
      MAPPING_REMEDY,
      () => exposuresOf(handle, app, report),
      !site.hasDatabase,
    );
    // These two findings say why a store is unproven.
    const isExplained = (code: string): boolean =>
      ["empty/", "nobody/"].some(
        (cause) => code.startsWith("unproven/") && findings.has(findingId(name, code.replace("unproven/", cause))),
      );
    for (const { code, summary, remedy } of exposures ?? []) if (!isExplained(code)) report(code, summary, remedy);
    for (const [index, difference] of ((await app.settingsDiffer?.()) ?? []).entries()) {
      const remedy = "Until this is settled, every verdict is unknown and purge refuses.";
      report(`settings/${index + 1}`, difference, remedy, { unknown: true });
    }
  }
  return {
    app: name,
    profile: handle.config.profile,
    stores: [...reachable].map(([store, isUp]) => ({ store: store.name, reachable: isUp })),
    sources,
    findings: [...findings.values()],
    notes: site.hasDatabase && handle.config.settings === undefined ? [settingsHint(handle)] : [],
  };
}

function settingsHint({ name, profile }: ConfiguredApp): string {
  const line = `settings: /PATH/TO/${profile?.recognise?.settingsFile ?? ".env"}`;
  return `sessctl would not notice if this app moved its stores. Add under apps.${name}: ${line}`;
}

/** A wrong address or prefix finds nothing, as a quiet app does. A store with any entry of the app's is the right one. */
function reportEmptyStores(sources: readonly SourceHealth[], report: Report): void {
  for (const [store, own] of groupBy(sources, ({ store }) => store)) {
    const sessions = own.find(({ kind }) => kind === "session");
    if (!sessions || own.some(({ counts }) => counts?.entries !== 0)) continue;
    report(
      `empty/${sessions.source}`,
      `No session was found in ${store}. If the app keeps them elsewhere, offboarding ends none.`,
      "Sign in and run this again. If that changes nothing, the URL or folder, the database number or the prefix is wrong.",
    );
  }
}

/** What would keep every verdict in this app open, and the empty tables that will do so once they have a row. */
async function exposuresOf({ site, config }: ConfiguredApp, app: App, report: Report): Promise<Exposure[]> {
  const exposures = await unmappedInApp(site, config);
  await app.accounts.admins();
  for await (const account of app.accounts.all()) {
    // One account is enough to make each rule read its tables.
    for (const rule of app.exposures) {
      for (const remark of await onceClosed(rule, { ...account, deleted: false }, site.now())) {
        if (!isNote(remark) && remark.appWide && remark.endsAt === undefined) exposures.push(remark);
      }
    }
    return exposures;
  }
  report("no-accounts", "The app has no accounts at all.", "Check that the config names the app's live database.");
  return exposures;
}
