import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { readEnv } from "../../../kit/settings/env.ts";
import { firstFile } from "../../../kit/settings/files.ts";
import { textOf, type Value } from "../../../kit/settings/values.ts";

/** The usual places of an app that has no settings reader: DATABASE_URL, else one SQLite file, and `sessions`. */
export function usualPlaces(folder: string): { database?: string; sessions?: string } {
  const [url] = [".env.local", ".env"].flatMap((name) => {
    const env = firstFile(folder, name);
    return (env && readEnv(env, /\s#/).get("DATABASE_URL")) || [];
  });
  const paths = ["", "data", "db", "prisma"].flatMap((place) => list(join(folder, place)));
  const files = paths.filter((path) => /\.(db|sqlite3?)$/.test(path));
  const stores = files.filter((path) => /\/sessions?\.\w+$/.test(path));
  return {
    database: databaseOf(
      url,
      files.filter((path) => !stores.includes(path)),
    ),
    sessions: stores[0] ? `sqlite:${stores[0]}` : paths.find((path) => path.endsWith("/sessions")),
  };
}

/** A file that DATABASE_URL does not name is a developer's copy, where an offboarding would prove nothing. */
function databaseOf(setting: Value | undefined, files: readonly string[]): string | undefined {
  const url = textOf(setting) ?? "";
  if (/^(postgres(ql)?|mysql|mariadb):/.test(url)) return url;
  // Libraries disagree on how many slashes make a path absolute, and on where a relative one starts.
  const path = url.replace(/^(sqlite3?:|file:)?[./]*/, "/").replace(/\?.*/, "");
  const [only, other] = files.filter((file) => setting === undefined || file.endsWith(path));
  return only && !other ? `sqlite:${only}` : undefined;
}

function list(folder: string): string[] {
  return existsSync(`${folder}/`) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}
