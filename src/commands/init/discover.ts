// Works out an app's entry from its settings, its schema and what the operator says.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { differences } from "../../config/evidence/differences.ts";
import { expand } from "../../config/expand.ts";
import { problemsOf, wording } from "../../config/problems.ts";
import { type LoadedProfile, loadProfile, shippedProfiles } from "../../config/profiles.ts";
import { Ambiguous, type Computed, type FoundSettings } from "../../kit/found-settings.ts";
import { decidingOptions, secretOptions } from "../../kit/options.ts";
import { storesOf } from "../../kit/profile.ts";
import type { Hints, Options } from "../../kit/recogniser.ts";
import { hasOwnSettings } from "../../kit/recogniser.ts";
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
  value(computed: Computed, isSecret: boolean): Promise<string>;
  sessions(): Promise<string>;
  /** Which of these files the running app uses. */
  liveFile(files: readonly string[]): Promise<string>;
}

/** An app, with its passwords still in it. */
export interface Discovery {
  readonly profile: string;
  /** The path of a profile that is not shipped. */
  readonly profileFile?: string;
  readonly settingsFile?: string;
  /** What the settings say where the entry says otherwise. */
  readonly overrides?: Options;
  readonly database?: string;
  /** Where a system with no database is. */
  readonly addresses?: { readonly server?: string; readonly via?: readonly string[] };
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
  const chosen = request.profile === undefined ? undefined : await loadProfile(request.profile);
  if (chosen && !storesOf(chosen).database) {
    throw new Refusal(`the ${chosen.name} profile has no database; give its address with --server or --via`);
  }
  const candidates = chosen ? [chosen] : await shippedProfiles();
  const { reader, settings } = await readLivePlace(request.place, candidates, interview);
  const named = chosen ?? reader;
  const hasSettings = hasOwnSettings(reader?.recognise);
  const usual = request.place === undefined || hasSettings ? {} : usualPlaces(folderOf(request.place));
  refuseReferences([settings, usual]);
  const given = await settle(request, settings, named ? secretOptions(named.options) : [], interview);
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
    const recognised = await recognise(site, named ? [named] : candidates, {
      sessions: expanded(sessions),
      known,
      hasSettings,
    });
    const profile = named ?? recognised?.profile ?? (await loadProfile("custom"));
    const { name, recognise: recogniser } = profile;
    const takesSessions = "sessions" in profile.stores;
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
    if (profile.accounts === "required") {
      if (given.sessions === undefined) sessions ??= usual.sessions;
      draft = await draftMapping(
        site,
        {
          sessions: takesSessions ? false : sessions,
          expanded,
          ask: interview && (async () => located(await interview.sessions())),
        },
        request.place,
      );
      refuseReferences(JSON.stringify(draft).replaceAll(JSON.stringify(sessions ?? ""), ""));
    } else if (sessions !== undefined && !takesSessions) {
      throw new Refusal(`the ${name} profile takes no --sessions`);
    }
    if (!takesSessions) sessions = undefined;
    const opened = { options: checked.data, sessions: expanded(sessions), accounts: draft?.accounts };
    const { accounts } = await profile.open(site, opened);
    const mayShareSessions = "sessionKeys" in profile.options.shape && !options.sessionKeys;
    const folderOfSessions = mayShareSessions ? site.mappings.get("sessions") : undefined;
    if (folderOfSessions) {
      const { keys, doubt } = await ownKeys(site, accounts, folderOfSessions);
      if (doubt) throw new Refusal(`${sessions}: ${doubt}. Add --option 'sessionKeys=["KEY", …]'`);
      if (keys) options.sessionKeys = keys;
    }
    const profileFile = profile.file?.isShipped === false ? profile.file.path : undefined;
    const deciding = await recogniser?.deciding?.(site, { sessions, known: expanded(options) });
    const undeclared = (deciding ?? decidingOptions(profile.options)).filter((key) => options[key] === undefined);
    const entry = {
      profile: name,
      profileFile,
      database,
      sessions,
      ...apart(profile, options, secrets),
      undeclared,
      draft,
    };
    const settingsFile = settings && fileToReread(profile, settings, request.place);
    if (!settings || settingsFile === undefined) return entry;
    const declared = { folder, ...expanded({ database, sessions: sessions ?? located(given.sessions), options }) };
    const differing = differences(readPlace(settingsFile, candidates).settings ?? settings, declared, recogniser);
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
  place: string | undefined,
  candidates: readonly LoadedProfile[],
  interview?: Interview,
): Promise<Place> {
  try {
    return readPlace(place, candidates);
  } catch (error) {
    if (!(error instanceof Ambiguous) || !interview) throw error;
    return readPlace(await interview.liveFile(error.files), candidates);
  }
}

/** The settings file, or the folder where the file alone would tell less. Undefined if later runs could learn nothing. */
function fileToReread(profile: LoadedProfile, settings: FoundSettings, place: string | undefined): string | undefined {
  const again = profile.recognise?.readSettings?.(settings.file);
  if (again) return Object.keys(again.options).length < Object.keys(settings.options).length ? place : settings.file;
  return !hasOwnSettings(profile.recognise) && isFile(settings.file) ? settings.file : undefined;
}

interface Place {
  /** The profile whose own reader found the settings. */
  readonly reader?: LoadedProfile;
  readonly settings?: FoundSettings;
}

function readPlace(place: string | undefined, candidates: readonly LoadedProfile[]): Place {
  if (place === undefined) return {};
  if (!existsSync(place)) throw new Refusal(`${place} does not exist`);
  for (const reader of candidates) {
    const settings = reader.recognise?.readSettings?.(place);
    if (settings) return { reader, settings };
  }
  return { settings: readUsualSettings(place) };
}

/** Adds what the app computes at run time to the request, by asking. */
async function settle(
  request: Request,
  { computed = [], file }: Partial<FoundSettings> = {},
  secrets: readonly string[],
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
    const answer = (await interview?.value(each, secrets.includes(each.key))) ?? "";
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
  candidates: readonly LoadedProfile[],
  hints: Hints,
): Promise<{ profile: LoadedProfile; options: Options } | undefined> {
  for (const profile of candidates) {
    const options = await profile.recognise?.readSchema(site.database, hints);
    if (options) return { profile, options };
  }
  return undefined;
}

/** A secret that was typed in goes to a file of its own, like one that was read. */
export function apart(
  profile: LoadedProfile,
  options: Options,
  read: Discovery["secrets"],
): Pick<Discovery, "options" | "secrets"> {
  const marked = secretOptions(profile.options);
  const [open, secrets] = [{ ...options }, { ...read }];
  for (const [key, value] of Object.entries(options)) {
    if (!marked.includes(key) || typeof value !== "string" || value.includes("${")) continue;
    secrets[key] = value;
    delete open[key];
  }
  return { options: open, secrets };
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
