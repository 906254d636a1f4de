// Compares an app's entry in the config with what the app's own settings say. No password is compared or shown.
import { existsSync, realpathSync } from "node:fs";
import { basename, resolve } from "node:path";
import { type FoundSettings, ifSettled } from "../../kit/found-settings.ts";
import type { Options, Recogniser } from "../../kit/recogniser.ts";
import { isFile } from "../../kit/settings/files.ts";
import { DEFAULT_PORTS, LOOPBACK, parseUrl } from "../../kit/settings/urls.ts";
import { COMMENT } from "../../kit/settings/usual.ts";
import type { Json } from "../../model/holding.ts";
import { unique } from "../../model/lists.ts";
import { parseDuration } from "../../model/time.ts";
import type { SourceMapping } from "../../sources/mapping.ts";
import { isRedisUrl } from "../../stores/redis/open.ts";
import { readText } from "../../stores/text.ts";

/** The parts of an entry that settings speak of, with references expanded. */
export interface Declared {
  /** What relative paths start from. */
  readonly folder: string;
  readonly database?: string;
  readonly sessions?: string;
  readonly sources?: Readonly<Record<string, Pick<SourceMapping, "kind" | "redis" | "folder" | "prefix">>>;
  readonly options: Options;
}

export interface Difference {
  /** `settings`, `database`, `sessions`, or the name of an option. */
  readonly key: string;
  /** Where the entry has it, if not under the key or among the options. */
  readonly at?: string;
  readonly inSettings: Json;
  readonly inConfig: Json;
}

