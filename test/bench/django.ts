import { appendFileSync, cpSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { execa } from "execa";
import { tools } from "../live/support/tools.ts";
import { removeFolder, tempFolder } from "../support/process.ts";
import { settleDisk } from "./measure.ts";

const env = { DJANGO_SETTINGS_MODULE: "mysite.settings" };
const DATABASE = 'DATABASES["default"]["OPTIONS"] = {"timeout": 600, "init_command": "pragma journal_mode = wal"}';
const filled = new Map();

export const python = (...args) => [tools.python, ...args];
const djangoApp = (database) => ({
  profile: "django",
  database,
  options: { sessionEngine: "db", timeZone: "UTC" },
});

/** A stock project with this many sessions. */
async function makeProject(count, order) {
  const cwd = tempFolder("django");
  await execa(tools.python, ["-m", "django", "startproject", "mysite", cwd]);
  appendFileSync(join(cwd, "mysite/settings.py"), `DEBUG = False\n${DATABASE}\n`);
  cpSync(new URL("peer.py", import.meta.url), join(cwd, "peer.py"));
  await execa(tools.python, ["peer.py", "fill", String(count), order], { cwd, env });
  return cwd;
}

/** Gives the work a fresh copy of a project on SQLite in WAL mode, which is held open as a running app would. */
export async function onSqliteSite(count, work, order = "random") {
  const key = `${count} ${order}`;
  if (!filled.has(key)) filled.set(key, await makeProject(count, order));
  const cwd = tempFolder("copy");
  cpSync(filled.get(key), cwd, { recursive: true });
  await settleDisk(cwd);
  const path = join(cwd, "db.sqlite3");
  const database = new Database(path);
  const value = (query) => database.prepare(query).pluck().get();
  try {
    value("select 1 from auth_user");
    return await work({ app: djangoApp(`sqlite:${path}`), inProject: { cwd, env }, value });
  } finally {
    database.close();
    await removeFolder(cwd);
  }
}
