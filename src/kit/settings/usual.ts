// Reads the `.env` files of an app that has no reader of its own, and looks for stores in the usual places beside them.
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { unique } from "../../model/lists.ts";
import { readText } from "../../stores/text.ts";
import { collect, type FoundSettings, ifSettled, readLive, Unsettled } from "../found-settings.ts";
import { readEnv } from "./env.ts";
import { folderOf, isFile } from "./files.ts";
import { HOST, type Runtime, type Variables, variablesOf } from "./runtime.ts";
import { Settings } from "./values.ts";

/** In the order in which Next.js, Vite and dotenv-flow prefer them in production. */
const ENV_FILES = [".env.production.local", ".env.local", ".env.production", ".env"];
const DATABASE_VARIABLES = ["DATABASE_URL", "DATABASE_URI", "POSTGRES_URL", "MYSQL_URL", "DB_URL"];
const REDIS_VARIABLES = ["SESSION_REDIS_URL", "REDIS_SESSION_URL", "REDIS_URL", "REDIS_URI"];
const SESSION_FOLDER = "sessions?[._]?(?:save_?path|(?:file_?|store_?)?(?:dir|directory|folder)|(?:file|store)_?path)";
const SESSION_PREFIX = "sessions?[._]?(?:redis_?|key_?|store_?)*prefix";
export const COMMENT = /^[ \t]*(?:#|;|\/\/).*|^[ \t]*\/\*[\s\S]*?\*\//gm;
const SQLITE_FILE = /\.(db|sqlite3?)$/;
const SESSION_FILE = /\/sessions?\.\w+$/;

/** `place` is the app's folder or one of its files. Without any settings file, the result names the folder. */
export function readUsualSettings(place: string, runtime: Runtime = HOST): FoundSettings {
  const named = isFile(place) ? place : undefined;
  const folder = folderOf(place);
  if (runtime.container) return readUsualVariables(runtime, folder);
  if (runtime.shell)
    return storesIn(place, [variablesOf(runtime, envFilesIn(folder))], (url) => databaseOf(url, folder));
  const isEnv = named === undefined || basename(named).startsWith(".env");
  const files = isEnv ? ENV_FILES.map((name) => join(folder, name)).filter(isFile) : [];

  const read = (file: string): FoundSettings => {
    // A variable that the file lacks comes from the others.
    const layers = [file, ...files].map((each) => readEnv(each, /\s#/));
    const found = storesIn(file, layers, (url) => databaseOf(url, folder));
    return isEnv ? found : { ...found, ...sessionsInText(file) };
  };
  const naming = files.filter((file) => DATABASE_VARIABLES.some((name) => readEnv(file, /\s#/).has(name)));
  const nothing = { file: folder, options: {}, secrets: {}, computed: [] };
  return readLive(naming.length > 0 ? naming : files.slice(0, 1), named, read) ?? nothing;
}

/** For an app in a container, whose files are in `folder` if this host has them. The addresses are the container's. */
export function readUsualVariables(runtime: Runtime, folder: string | undefined): FoundSettings {
  const files = folder === undefined ? [] : envFilesIn(folder);
  return storesIn(folder ?? "/", [runtime.container ?? new Map(), variablesOf(runtime, files)], (url) => {
    const [, path] = /^(?:sqlite3?|file):\/*(\/[^/.][^?]*)/.exec(url) ?? [];
    if (path !== undefined && isFile(runtime.onHost(path) ?? "")) return `sqlite:${path}`;
    return databaseOf(url.replace(/^((?:sqlite3?:|file:)?)\/+/, "$1./"), folder);
  });
}

function envFilesIn(folder: string): string[] {
  return ENV_FILES.toReversed().map((name) => join(folder, name));
}

/** An earlier layer of variables wins. */
function storesIn(file: string, layers: readonly Variables[], addressOf: (url: string) => string): FoundSettings {
  const variable = (isWanted: (layer: Variables) => string | undefined) => (): string | undefined => {
    const layer = layers.find(isWanted);
    return layer && new Settings(layer).text(isWanted(layer) ?? "");
  };
  const among = (names: readonly string[]) => variable((layer) => names.find((name) => layer.has(name)));
  const like = (pattern: RegExp): string | undefined =>
    ifSettled(variable((layer) => [...layer.keys()].find((name) => pattern.test(name))))();
  const database = (): string | undefined => {
    const url = among(DATABASE_VARIABLES)();
    return url && addressOf(url);
  };
  const folder = like(new RegExp(`${SESSION_FOLDER}$`, "i"));
  return {
    ...collect(file, { database, sessions: () => undefined, options: {} }),
    redis: ifSettled(among(REDIS_VARIABLES))(),
    sessionFolder: folder && resolve(folderOf(file), folder),
    sessionPrefix: like(new RegExp(`${SESSION_PREFIX}$`, "i")),
  };
}

/** A file in a form that no reader knows shows these by a setting's name, followed by one literal value. */
function sessionsInText(file: string): Pick<FoundSettings, "sessionFolder" | "sessionPrefix"> {
  const text = readText(file).replace(COMMENT, "");
  const valueAfter = (name: string): string | undefined => {
    const pattern = String.raw`(?:${name})["']?\]?\s*(?:=>?|[:,(])\s*(?:["']([^"'$\n]+)["']\s*(?:[,;)}]|$)|(/[^\s;]+))`;
    const [only, other] = unique([...text.matchAll(new RegExp(pattern, "gim"))].map((match) => match[1] ?? match[2]));
    return other === undefined ? only : undefined;
  };
  const folder = valueAfter(String.raw`${SESSION_FOLDER}|FileStore\(\{[^{}]{0,200}?\bpath`);
  return {
    // PHP's save_path may start with the depth of its folders, or be a server's address.
    sessionFolder:
      folder && !folder.includes("://") ? resolve(dirname(file), folder.replace(/^(\d+;)+/, "")) : undefined,
    sessionPrefix: valueAfter(String.raw`${SESSION_PREFIX}|RedisStore\(\{[^{}]{0,200}?\bprefix`),
  };
}

/** What lies in the folder: its only SQLite file, and a file or folder that is named for sessions. */
export function usualPlaces(folder: string): { database?: string; sessions?: string } {
  const paths = pathsIn(folder);
  const [only, other] = paths.filter((path) => SQLITE_FILE.test(path) && !SESSION_FILE.test(path));
  const store = paths.find((path) => SQLITE_FILE.test(path) && SESSION_FILE.test(path));
  return {
    database: only && !other ? `sqlite:${only}` : undefined,
    sessions: store ? `sqlite:${store}` : paths.find((path) => path.endsWith("/sessions")),
  };
}

/** A file that the URL does not name is a developer's copy, where an offboarding would prove nothing. */
function databaseOf(url: string, folder: string | undefined): string {
  if (/^(postgres(ql)?|mysql|mariadb):/.test(url)) return url;
  // Libraries disagree on how many slashes make a path absolute, and on where a relative one starts.
  const path = url.replace(/^(sqlite3?:|file:)?[./]*/, "/").replace(/\?.*/, "");
  const isAbsolute = /^(sqlite3?:|file:)?\//.test(url) && isFile(path);
  const beside = unique(folder ? [join(folder, path), ...pathsIn(folder)] : []).filter(
    (file) => file.endsWith(path) && isFile(file),
  );
  const [only, other] = isAbsolute ? [path] : beside;
  if (!only || other) throw new Unsettled("the database's URL names no single SQLite file, PostgreSQL or MySQL");
  return `sqlite:${only}`;
}

function pathsIn(folder: string): string[] {
  const places = ["", "data", "db", "prisma"]
    .map((place) => join(folder, place))
    .filter((place) => existsSync(`${place}/`));
  return places.flatMap((place) => readdirSync(place).map((name) => join(place, name)));
}
