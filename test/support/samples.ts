// Each SQL profile's sample database from profiles/, with a config that fits it.
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { onTestFinished } from "vitest";
import { readSample } from "../../src/commands/profile/sample.ts";
import { operator } from "./mapped-app.ts";

const FOLDER = new URL("../../profiles/", import.meta.url).pathname;

/** By profile. The comments that open a sample say what its entry needs. */
export const SAMPLES = Object.fromEntries(
  readdirSync(FOLDER)
    .filter((name) => name.endsWith(".sample.sql"))
    .map((name) => [name.replace(".sample.sql", ""), readSample(join(FOLDER, name))]),
);

export const JOURNAL_KEY = "a fixed key, so that fingerprints repeat";

/** The app is called `app`. `sql` runs after the sample, and `entry` is laid over its config, options included. */
export function sample(profile: string, { sql = "", entry = {} }: { sql?: string; entry?: object } = {}) {
  const { options, accounts, sessions } = SAMPLES[profile];
  const own = { options, accounts, sessions: sessions && "sessions" };
  const app = { profile, database: "sqlite:app.db", ...own, ...entry, options: { ...own.options, ...entry.options } };
  const desk = operator({ apps: { app } }, { SESSCTL_JOURNAL_KEY: JOURNAL_KEY });
  const db = new Database(join(desk.cwd, "app.db"));
  onTestFinished(() => void db.close());
  db.pragma("synchronous = off");
  db.exec(SAMPLES[profile].sql).exec(sql);
  if (sessions) {
    mkdirSync(join(desk.cwd, "sessions"));
    for (const [name, text] of Object.entries(sessions)) writeFileSync(join(desk.cwd, "sessions", name), text);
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
  return { ...desk, app, db, rows, malicesRows: () => rows().filter((row) => /malice|":"?21"?[,}]/.test(row)) };
}
