// Each SQL profile's sample database from profiles/, with a config that fits it.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { onTestFinished } from "vitest";
import { accounts } from "./app.ts";
import { operator } from "./mapped-app.ts";

const users = {
  table: "users",
  id: "id",
  names: ["username", "email"],
  disable: { active: 0 },
  password: "password_hash",
};

/** What each profile's entry needs besides `profile` and `database`. */
export const SAMPLES = {
  authjs: { options: { strategy: "database", emailSignIn: false, emailLinking: false } },
  "better-auth": { options: { cookieCache: false, secondaryStorage: false } },
  django: { options: { sessionEngine: "db", timeZone: "UTC" } },
  "express-session": { accounts: users, options: { owner: "passport.user" } },
  gitea: { options: { sessionProvider: "db" } },
  laravel: { options: { sessionDriver: "database", timeZone: "UTC", passportCookie: false } },
  php: { accounts: users, sessions: "sessions", options: { owner: "user_id" } },
  wordpress: { options: { objectCache: "none" } },
};

export const JOURNAL_KEY = "a fixed key, so that fingerprints repeat";

/** The app is called `app`. `sql` runs after the sample, and `entry` is laid over its config, options included. */
export function sample(profile: string, { sql = "", entry = {} }: { sql?: string; entry?: object } = {}) {
  const own = SAMPLES[profile];
  const app = { profile, database: "sqlite:app.db", ...own, ...entry, options: { ...own.options, ...entry.options } };
  const desk = operator({ apps: { app } }, { SESSCTL_JOURNAL_KEY: JOURNAL_KEY });
  const db = new Database(join(desk.cwd, "app.db"));
  onTestFinished(() => void db.close());
  db.pragma("synchronous = off");
  db.exec(readFileSync(new URL(`../../profiles/${profile}.sample.sql`, import.meta.url), "utf8")).exec(sql);
  if (profile === "php") {
    mkdirSync(join(desk.cwd, "sessions"));
    for (const { id, name } of accounts) writeFileSync(join(desk.cwd, "sessions", `sess_${name}`), `user_id|i:${id};`);
  }

  /** Every row of every table, each as one line of text. */
  const rows = (): string[] =>
    db
      .prepare("select name from sqlite_master where type = 'table' and name not glob 'sqlite_*'")
      .pluck()
      .all()
      .flatMap((table) =>
        db
          .prepare(`select * from "${table}"`)
          .all()
          .map((row) => `${table} ${JSON.stringify(row)}`),
      );
  return { ...desk, app, db, rows, malicesRows: () => rows().filter((row) => /malice|:"?21"?[,}]/.test(row)) };
}
