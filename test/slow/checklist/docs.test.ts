import { readFileSync, writeFileSync } from "node:fs";
import { execa } from "execa";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { portal, statuses } from "../../commands/checklist/support.ts";
import { working } from "../../support/app.ts";
import { bin } from "../../support/cli.ts";

const page = readFileSync(new URL("../../../docs/checklists.md", import.meta.url), "utf8");
const [example, github, gitlab] = [...page.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text);

it("runs the manual's example", async () => {
  const { write, checklist, path, read } = await portal();
  write(example);
  writeFileSync(path("revoke-vpn"), '#!/bin/sh\nprintf %s "$1" >vpn.txt\n', { mode: 0o755 });
  expect(statuses(await checklist("--var", "user=alice", "--confirm", "badge"))).toEqual([
    "passed",
    "passed",
    "passed",
  ]);
  expect(read("vpn.txt")).toBe("--user=alice");
});

it.each([
  ["GitHub", parse(github).jobs.leaver.steps[1].run],
  ["GitLab", parse(gitlab).leaver.script.join("\n")],
])("runs the script of the %s job, which revokes at once and passes when all is done", async (_, script) => {
  const { app, read } = await portal();
  const [alice, malice] = [await app.signIn("alice"), await app.signIn("malice")];
  const job = async (DONE: string) => {
    const env = { LEAVER: "alice", TICKET: "HR 7", DONE, BIN: bin, GITHUB_STEP_SUMMARY: "" };
    const lines = `sessctl() { node "$BIN" "$@" --settle 0s; }\n${script}`;
    return (await execa("bash", ["-ec", lines], { cwd: app.folder, env, reject: false })).exitCode;
  };
  expect(await job("")).toBe(1);
  expect(read("checklist.xml")).toContain('failures="3"');
  expect(await working(alice)).toEqual([]);
  expect(await job("identity-provider shared-secrets devices")).toBe(0);
  expect(await working(malice)).toHaveLength(5);
});
