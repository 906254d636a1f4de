// Works out an app's entry from its settings, its schema and what the operator says.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { hasOwnSettings, recognisers } from "../../apps/recognisers.ts";
import { profiles } from "../../apps/registry.ts";
import { differences } from "../../config/evidence/differences.ts";
import { expand } from "../../config/expand.ts";
import { problemsOf, wording } from "../../config/problems.ts";
import { Ambiguous, type Computed, type FoundSettings } from "../../kit/found-settings.ts";
import type { Profile } from "../../kit/profile.ts";
import type { Hints, Options } from "../../kit/recogniser.ts";
import { folderOf, isFile } from "../../kit/settings/files.ts";
import { readUsualSettings, usualPlaces } from "../../kit/settings/usual.ts";
import { Refusal } from "../../model/errors.ts";
import type { Json } from "../../model/holding.ts";
import { Site } from "../../sources/site.ts";
import { isDatabaseUrl } from "../../stores/sql/open.ts";
import { type Draft, draftMapping } from "./draft/draft.ts";
import { ownKeys } from "./draft/own-keys.ts";

/** What the operator said. It wins over what is read, and may hold `${…}` references. Empty means "none". */
export interface Request {
  readonly place?: string;
  readonly profile?: string;
  readonly database?: string;
  readonly sessions?: string;
  readonly options: Options;
}

/** Questions for a person at a terminal. */
export interface Interview {
  value(computed: Computed): Promise<string>;
  sessions(): Promise<string>;
  /** Which of these files the running app uses. */
  liveFile(files: readonly string[]): Promise<string>;
}

/** An app, with its passwords still in it. */
export interface Discovery {
  readonly profile: string;
  readonly settingsFile?: string;
  /** What the settings say where the entry says otherwise. */
  readonly overrides?: Options;
  readonly database: string;
  readonly sessions?: string;
  readonly options: Options;
  readonly secrets: Readonly<Record<string, string>>;
  /** Options that only the operator can supply. */
  readonly undeclared?: readonly string[];
  readonly draft?: Draft;
  readonly ignore?: readonly string[];
}

/** Only reads. `folder` is the config's, which references start from. */
export async function discover(request: Request, folder: string, interview?: Interview): Promise<Discovery> {
  const { profile: named, settings, isOwn } = await readLivePlace(request, interview);
  const hasSettings = isOwn === true && hasOwnSettings(named ?? "");
  const usual = request.place === undefined || hasSettings ? {} : usualPlaces(folderOf(request.place));
  refuseReferences([settings, usual]);
  const given = await settle(request, settings?.computed ?? [], settings?.file, interview);
  const database = located(given.database ?? settings?.database ?? usual.database);
  if (database === undefined) {
    throw new Refusal(
      `found no app's settings in ${request.place} that say which database it uses. Add --database URL`,
    );
  }
  let sessions = located(given.sessions ?? settings?.sessions);
  const expanded = <T>(value: T): T => expand(value, [], folder) as T;

  const site = new Site("init", folder, expanded(database), Date.now);
  try {
    const known = { ...settings?.options, ...given.options };
    const recognised = await recognise(site, named, { sessions: expanded(sessions), known, hasSettings });
    const name = named ?? recognised?.profile ?? "custom";
    const profile = await loadProfile(name);
    const options = Object.fromEntries(
      Object.entries({ ...recognised?.options, ...known }).filter(
        ([key, value]) => value !== "" || !(key in given.options),
      ),
    );
    const secrets = Object.fromEntries(
      Object.entries(settings?.secrets ?? {}).filter(([key]) => !(key in given.options)),
    );
    const checked = profile.options.safeParse(expanded({ ...options, ...secrets }), { error: wording });
    if (!checked.success) {
      const lines = problemsOf(checked.error.issues, []).map(
        ({ path, message }) => `--option ${path.join(".")}: ${message}`,
      );
      throw new Refusal(lines.join("\n"));
    }

    let draft: Draft | undefined;
    if (profile.keys.accounts === "required") {
      if (given.sessions === undefined) sessions ??= usual.sessions;
      draft = await draftMapping(
        site,
        {
          sessions: profile.keys.sessions ? false : sessions,
          expanded,
          ask: interview && (async () => located(await interview.sessions())),
        },
        request.place,
      );
      refuseReferences(JSON.stringify(draft).replaceAll(JSON.stringify(sessions ?? ""), ""));
    } else if (sessions !== undefined && !profile.keys.sessions) {
      throw new Refusal(`the ${name} profile takes no --sessions`);
    }
    if (!profile.keys.sessions) sessions = undefined;
    const { accounts } = await profile.open(site, {
      options: checked.data,
      sessions: expanded(sessions),
      accounts: draft?.accounts,
    });
    const folderOfSessions = name === "php" && !options.sessionKeys ? site.mappings.get("sessions") : undefined;
    if (folderOfSessions) {
      const { keys, doubt } = await ownKeys(site, accounts, folderOfSessions);
      if (doubt) throw new Refusal(`${sessions}: ${doubt}. Add --option 'sessionKeys=["KEY", …]'`);
      if (keys) options.sessionKeys = keys;
    }
    const undeclared = await recognisers[name]?.undeclared?.(site.database, { sessions, known: expanded(options) });
    const entry = { profile: name, database, sessions, options, secrets, undeclared, draft };
    const settingsFile = settings && fileToReread(name, settings, request.place);
    if (!settings || settingsFile === undefined) return entry;
    const declared = { folder, ...expanded({ database, sessions: sessions ?? located(given.sessions), options }) };
    const differing = differences(
      readPlace({ ...request, place: settingsFile }).settings ?? settings,
      declared,
      recognisers[name],
    );
    return {
      ...entry,
      settingsFile,
      overrides: Object.fromEntries(differing.map(({ key, inSettings }) => [key, inSettings])),
    };
  } finally {
    await site.close();
  }
}

