// Reads the `.env` files of an app that has no reader of its own, and looks for stores in the usual places beside them.
import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { unique } from "../../model/lists.ts";
import { collect, type FoundSettings, ifSettled, readLive, Unsettled } from "../found-settings.ts";
import { readEnv } from "./env.ts";
import { folderOf, isFile } from "./files.ts";
import { Settings } from "./values.ts";

/** In the order in which Next.js, Vite and dotenv-flow prefer them in production. */
const ENV_FILES = [".env.production.local", ".env.local", ".env.production", ".env"];
const DATABASE_VARIABLES = ["DATABASE_URL", "DATABASE_URI", "POSTGRES_URL", "MYSQL_URL", "DB_URL"];
const REDIS_VARIABLES = ["SESSION_REDIS_URL", "REDIS_SESSION_URL", "REDIS_URL", "REDIS_URI"];
const SQLITE_FILE = /\.(db|sqlite3?)$/;
const SESSION_FILE = /\/sessions?\.\w+$/;

/** `place` is the app's folder or one of its files. Without any settings file, the result names the folder. */
export function readUsualSettings(place: string): FoundSettings {
  const named = isFile(place) ? place : undefined;
  const folder = folderOf(place);
  const isEnv = named === undefined || basename(named).startsWith(".env");
  const files = isEnv ? ENV_FILES.map((name) => join(folder, name)).filter(isFile) : [];
  const variablesOf = (file: string): Settings => new Settings(readEnv(file, /\s#/));
  const nameIn = (file: string, names: readonly string[]): string | undefined =>
    names.find((name) => variablesOf(file).keys().includes(name));

  const read = (file: string): FoundSettings => {
    // A variable that the file lacks comes from the others.
    const variable = (names: readonly string[]) => (): string | undefined => {
      const source = [file, ...files].find((each) => nameIn(each, names));
      return source && variablesOf(source).text(nameIn(source, names) ?? "");
    };
    const redis = ifSettled(variable(REDIS_VARIABLES))();
    const database = (): string | undefined => databaseOf(variable(DATABASE_VARIABLES)(), folder);
    return { ...collect(file, { database, sessions: () => undefined, options: {} }), redis };
  };
  const naming = files.filter((file) => nameIn(file, DATABASE_VARIABLES));
  const nothing = { file: folder, options: {}, secrets: {}, computed: [] };
  return readLive(naming.length > 0 ? naming : files.slice(0, 1), named, read) ?? nothing;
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
function databaseOf(url: string | undefined, folder: string): string | undefined {
  if (url === undefined || /^(postgres(ql)?|mysql|mariadb):/.test(url)) return url;
  // Libraries disagree on how many slashes make a path absolute, and on where a relative one starts.
  const path = url.replace(/^(sqlite3?:|file:)?[./]*/, "/").replace(/\?.*/, "");
  const isAbsolute = /^(sqlite3?:|file:)?\//.test(url) && isFile(path);
  const beside = unique([join(folder, path), ...pathsIn(folder)]).filter((file) => file.endsWith(path) && isFile(file));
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
