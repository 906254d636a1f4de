// Turns the entries under `apps:` into apps that can be opened: a profile, plus what the entry maps by itself.

import { storesOf } from "../kit/profile.ts";
import type { App, AppHandle } from "../model/app.ts";
import { Refusal, StoreError } from "../model/errors.ts";
import { type Exposures, REVOCABLE } from "../model/exposures.ts";
import type { Journal } from "../model/journal.ts";
import { allPresent } from "../sources/conditions.ts";
import { afterCommands, auditTrail, inMemoryExposures } from "../sources/declared.ts";
import { mapExposures } from "../sources/exposures.ts";
import { mapLeftBehind } from "../sources/left-behind/map.ts";
import { mapSource } from "../sources/map.ts";
import { ownersOf } from "../sources/mapping.ts";
import { Site } from "../sources/site.ts";
import { draftedNote, unmappedCredentials, unmappedFor } from "../sources/unmapped/exposures.ts";
import { ownerlessCredentials } from "../sources/unmapped/ownerless.ts";
import { httpClock } from "../stores/http.ts";
import type { Config } from "./config.ts";
import type { Reread } from "./evidence/reread.ts";
import { SessionStores } from "./evidence/session-stores.ts";
import { appsNamed, onHost } from "./hosts.ts";
import { loginsInUse } from "./logins.ts";
import { type LoadedProfile, loadProfile } from "./profiles.ts";
import { type AppConfig, appSchema, profileSchema } from "./schema.ts";

export interface ConfiguredApp extends AppHandle {
  readonly config: AppConfig;
  /** Missing where the entry has a mistake. */
  readonly profile?: LoadedProfile;
  /** Its stores are all listed once the app has been opened. */
  readonly site: Site;
  readonly sessionStores?: SessionStores;
}

/**
 * Checks the named apps, or all of them. Nothing connects until an app is opened. Beside an app that is in order, one
 * with a mistake in its entry fails to open, as if its database were down, so that it holds up no other.
 */
export async function configuredApps(
  config: Config,
  wanted: readonly string[],
  now: () => number,
  journal?: () => Promise<Journal>,
): Promise<ConfiguredApp[]> {
  refuseUnknownApps(config, wanted);
  const names = wanted.length > 0 ? appsNamed(config.apps, wanted) : Object.keys(config.apps);
  const groups = new Map(Object.values(config.apps).map(({ entry }) => [entry, { entry }]));
  const entries = await Promise.allSettled(names.map((name) => configure(config, name, groups, now, journal)));
  const failures = entries.filter((entry) => entry.status === "rejected");
  if (failures.length === names.length) throw failures[0]?.reason;
  return entries.map((entry, index) => {
    if (entry.status === "rejected") return misconfigured(config, names[index] ?? "", now, entry.reason);
    const app = entry.value;
    return names.length === 1 ? app : { ...app, open: () => app.open().catch(failAlone) };
  });
}

function misconfigured({ file }: Config, name: string, now: () => number, error: unknown): ConfiguredApp {
  const site = new Site(name, file.folder, undefined, now);
  return { name, config: { profile: "unknown", options: {} }, site, protect: [], open: async () => failAlone(error) };
}

/** A refusal would stop the whole command. */
function failAlone(error: unknown): never {
  throw error instanceof Refusal ? new StoreError(error.message) : error;
}

export function refuseUnknownApps({ apps, file }: Config, wanted: readonly string[]): void {
  const all = Object.keys(apps);
  const stranger = appsNamed(apps, wanted).find((name) => !all.includes(name));
  if (stranger !== undefined) throw new Refusal(`${file.name} has no app "${stranger}"; it has ${all.join(", ")}`);
}

export async function profileOf(file: Config["file"], app: string): Promise<LoadedProfile> {
  return loadProfile(file.read(["apps", app], profileSchema, "all").profile, file.folder);
}