async function readLivePlace(
  request: Request,
  interview: Interview | undefined,
): Promise<ReturnType<typeof readPlace>> {
  try {
    return readPlace(request);
  } catch (error) {
    if (!(error instanceof Ambiguous) || !interview) throw error;
    return readPlace({ ...request, place: await interview.liveFile(error.files) });
  }
}

/** The settings file, or the folder where the file alone would tell less. Undefined if later runs could learn nothing. */
function fileToReread(profile: string, settings: FoundSettings, place: string | undefined): string | undefined {
  const again = recognisers[profile]?.readSettings?.(settings.file);
  if (again) return Object.keys(again.options).length < Object.keys(settings.options).length ? place : settings.file;
  return !hasOwnSettings(profile) && isFile(settings.file) ? settings.file : undefined;
}

/** `isOwn`: the profile's own reader found the settings. */
function readPlace({ place, profile }: Request): { profile?: string; settings?: FoundSettings; isOwn?: boolean } {
  if (place === undefined) return { profile };
  if (!existsSync(place)) throw new Refusal(`${place} does not exist`);
  for (const [name, recogniser] of Object.entries(recognisers)) {
    const settings = (profile ?? name) === name ? recogniser.readSettings?.(place) : undefined;
    if (settings) return { profile: name, settings, isOwn: true };
  }
  return { profile, settings: readUsualSettings(place) };
}

/** Adds what the app computes at run time to the request, by asking. */
async function settle(
  request: Request,
  computed: readonly Computed[],
  file: string | undefined,
  interview: Interview | undefined,
): Promise<Request> {
  const isPlace = (key: string): key is "database" | "sessions" => key === "database" || key === "sessions";
  const open = computed.filter(({ key }) => (isPlace(key) ? request[key] : request.options[key]) === undefined);
  if (open.length > 0 && !interview) {
    const lines = open.map(
      ({ key, reason }) => `  ${reason}: add ${isPlace(key) ? `--${key} ` : `--option ${key}=`}VALUE`,
    );
    throw new Refusal([`${file} does not settle everything. An empty VALUE means none.`, ...lines].join("\n"));
  }
  let settled = request;
  for (const each of open) {
    const answer = (await interview?.value(each)) ?? "";
    settled = isPlace(each.key)
      ? { ...settled, [each.key]: answer }
      : { ...settled, options: { ...settled.options, [each.key]: optionValue(answer) } };
  }
  return settled;
}

/** A number, true, false and a JSON list are taken as such. Anything else is text. */
export function optionValue(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

async function recognise(
  site: Site,
  named: string | undefined,
  hints: Hints,
): Promise<{ profile: string; options: Options } | undefined> {
  for (const [profile, recogniser] of Object.entries(recognisers)) {
    const options = (named ?? profile) === profile ? await recogniser.readSchema(site.database, hints) : undefined;
    if (options) return { profile, options };
  }
  return undefined;
}

async function loadProfile(name: string): Promise<Profile> {
  const profile = Object.hasOwn(profiles, name) ? (await profiles[name]?.())?.profile : undefined;
  if (!profile) throw new Refusal(`there is no profile "${name}"; there are ${Object.keys(profiles).join(", ")}`);
  if (!profile.keys.database) throw new Refusal(`the ${name} profile has no database; write its entry by hand`);
  return profile;
}

/** Makes a path absolute, since the config may be in another folder. */
function located(address: string | undefined): string | undefined {
  if (!address) return undefined;
  if (/^sqlite:(?![/$])/.test(address)) return `sqlite:${resolve(address.slice("sqlite:".length))}`;
  if (/^(\$\{|[\w+]+:\/\/)/.test(address) || isDatabaseUrl(address)) return address;
  // PHP's save_path may start with the depth of its folders.
  return /\.(db|sqlite3?)$/.test(address) ? `sqlite:${resolve(address)}` : resolve(address.replace(/^(\d+;){1,2}/, ""));
}

/** Whoever can edit the app must not get sessctl, which may run as root, to read a file for them. */
function refuseReferences(found: unknown): void {
  if (JSON.stringify(found).includes("${")) {
    throw new Refusal("a name or setting of the app holds ${, which the config would expand; write its entry by hand");
  }
}
