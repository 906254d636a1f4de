// Reads an app's own settings again, as every run does: do they still name these stores, and who else signs people in?
import { existsSync } from "node:fs";
import { type Backend, type FoundSettings, hasDatabase } from "../../kit/found-settings.ts";
import { hasOwnSettings, type Options } from "../../kit/recogniser.ts";
import { readService } from "../../kit/settings/compose/apps.ts";
import { readProject } from "../../kit/settings/compose/project.ts";
import { readUsualSettings } from "../../kit/settings/usual.ts";
import { messageOf, Refusal } from "../../model/errors.ts";
import type { Exposure, Json } from "../../model/holding.ts";
import { uniqueBy } from "../../model/lists.ts";
import type { Site } from "../../sources/site.ts";
import type { LoadedProfile } from "../profiles.ts";
import type { AppConfig } from "../schema.ts";
import { COMPUTED_VALUE, type Difference, differences, isSameValue } from "./differences.ts";

export interface Reread {
  /** Sentences that each say what differs, and how to settle it. */
  readonly differences: readonly string[];
  readonly exposures: readonly Exposure[];
}

export function reread(site: Site, profile: LoadedProfile, config: AppConfig): Reread {
  const recogniser = profile.recognise;
  const options = (config.options ?? {}) as Options;
  const unknownAmong = (found: readonly Backend[] = []): Exposure[] => {
    const all = [...found, ...(recogniser?.backendsIn?.(options) ?? [])];
    const unknown = all.filter(({ name }) => !recogniser?.knowsBackend?.(name, options));
    const exposures = unknown.map((backend) => backendExposure(site, backend));
    return uniqueBy(exposures, ({ code }) => code).filter(({ code }) => !config.ignore?.includes(code));
  };
  if (config.settings === undefined) return { differences: [], exposures: unknownAmong() };

  const path = site.path(config.settings);
  try {
    const found = readAgain(path, config.service, profile);
    const unsettled = differences(found, { ...config, folder: site.folder, options }, recogniser).filter(
      ({ key, inSettings }) => !isSameValue(config.overrides?.[key], inSettings),
    );
    return {
      differences: unsettled.map((difference) => describe(site, path, difference)),
      exposures: unknownAmong(found.backends),
    };
  } catch (error) {
    const problem = `the app's settings cannot be read, so its stores may have moved: ${messageOf(error)}. Check apps.${site.name}.settings`;
    return { differences: [problem], exposures: unknownAmong() };
  }
}

/** The variables of this process are left out, so that every run reads the same, whoever starts it. */
export function readAgain(path: string, service: string | undefined, profile: LoadedProfile): FoundSettings {
  const { name, recognise: recogniser } = profile;
  if (!existsSync(path)) throw new Refusal(`${path} does not exist, or this user may not see it`);
  if (service !== undefined) {
    const { settings } = readService(readProject(path), service, [profile]);
    if (hasDatabase(settings)) return settings;
    throw new Refusal(`in ${path}, the service ${service} shows no database`);
  }
  const found = recogniser?.readSettings?.(path);
  if (found === undefined && hasOwnSettings(recogniser))
    throw new Refusal(`${path} does not hold the settings of ${name}`);
  return found ?? readUsualSettings(path);
}

function describe({ name }: Site, file: string, { key, at, inSettings, inConfig }: Difference): string {
  const shown = (value: Json): string => (value === "" ? "not set" : JSON.stringify(value));
  const place = at ?? (["settings", "database", "sessions"].includes(key) ? key : `options.${key}`);
  const theirs = inSettings === COMPUTED_VALUE ? "computed at run time" : shown(inSettings);
  const fact =
    key === "settings"
      ? `in production the app would load ${inSettings} in place of ${file}`
      : `by ${file}, ${key} is ${theirs}; in the config it is ${shown(inConfig)}`;
  return `${fact}. Correct apps.${name}.${place} or, if the config is right, add under apps.${name}.overrides: ${key}: ${JSON.stringify(inSettings)}`;
}

function backendExposure({ name: app }: Site, { setting, name }: Backend): Exposure {
  const isComputed = name === COMPUTED_VALUE;
  const code = `backend/${(isComputed ? setting : name).toLowerCase().replace(/[^a-z\d]+/g, "-")}`;
  return {
    code,
    appWide: true,
    summary: isComputed
      ? `The app computes ${setting} at run time, so something that sessctl does not know may sign the account in.`
      : `The app has ${name} in ${setting}. sessctl does not know it, and it may still sign the account in.`,
    remedy: `End what it has issued to the person, then accept this. If it lets no closed account in, add ${code} to apps.${app}.ignore.`,
  };
}