async function configure(
  whole: Config,
  name: string,
  groups: ReadonlyMap<string, Site["group"]>,
  now: () => number,
  journal?: () => Promise<Journal>,
): Promise<ConfiguredApp> {
  const { file, apps, protect = [] } = whole;
  const { entry, host } = apps[name] ?? { entry: name };
  const path = ["apps", entry];
  const profile = await profileOf(file, entry);
  const commands = Object.entries(storesOf(profile)).flatMap(([key, { isCommand }]) => (isCommand ? key : []));
  // The probe's password need not be at hand during an offboarding.
  const written = file.read(path, appSchema(profile), ["probe", ...commands]);
  const config = host === undefined ? written : onHost(written, host, file, path);
  const site = new Site(name, file.folder, config.database, now);
  site.group = groups.get(entry);
  site.loginsInUse = () => loginsInUse(whole);
  try {
    if (config.database !== undefined) site.databaseAt(config.database);
  } catch (error) {
    throw error instanceof Refusal ? file.refusal([{ path: [...path, "database"], message: error.message }]) : error;
  }
  const sessionStores = new SessionStores(site, config, journal);
  let opened: Promise<App> | undefined;
  return {
    name,
    config,
    profile,
    site,
    sessionStores,
    protect: [...protect, ...(config.protect ?? []), ...(profile.protect ?? [])],
    open() {
      opened ??= assemble(site, profile, config).then((app) => withEvidence(app, profile, config, sessionStores));
      return opened;
    },
  };
}

async function assemble(site: Site, profile: LoadedProfile, config: AppConfig): Promise<App> {
  site.entry = config;
  const parts = await profile.open(site, config);
  site.know(...(config.ignore ?? []));
  const mappings = await allPresent(site, config.sources);
  const clash = mappings.find(([name]) => parts.sources.some((source) => source.name === name));
  if (clash)
    throw new Refusal(`apps.${site.name}.sources.${clash[0]}: the profile has a source of this name; choose another`);
  const own = mappings.map(([name, mapping]) => ({
    source: mapSource(site, name, mapping),
    leadsThrough: ownersOf(mapping).some(({ through }) => through),
  }));
  return {
    ...parts,
    name: site.name,
    // Rows that lead through another table go before that table's rows.
    sources: [
      ...own.flatMap(({ source, leadsThrough }) => (leadsThrough ? source : [])),
      ...parts.sources,
      ...own.flatMap(({ source, leadsThrough }) => (leadsThrough ? [] : source)),
    ],
    exposures: [
      ...parts.exposures,
      ...(await mapExposures(site, config.exposures)),
      ...mappings.flatMap(([name, mapping]) => inMemoryExposures(site, name, mapping)),
      async () => (config.drafted ? [draftedNote(site)] : []),
      // For a closed account, `unmapped` finds these along with rights and flags.
      {
        outlives: REVOCABLE,
        whileDisabled: "ended",
        find: ({ who }) => unmappedCredentials(site, parts.accounts, config, who),
      },
    ],
    unmapped: (who) => unmappedFor(site, parts.accounts, config, who),
    leftBehind: [
      ...(parts.leftBehind ?? []),
      ...mapLeftBehind(site, parts.accounts, Object.fromEntries(await allPresent(site, config.leftBehind))),
      ownerlessCredentials(site, parts.accounts, config),
    ],
    blockedWhenDisabled: [...(parts.blockedWhenDisabled ?? []), ...(config.blockedWhenDisabled ?? [])],
    providers: config.providers,
    after: afterCommands(site, config.after),
    clock: config.url === undefined ? undefined : httpClock(config.url),
    record: config.auditTrail && auditTrail(site, config.auditTrail),
  };
}

/** Adds the checks that these are the app's stores. None of them runs before the account is locked. */
function withEvidence(app: App, profile: LoadedProfile, config: AppConfig, stores: SessionStores): App {
  const hasStore = !profile.sessionsWithAccount && !profile.sessionsElsewhere?.(config.options);
  const doubtful = app.sources.filter(({ name }) => hasStore || name in (config.sources ?? {}));
  stores.watch(app.accounts, doubtful);
  let read: Promise<Reread> | undefined;
  const settings = (): Promise<Reread> => {
    read ??= import("./evidence/reread.ts").then(({ reread }) => reread(stores.site, profile, config));
    return read;
  };
  const exposures: Exposures = [
    ...app.exposures,
    { outlives: ["token"], find: async () => (await settings()).exposures },
    () => stores.exposures(app.blockedWhenDisabled),
    { outlives: ["session"], whileDisabled: "ended", find: () => stores.exposures() },
  ];
  return {
    ...app,
    settingsDiffer: async () => (await settings()).differences,
    exposures,
  };
}
