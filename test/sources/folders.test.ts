// Session folders that hold more than one app's files, or names that are not text.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sessctl } from "../support/cli.ts";
import { sample } from "../support/samples.ts";

const OURS = (id, name) => `user_id|i:${id};csrf|s:1:"x";login|s:${name.length}:"${name}";`;
const THEIRS = 'user_id|i:2;basket|a:0:{}currency|s:3:"EUR";';

function shared(ours) {
  const site = sample("php");
  const folder = join(site.cwd, "sessions");
  for (const [id, name] of [
    [1, "admin"],
    [2, "alice"],
    [21, "malice"],
  ])
    writeFileSync(join(folder, `sess_${name}`), ours(id, name));
  writeFileSync(join(folder, "sess_shopper"), THEIRS);
  const cwd = join(site.cwd, "drafted");
  mkdirSync(cwd);
  const run = (...args: string[]) => sessctl(args, { cwd });
  const init = (...more: string[]) =>
    run("init", "--yes", "--name", "app", "--database", "sqlite:../app.db", "--sessions", folder, ...more);
  return { run, init, cwd, files: () => readdirSync(folder).sort() };
}

test.each([[[]], [["--profile", "php", "--option", "owner=user_id"]]])(
  "another app's user with the same id stays signed in, and is reported: init %j",
  async (flags) => {
    const { run, init, files } = shared(OURS);
    const { status, output } = await init(...flags);
    expect(status, output).toBe(0);
    const closed = await run("offboard", "alice", "--yes", "--settle", "0s");
    expect([closed.status, closed.output]).toEqual([1, expect.stringContaining("other-apps-session")]);
    expect(files()).toEqual(["sess_admin", "sess_malice", "sess_shopper"]);
  },
);

test("init doubts a folder where nothing tells whose sessions are whose", async () => {
  const { init, cwd } = shared((id) => `user_id|i:${id};csrf|s:1:"x";`);
  await init();
  expect(readFileSync(join(cwd, "sessctl.yaml"), "utf8")).toContain("several apps");
});

test("a file whose name is not UTF-8 is read and deleted", async () => {
  const { cwd, change } = sample("php");
  const path = (...bytes: number[]) => Buffer.concat([Buffer.from(`${cwd}/sessions/sess_caf`), Buffer.of(...bytes)]);
  writeFileSync(path(0xe9), "user_id|i:2;");
  writeFileSync(path(0xe8), "user_id|i:21;");
  expect((await change("offboard", "alice")).status).toBe(0);
  expect(readdirSync(join(cwd, "sessions"), "latin1").sort()).toEqual(["sess_admin", "sess_caf\xe8", "sess_malice"]);
});
