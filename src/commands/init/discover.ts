// Works out an app's entry from its settings, its schema and what the operator says.

import { differences } from "../../config/evidence/differences.ts";
import { readAgain } from "../../config/evidence/reread.ts";
import { expand } from "../../config/expand.ts";
import { problemsOf, wording } from "../../config/problems.ts";
import { type LoadedProfile, loadProfile, shippedProfiles } from "../../config/profiles.ts";
import { type FoundSettings, hasDatabase } from "../../kit/found-settings.ts";
import { decidingOptions, secretOptions } from "../../kit/options.ts";
import { storesOf } from "../../kit/profile.ts";
import type { Hints, Options } from "../../kit/recogniser.ts";
import { hasOwnSettings } from "../../kit/recogniser.ts";
import { folderOf, isFile } from "../../kit/settings/files.ts";
import { usualPlaces } from "../../kit/settings/usual.ts";
import { Refusal } from "../../model/errors.ts";
import { Site } from "../../sources/site.ts";
import { isDatabaseUrl } from "../../stores/sql/open.ts";
import { located, problemWithStore, refuseMissing } from "./addresses.ts";
import { type Draft, draftMapping } from "./draft/draft.ts";
import { ownKeys } from "./draft/own-keys.ts";
import type { Place } from "./places.ts";
import { type Answers, type Check, type Interview, settle, withShellValues } from "./questions.ts";

const FROM_SHELL =
  "The database's URL came from this shell's variables. Later runs do not read those, so they cannot see it move.";
const SIGN_IN_FIRST = "If the app makes it at the first sign-in, sign in once";

export interface Request extends Answers {
  readonly profile?: string;
}

/** An app, with its passwords still in it. */
export interface Discovery {
  readonly profile: string;
  /** The path of a profile that is not shipped. */
  readonly profileFile?: string;
  readonly settingsFile?: string;
  /** Where `settingsFile` is a compose file. */
  readonly service?: string;
  readonly notes?: readonly string[];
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

/** The profiles that an app may have. */
export async function candidatesFor(profile: string | undefined): Promise<LoadedProfile[]> {
  if (profile === undefined) return shippedProfiles();
  const chosen = await loadProfile(profile);
  if (storesOf(chosen).database) return [chosen];
  throw new Refusal(`the ${chosen.name} profile has no database; add --server or --via`);
}

/** Only reads. `folder` is the config's, which references start from. */
export async function discover(
  request: Request,
  place: Place,
  folder: string,
  interview?: Interview,
): Promise<Discovery> {
  if (place.problem !== undefined) throw new Refusal(place.problem);
  const candidates = await candidatesFor(request.profile);
  const { reader, settings, path, compose } = place;
  const named = request.profile === undefined ? reader : candidates[0];
  const hasSettings = hasOwnSettings(reader?.recognise);
  // What lies beside a container's code is not known to be what the container uses.
  const usual = path === undefined || hasSettings || compose ? {} : usualPlaces(folderOf(path));
  const expanded = <T>(value: T): T => expand(value, [], folder) as T;
  const checkStore =
    (key: string): Check =>
    (answer) =>
      problemWithStore(key, answer, folder);

  const lacksDatabase = settings !== undefined && !hasDatabase(settings) && usual.database === undefined;
  const wanted = [...(settings?.computed.map(({ key }) => key) ?? []), ...(lacksDatabase ? ["database"] : [])];
  const inShell = wanted.length > 0 ? place.withShell?.(shellVariables()) : undefined;
  refuseReferences([settings, usual, inShell]);
  const informed = inShell ? withShellValues(request, wanted, inShell) : request;
  const notes = informed.database && request.database === undefined ? [FROM_SHELL] : [];
  const given = await settle(informed, settings, { profile: named, interview, checkStore });
  const database = located(given.database ?? settings?.database ?? usual.database);
  if (database === undefined) {
    const where = compose ? `the service ${compose.service}` : path;
    throw new Refusal(`found no app's settings in ${where} that say which database it uses. Add --database URL`);
  }
  let sessions = located(given.sessions ?? settings?.sessions);

  const site = new Site("init", folder, expanded(database), Date.now);
  try {
    if (isDatabaseUrl(expanded(database))) refuseMissing(expanded(database), folder);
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
      if (given.sessions === undefined) sessions ??= settings?.sessionFolder ?? usual.sessions;
      draft = await draftMapping(
        site,
        {
          sessions: takesSessions ? false : sessions,
          expanded,
          ask: interview && (async () => located(await interview.sessions(checkStore("sessions")))),
        },
        path,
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
      notes,
      draft,
    };
    if (sessions !== undefined) refuseMissing(expanded(sessions), folder, SIGN_IN_FIRST);
    const settingsFile = settings && fileToReread(profile, settings, place);
    if (settingsFile === undefined) return entry;
    const sources = Object.fromEntries(
      (draft?.guesses ?? []).flatMap(({ write }) =>
        write?.at[0] === "sources" ? [[write.at[1], Object(write.value)]] : [],
      ),
    );
    const declared = { folder, ...expanded({ database, sessions, options, sources }) };
    const differing = differences(readAgain(settingsFile, compose?.service, profile), declared, recogniser);
    return {
      ...entry,
      settingsFile,
      service: compose?.service,
      overrides: Object.fromEntries(differing.map(({ key, inSettings }) => [key, inSettings])),
    };
  } catch (error) {
    // There is no entry yet, so the flag is what the operator can change.
    if (error instanceof Refusal) error.message = error.message.replace("apps.init.sessions", "--sessions");
    throw error;
  } finally {
    await site.close();
  }
}

/** The settings file, or the folder where the file alone would tell less. Undefined if later runs could learn nothing. */
function fileToReread(profile: LoadedProfile, settings: FoundSettings, { path, compose }: Place): string | undefined {
  if (compose) return hasDatabase(settings) ? compose.file : undefined;
  const again = profile.recognise?.readSettings?.(settings.file);
  if (again) return Object.keys(again.options).length < Object.keys(settings.options).length ? path : settings.file;
  return !hasOwnSettings(profile.recognise) && isFile(settings.file) ? settings.file : undefined;
}

function shellVariables(): Map<string, string> {
  return new Map(Object.entries(process.env).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])));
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

/** Whoever can edit the app must not get sessctl, which may run as root, to read a file for them. */
function refuseReferences(found: unknown): void {
  if (JSON.stringify(found).includes("${")) {
    throw new Refusal("a name or setting of the app holds ${, which the config would expand; write its entry by hand");
  }
}