/** What stands for a value that only the running app knows. */
export const COMPUTED_VALUE = "computed";
/** Those that the express-session and php profiles assume. */
const USUAL_PREFIXES = ["sess:", "PHPREDIS_SESSION:"];
const HOST_SETTING = /\b(?:db|database|pg|postgres|mysql)_?host["']?\s*(?:=>?|[:,])\s*["']?([\w.-]+)/i;

/** Those that bear on a verdict or a purge. An empty text stands for a value that is not set. */
export function differences(
  found: FoundSettings,
  declared: Declared,
  recogniser: Recogniser | undefined,
): Difference[] {
  const { defaults = {}, optional = [], uncompared = [] } = recogniser ?? {};
  const computed = found.computed.filter(({ key }) => !(key in found.secrets));
  // A profile that reads the place of its sessions is not judged by a source that the config adds.
  const sources = recogniser?.readSettings ? [] : Object.entries(declared.sources ?? {});
  const [name, source] = sources.find(([, { kind, redis, folder }]) => kind === "session" && (redis ?? folder)) ?? [];
  const sessions = declared.sessions ?? source?.redis ?? source?.folder;
  const isRedis = isRedisUrl(sessions ?? "");
  const isFolder = sessions !== undefined && !/^sqlite:|:\/\//.test(sessions);
  const places = (database?: string, store?: string): Record<string, Json | undefined> => ({
    database: database && locationOf(database, declared.folder),
    sessions: store && locationOf(store, declared.folder),
  });
  const said = {
    ...found.options,
    ...places(found.database, found.sessions ?? (isRedis ? found.redis : isFolder ? found.sessionFolder : undefined)),
    ...(found.database === undefined && !namesDatabase(found.file, declared) && { database: "" }),
    ...Object.fromEntries(
      computed.map(({ key, inContainer }) => [key, inContainer ? locationOf(inContainer, "/") : COMPUTED_VALUE]),
    ),
  } as Record<string, Json | undefined>;
  const written = { ...declared.options, ...places(declared.database, sessions) };

  const all = unique([...Object.keys(said), ...Object.keys(defaults)]).flatMap((key): Difference[] => {
    const [inSettings, inConfig] = [said[key] ?? defaults[key], written[key] ?? defaults[key]];
    const isSafelyLeftOut = inConfig === undefined && optional.includes(key);
    if (inSettings === undefined || isSafelyLeftOut || uncompared.includes(key)) return [];
    return inConfig !== undefined && covers(inConfig, inSettings)
      ? []
      : [{ key, inSettings, inConfig: inConfig ?? "", ...(key === "sessions" && source && { at: `sources.${name}` }) }];
  });
  const isMapped = declared.sessions === undefined;
  const prefix = isMapped ? (source?.prefix ?? "") : declared.options.prefix?.toString();
  if (isRedis && found.sessionPrefix !== undefined && !findsKeys(prefix, found.sessionPrefix)) {
    const at = isMapped ? `sources.${name}.prefix` : "options.prefix";
    all.push({ key: "sessionPrefix", at, inSettings: found.sessionPrefix, inConfig: prefix ?? "" });
  }
  return found.rival === undefined ? all : [{ key: "settings", inSettings: found.rival, inConfig: found.file }, ...all];
}

/** A shorter prefix finds the same keys, and a library may put a colon after the app's. */
function findsKeys(inConfig: string | undefined, inSettings: string): boolean {
  const prefixes = inConfig === undefined ? USUAL_PREFIXES : [inConfig];
  return prefixes.some((prefix) => inSettings.startsWith(prefix) || prefix === `${inSettings}:`);
}

export function isSameValue(a: Json | undefined, b: Json): boolean {
  const plain = (value: Json | undefined): string =>
    Array.isArray(value) ? JSON.stringify(value.toSorted()) : String(value);
  return plain(a) === plain(b);
}

/** A lifetime that is longer in the config than in the app only keeps entries and exposures for longer. */
function covers(inConfig: Json, inSettings: Json): boolean {
  if (isSameValue(inConfig, inSettings)) return true;
  const [own, theirs] = [inConfig, inSettings].map((value) => parseDuration(String(value)));
  if (theirs !== undefined) return inConfig === "" || (own !== undefined && own >= theirs);
  const [here, there] = [inConfig, inSettings].map(realPath);
  return here !== undefined && here === there;
}

/** Deployments often link each release's folder to the same files. */
function realPath(location: Json): string | undefined {
  const [, path] = /^(?:sqlite:)?(\/.*)$/s.exec(String(location)) ?? [];
  return path !== undefined && existsSync(path) ? realpathSync(path) : undefined;
}

/** A file in a form that no reader knows vouches for the database by holding its name and its host, outside comments. */
function namesDatabase(file: string, { database, folder }: Declared): boolean {
  if (database === undefined || !isFile(file)) return false;
  const location = locationOf(database, folder).replace(/\?.*/, "");
  const text = readText(file).replace(COMMENT, "");
  const words = text.split(/[^\p{L}\p{N}_.$-]+/u);
  const host = /:\/\/(.*):\d+\//.exec(location)?.[1];
  const named = HOST_SETTING.exec(text)?.[1]?.toLowerCase().replace(LOOPBACK, "localhost");
  const namesHost = host === undefined || (named ? named === host : host === "localhost" || words.includes(host));
  return namesHost && words.includes(basename(location));
}

/** One spelling for each place, without the login and the options that only say how to connect. */
export function locationOf(address: string, folder: string): string {
  if (/^sqlite:/i.test(address)) return `sqlite:${resolve(folder, address.replace(/^sqlite:(\/\/)?|\?.*/gi, ""))}`;
  if (!address.includes("://")) return resolve(folder, address);
  // With a bare / or ? in the password, part of it would pass for the host or the database.
  const url = /:\/\/[^/?]*[/?].*@/.test(address) ? undefined : ifSettled(() => parseUrl(address, "the URL"))();
  if (url === undefined) return "a malformed URL";
  const engine = url.scheme
    .toLowerCase()
    .replace("postgresql", "postgres")
    .replace("mariadb", "mysql")
    .replace("rediss", "redis");
  const { host = "localhost", port = DEFAULT_PORTS[engine], database = engine === "redis" ? "0" : "", query } = url;
  const parameters = ["host", "socket", "master", "schema"].flatMap((name) => {
    const value = query.get(name);
    return value === null || value === "public" ? [] : `${name}=${value}`;
  });
  const server = `${LOOPBACK.test(host) ? "localhost" : host.toLowerCase()}${port ? `:${port}` : ""}`;
  return `${engine}://${server}/${database}${parameters.length > 0 ? "?" : ""}${parameters.join("&")}`;
}
