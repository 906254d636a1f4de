// Finds the apps in what init was given: a folder, a settings file, or the services of a compose project.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { locationOf } from "../../config/evidence/differences.ts";
import type { LoadedProfile } from "../../config/profiles.ts";
import { Ambiguous, type FoundSettings } from "../../kit/found-settings.ts";
import { likelyServices, readService } from "../../kit/settings/compose/apps.ts";
import { isWithin, serviceAt } from "../../kit/settings/compose/container.ts";
import { composeFilesIn, isComposeFile, readProject } from "../../kit/settings/compose/project.ts";
import { isFile } from "../../kit/settings/files.ts";
import { HOST, type Variables } from "../../kit/settings/runtime.ts";
import { readUsualSettings } from "../../kit/settings/usual.ts";
import { messageOf, Refusal } from "../../model/errors.ts";
import { groupBy } from "../../model/lists.ts";

/** One app, as its files describe it. */
export interface Place {
  /** The profile whose own reader found the settings. */
  readonly reader?: LoadedProfile;
  readonly settings?: FoundSettings;
  /** The app's folder or settings file on this host. */
  readonly path?: string;
  readonly compose?: { readonly file: string; readonly service: string; readonly project: string };
  /** Why a service's settings could not be read. */
  readonly problem?: string;
  /** Reads the settings again, with these variables where no file sets one. */
  withShell?(shell: Variables): FoundSettings;
}

type Readers = readonly LoadedProfile[];

/** Never empty. `choose` says which of several files the running app uses. */
export async function findPlaces(
  path: string | undefined,
  service: string | undefined,
  readers: Readers,
  choose?: (files: readonly string[]) => Promise<string>,
): Promise<Place[]> {
  if (path === undefined) return [{}];
  if (!existsSync(path)) throw new Refusal(`${path} does not exist`);
  try {
    return placesAt(path, service, readers);
  } catch (error) {
    if (!(error instanceof Ambiguous) || !choose) throw error;
    return placesAt(await choose(error.files), service, readers);
  }
}

function placesAt(path: string, service: string | undefined, readers: Readers): Place[] {
  const files = isFile(path) ? [path].filter(isComposeFile) : composeFilesIn(path);
  const [file, other] = files;
  if (service !== undefined) {
    if (other) throw new Ambiguous(files);
    if (!file) throw new Refusal(`--service needs a compose file, and ${path} has none`);
    return [servicePlace(file, service, readers)];
  }
  if (isFile(path)) {
    const places = file ? appsOf(file, readers) : [hostPlace(path, readers)];
    if (places.length > 0) return places;
    throw new Refusal(`no service of ${path} shows an app's database. Add --service NAME and --database URL`);
  }
  const [apps = [], rivals = []] = file ? files.map((each) => appsOf(each, readers)) : [appsAround(path, readers)];
  if (apps.length + rivals.length === 0) return [hostPlace(path, readers)];
  if (other) throw new Ambiguous(files);
  return withOwnApp(path, apps, readers);
}

function hostPlace(path: string, readers: Readers): Place {
  for (const reader of readers) {
    const read = reader.recognise?.readSettings;
    const settings = read?.(path);
    if (settings) return { reader, settings, path, withShell: (shell) => read?.(path, { ...HOST, shell }) ?? settings };
  }
  return { path, settings: readUsualSettings(path), withShell: (shell) => readUsualSettings(path, { ...HOST, shell }) };
}

function servicePlace(file: string, service: string, readers: Readers): Place {
  const project = readProject(file);
  const { code, ...app } = readService(project, service, readers);
  return {
    ...app,
    path: code,
    compose: { file, service, project: project.name },
    withShell: (shell) => readService(readProject(file, shell), service, readers).settings,
  };
}

/** A worker or a scheduler runs the same app as the service for the web, and is left out. */
function appsOf(file: string, readers: Readers): Place[] {
  const project = readProject(file);
  const places = likelyServices(project).flatMap((service): Place[] => {
    try {
      const place = servicePlace(file, service, readers);
      return place.reader || storeOf(place) ? [place] : [];
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return [{ compose: { file, service, project: project.name }, problem: messageOf(error) }];
    }
  });
  const isConfigured = ({ compose }: Place): boolean => {
    const { environment = [], env_file: files = [] } = project.services.get(compose?.service ?? "") ?? {};
    return environment.length + files.length > 0;
  };
  // Without the app's variables, a service that only shares its files would show the defaults of the code.
  const onlySharesFiles = (place: Place): boolean =>
    !isConfigured(place) && places.some((each) => each.path === place.path && isConfigured(each));
  const identity = (place: Place): string => {
    const { prefix, tablePrefix } = place.settings?.options ?? {};
    const store = storeOf(place);
    return JSON.stringify(store?.includes(":") ? [store, prefix ?? tablePrefix] : (place.path ?? place.compose));
  };
  const ordered = places.toSorted((a, b) => Number(Boolean(b.reader)) - Number(Boolean(a.reader)));
  const apps = ordered.filter((place) => place.problem !== undefined || !onlySharesFiles(place));
  return [...groupBy(apps, identity).values()].flatMap((same) => same.slice(0, 1));
}

/** The folder may be a volume of a project whose compose file is above it. */
function appsAround(folder: string, readers: Readers): Place[] {
  const file = [dirname(folder), join(folder, "../..")].flatMap(composeFilesIn)[0];
  try {
    const apps = file === undefined ? [] : appsOf(file, readers);
    return apps.filter(({ path }) => path !== undefined && isWithin(path, folder));
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}

/** An app that runs on the host may still have a compose file in its folder, for its developers. */
function withOwnApp(folder: string, apps: readonly Place[], readers: Readers): Place[] {
  const own = apps.find(({ path }) => path === folder);
  const onHost = unlessAmbiguous(() => hostPlace(folder, readers));
  const [database, file] = [storeOf(onHost), apps[0]?.compose?.file ?? ""];
  const host = /:\/\/(.*):\d+\//.exec(database ?? "")?.[1];
  const worksOnHost = onHost.settings?.database !== undefined && !(host && serviceAt(readProject(file), host));
  if (!worksOnHost) return [...apps];
  if (!own) return onHost.reader ? [onHost, ...apps] : [...apps];
  if (storeOf(own) !== database) throw new Ambiguous([file, onHost.settings?.file ?? folder]);
  return apps.map((app) => (app === own && own.settings?.database === undefined ? onHost : app));
}

function unlessAmbiguous(read: () => Place): Place {
  try {
    return read();
  } catch (error) {
    if (error instanceof Ambiguous) return {};
    throw error;
  }
}

/** Where the database is, or why that is not known. */
function storeOf({ settings }: Place): string | undefined {
  const open = settings?.computed.find(({ key }) => key === "database");
  const address = settings?.database ?? open?.inContainer;
  return address === undefined ? open?.key : locationOf(address, "/");
}

/** What the app might be called, from the closest word to the widest. */
export function namesOf({ path, compose }: Place): string[] {
  if (compose) return [compose.service, compose.project];
  return path === undefined || isFile(path) ? [] : [basename(path)];
}
