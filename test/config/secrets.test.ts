// No slip in the config prints a password or makes a stray journal, and sessctl's own folder stays out of git.
import { appendFileSync, chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { estate } from "../support/portal.ts";

const source = (text) => (config) =>
  config.replace("    sources:\n", `    sources:\n      r: { kind: session, owner: u, format: json, ${text} }\n`);
const top = (text) => (config) => `${config}${text}\n`;

test.for([
  source("redis:redis://:hunter2@127.0.0.1:1/0"),
  source("prefix: s, redis: redis://:abc,hunter2@127.0.0.1:1/0"),
  source("prefix: abc,hunter2"),
  source("[hunter2]: 1"),
  source("folder: 'tcp://127.0.0.1:1?auth=hunter2'"),
  source("folder: 'network=tcp,addr=127.0.0.1,password=hunter2'"),
  top("journalKey: *hunter2"),
  top("journal: postgresql+psycopg://s:hunter2@127.0.0.1:1/j"),
  top("journal: postgres:/s:hunter2@127.0.0.1:1/j"),
  top("journal: s:hunter2@127.0.0.1/j"),
  top("journal: host=127.0.0.1 user=s password=hunter2"),
])("a slip is refused, with no password in the output and nothing new on the disk (%#)", async (slip) => {
  const { root, text } = estate();
  const config = join(root, "sessctl.yaml");
  writeFileSync(config, slip(readFileSync(config, "utf8")));
  const before = readdirSync(root);
  const offboard = await text("offboard", "alice", "--yes", "--settle", "0s");
  const doctor = await text("doctor");
  expect([offboard.status, doctor.status]).toEqual([2, 2]);
  expect([offboard, doctor].flatMap(({ stdout, stderr }) => [stdout, stderr]).join()).not.toContain("hunter2");
  expect(readdirSync(root).filter((name) => name !== ".sessctl")).toEqual(before);
});

test.for([
  ["options: { appKey: hunter2 }", true],
  [`options: { appKey: "\${PATH}" }`, false],
  ["sessions: 'redis://127.0.0.1:1?password=hunter2'", true],
])("doctor knows whether %s is a secret that others can read", async ([line, isSecret]) => {
  const { root, run } = estate();
  const config = join(root, "sessctl.yaml");
  appendFileSync(config, `  shop: { profile: laravel, database: "sqlite:absent.db", ${line} }\n`);
  chmodSync(config, 0o644);
  const { json } = await run("doctor", "--app", "portal");
  expect(json.findings.some(({ id }) => id === "mode-of-config-password")).toBe(isSecret);
});

test("git stages nothing from .sessctl", async () => {
  const { root, change } = estate();
  await change("offboard", "alice");
  await execa("git", ["init", "--quiet"], { cwd: root });
  const { stdout } = await execa("git", ["add", "--all", "--dry-run"], { cwd: root });
  expect(stdout).toContain("sessctl.yaml");
  expect(stdout).not.toContain(".sessctl/");
});
