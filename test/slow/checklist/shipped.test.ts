import { readdirSync, readFileSync, statSync } from "node:fs";
import Database from "better-sqlite3";
import { expect, it } from "vitest";
import { portal, QUICKLY, statuses } from "../../commands/checklist/support.ts";
import { working } from "../../support/app.ts";
import { sessctl } from "../../support/cli.ts";
import { sample } from "../../support/samples.ts";

const confirming = (...ids: string[]) => [...QUICKLY, "--json", ...ids.map((id) => `--confirm=${id}`)];

it.each([
  ["leaver", ["identity-provider", "shared-secrets", "devices"], 0],
  ["stolen-laptop", ["identity-provider", "device", "saved-secrets", "review"], 2],
])("%s locks alice out, and nobody else", async (name, manual, rolesLeft) => {
  const { app, run } = await portal();
  const [alice, malice] = [await app.signIn("alice"), await app.signIn("malice")];
  const { status, json } = await run(["checklist", name, "--var", "user=alice", ...confirming(...manual)]);
  expect([status, json.verdict, json.steps.at(-1).verdict]).toEqual([0, "pass", "closed"]);
  expect(await working(alice)).toEqual([]);
  expect(await working(malice)).toHaveLength(5);
  expect(app.sql("SELECT role FROM user_roles WHERE user_id = 2")).toHaveLength(rolesLeft);
});

it("a person's report has the manual steps, as they stand after a resumed run", async () => {
  const { run } = await portal();
  await run(["offboard", "malice", ...QUICKLY]);
  const stepsIn = async (id: string) => (await run(["report", id, "--json"])).json.people[0].manualSteps;
  const before = (await run(["report", "last", "--json"])).json.of.run;
  const { json } = await run(["checklist", "leaver", "--var", "user=alice", ...confirming("devices")]);
  expect((await stepsIn("last")).map(({ done }) => done)).toEqual([false, false, true]);
  const resumed = await run(["checklist", "leaver", "--resume", json.run, ...confirming("identity-provider")]);
  expect(await stepsIn(resumed.json.run)).toMatchObject([
    { id: "identity-provider", done: true, run: resumed.json.run },
    { id: "shared-secrets", done: false },
    { id: "devices", done: true, run: json.run },
  ]);
  expect((await run(["report", json.run])).stdout).toMatch(/Replace shared secrets .* NOT DONE/);
  expect(await stepsIn(before)).toBeUndefined();
});

it.each([
  ["2h", [], 0],
  ["2h", ["--var", "tolerate=1h"], 1],
  ["2d", [], 1],
])("leaver, with a ticket that lasts %s and %j, exits %i", async (lasts, vars, expected) => {
  const exposures = { ticket: { summary: "A signed ticket.", remedy: "Wait.", lasts } };
  const { look } = sample("authjs", { entry: { exposures } });
  const manual = confirming("identity-provider", "shared-secrets", "devices");
  const { status, json } = await look("checklist", "leaver", "--var", "user=alice@example.test", ...vars, ...manual);
  expect([status, json.steps[0].verdict]).toEqual([expected, "closing"]);
});

it("a manual step is covered only by an offboarding that closed the person in an app of that profile", async () => {
  const { write, checklist } = await portal();
  const manual = (coveredBy: string) => ({ manual: "Disable the account.", coveredBy });
  const steps = [{ sessctl: ["offboard", "nobody"] }, manual("custom"), { sessctl: ["offboard", "alice"] }];
  write([...steps, manual("custom"), manual("ldap")]);
  expect(statuses(await checklist())).toEqual(["failed", "failed", "passed", "passed", "failed"]);
});

it("leaked-token ends the one token on standard input, and keeps it nowhere", async () => {
  const { app, path } = await portal();
  const [alice, malice] = [await app.signIn("alice"), await app.signIn("malice")];
  const [input] = alice.find(({ name }) => name === "API token").secrets;
  const args = ["checklist", "leaked-token", "--junit", "steps.xml", ...confirming("close-leak", "replace", "review")];
  const { status, output } = await sessctl(args, { cwd: path("."), input });
  expect(status, output).toBe(0);
  expect(await working(alice)).toEqual((await working(malice)).filter((name) => name !== "API token"));
  expect(await working(malice)).toHaveLength(5);
  const files = ["steps.xml", ...readdirSync(path(".sessctl")).map((name) => `.sessctl/${name}`)].map(path);
  const kept = files.filter((file) => statSync(file).isFile()).map((file) => readFileSync(file));
  expect([output, ...kept].filter((each) => each.includes(input))).toEqual([]);
});

it("leaked-session-store ends every session and token, and leaves the accounts usable", async () => {
  const { app, run } = await portal();
  const people = [await app.signIn("alice"), await app.signIn("malice")];
  const manual = confirming("close-leak", "signing-key", "review");
  expect((await run(["checklist", "leaked-session-store", "--var", "app=portal", ...manual])).status).toBe(0);
  for (const credentials of people) expect(await working(credentials)).toEqual(["password"]);
});

it("after-restore closes what a backup brought back", async () => {
  const { app, run, path } = await portal();
  const [alice, malice] = [await app.signIn("alice"), await app.signIn("malice")];
  const copy = async (from: string, to: string) => {
    const db = new Database(path(from));
    await db.backup(path(to));
    db.close();
  };
  await copy("portal.db", "backup.db");
  await run(["offboard", "alice", ...QUICKLY]);
  await copy("backup.db", "portal.db");
  expect(await working(alice)).toContain("API token");

  const result = await run(["checklist", "after-restore", ...confirming("other-changes")]);
  expect(statuses(result)).toEqual(["passed", "passed", "passed"]);
  expect(await working(alice)).toEqual([]);
  expect(await working(malice)).toHaveLength(5);
});

it("names the shipped checklists when there is no such file", async () => {
  const { status, stderr } = await (await portal()).run(["checklist", "leavers"]);
  expect(status).toBe(2);
  expect(stderr).toContain("after-restore, leaked-session-store, leaked-token, leaver, stolen-laptop");
});
