// What the shipped profile files read from their apps' settings.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { loadProfile } from "../../src/config/profiles.ts";
import { tempFolder } from "../support/process.ts";

async function read(profile: string, name: string, text: string) {
  const file = join(tempFolder("settings"), name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return (await loadProfile(profile)).recognise.readSettings(file);
}

test.each([
  ["c = get_config()", /^sqlite:.*\/jupyterhub.sqlite$/],
  [
    'c.JupyterHub.db_url = "postgresql://hub@db/hub"\nc.JupyterHub.port = 80\nc.Spawner.args += ["x"]',
    /^postgres:\/\/hub@db\/hub$/,
  ],
  ['c = get_config()\nc.JupyterHub.db_url = os.environ["DB"]', /^computed$/],
  ["c.JupyterHub.update(load())", /^computed$/],
])("JupyterHub's database in %j", async (text, expected) => {
  const { database = "computed" } = await read("jupyterhub", "jupyterhub_config.py", text);
  expect(database).toMatch(expected);
});

test.each([
  ['Redis("cache", 6380, db=2, socket_timeout=5)', "redis://cache:6380/2"],
  ['redis.from_url("redis://cache/3")', "redis://cache/3"],
  ['Redis(host="cache", ssl=True)', undefined],
  ["Redis(host=HOST)", undefined],
])("Superset's sessions in %s", async (client, expected) => {
  const { sessions, computed } = await read("superset", "superset_config.py", `SESSION_REDIS = ${client}`);
  expect([sessions, computed.length]).toEqual([expected, expected ? 0 : 1]);
});

test("a file of another name is not taken for Superset's", async () => {
  expect(await read("superset", "config.py", 'SQLALCHEMY_DATABASE_URI = "sqlite:///app.db"')).toBeUndefined();
});

test.each([
  ["true", "mysql://db/cacti?sslmode=verify-ca&ca=/etc/ca.pem"],
  ["false", "mysql://db/cacti"],
])("Cacti's $database_ssl = %s", async (flag, expected) => {
  const text = `<?php $database_default = 'cacti'; $database_hostname = 'db'; $database_ssl = ${flag}; $database_ssl_ca = '/etc/ca.pem';`;
  expect((await read("cacti", "include/config.php", text)).database).toBe(expected);
});
