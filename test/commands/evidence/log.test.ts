import { copyFileSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { beforeAll, describe, expect, test } from "vitest";
import { estate } from "../../support/portal.ts";
import { ocsfEvent } from "./ocsf.ts";

const lines = (text: string) => text.split("\n").map((line) => JSON.parse(line));

describe("log", () => {
  let site: ReturnType<typeof estate>;
  let offboarding: string;
  const entries = async (...flags: string[]) => (await site.run("log", ...flags)).json.entries;

  beforeAll(async () => {
    site = estate(["portal", "shop"]);
    offboarding = (await site.change("offboard", "alice", "--ticket", "HR-1", "--reason", "left\x1b[2J")).json.run;
    await site.change("contain", "malice", "--app", "shop");
    await site.change("restore", "malice", "--email", "malice@example.test", "--app", "shop");
    await site.change("revoke", "--all", "--app", "portal");
    site.configure(({ apps }) => {
      apps.portal.exposures = { sso: { summary: "SSO.", remedy: "Close it there.", where: { id: 2 } } };
    });
    await site.run("accept", "portal/sso/2", "--reason", "done at the provider");
    await site.run("verify");
    await site.run("purge");
  }, 120_000);

  test("a person's entries come with their runs and acceptances, and without a look-alike's", async () => {
    const own = await entries("--user", "ALICE@example.test");
    expect(new Set(own.flatMap(({ person }) => person ?? []))).toEqual(new Set(["alice"]));
    expect(own[0]).toMatchObject({ seq: 1, event: "run.started", run: offboarding });
    expect(own.find(({ event }) => event === "account.checked")).toMatchObject({ ticket: "HR-1" });
    expect(own.map(({ event }) => event)).toContain("finding.accepted");
    expect((await entries("--user", "malice")).map(({ event }) => event)).not.toContain("finding.accepted");
  });

  test("filters by app, run and time", async () => {
    const all = await entries();
    expect(new Set((await entries("--app", "shop")).flatMap(({ app }) => app ?? []))).toEqual(new Set(["shop"]));
    expect(await entries("--run", offboarding)).toEqual(all.filter(({ run }) => run === offboarding));
    expect((await entries("--run", "last"))[0].data.command).toBe("revoke");
    const { at } = all.find(({ data }) => data.command === "restore");
    expect([...(await entries("--until", at)), ...(await entries("--since", at))]).toEqual(all);
    expect((await entries("--since", at))[0].data.command).toBe("restore");
    expect((await site.text("log", "--run", "nope")).status).toBe(2);
    expect((await site.text("log", "--user", "nobody")).stdout).toBe("No entry matches.");
  });

  test("the table keeps an escape sequence as text", async () => {
    const { stdout } = await site.text("log");
    expect(stdout).toContain("offboard alice started [HR-1] (left\\u001b[2J)");
    expect(stdout).not.toContain("\x1b");
  });

  test("JSON Lines has the entries of --json, and goes to a private file", async () => {
    await site.text("log", "--output", "log.jsonl");
    const path = join(site.root, "log.jsonl");
    expect(lines(readFileSync(path, "utf8").trim())).toEqual(await entries());
    expect(statSync(path).mode & 0o777).toBe(0o600);
  });

  test("every entry is a valid OCSF event", async () => {
    const events = lines((await site.text("log", "--format", "ocsf")).stdout).map((event) => ocsfEvent.parse(event));
    expect(events.map(({ metadata }) => metadata.uid)).toEqual((await entries()).map(({ hash }) => hash));
    const changes = events.filter(({ activity_id }) => activity_id !== 99);
    expect(changes.map((event) => `${event.activity_name} ${event.user.name} ${event.user.domain}`)).toEqual([
      "Disable alice portal",
      "Disable alice shop",
      "Lock malice shop",
      "Enable malice shop",
    ]);
    expect(changes[0]).toMatchObject({ status: "Success", unmapped: { ticket: "HR-1" } });
  });

  test.each([".sessctl/journal.db", ".sessctl/key", "sessctl.yaml"])("--output spares %s", async (path) => {
    const before = readFileSync(join(site.root, path));
    expect((await site.text("log", "--output", path)).status).toBe(2);
    expect(readFileSync(join(site.root, path))).toEqual(before);
  });

  test("two formats cannot share stdout", async () => {
    expect((await site.run("log", "--format", "ocsf")).json.error.status).toBe(2);
    expect((await site.text("log", "--format", "json")).json.command).toBe("log");
  });

  test.each([
    ["edited", "update sessctl_log set entry = replace(entry, 'alice', 'bob') where seq in (2, 4)", 2],
    ["removed", "delete from sessctl_log where seq = 3", 3],
    [
      "moved",
      "update sessctl_log set seq = -seq where seq in (4, 5); update sessctl_log set seq = 9 + seq where seq < 0",
      4,
    ],
  ])("verify names the first entry that was %s", async (word, statement, seq) => {
    const copy = join(site.root, "copy.db");
    copyFileSync(site.journal, copy);
    new Database(site.journal).exec(statement).close();
    const { status, json } = await site.run("log", "verify");
    copyFileSync(copy, site.journal);
    expect(status).toBe(1);
    expect(json).toMatchObject({ command: "log verify", verdict: "fail", fault: { seq } });
    expect(json.fault.reason).toContain(word);
  });

  test("only --head shows that an older copy of the journal was put back", async () => {
    const copy = join(site.root, "copy.db");
    copyFileSync(site.journal, copy);
    const older = (await site.run("log", "verify")).json.head;
    await site.run("verify");
    const head = /Head: (\w+)/.exec((await site.text("log", "verify", "--head", older)).stdout)[1];
    copyFileSync(copy, site.journal);
    expect((await site.text("log", "verify")).status).toBe(0);
    expect(await site.text("log", "verify", "--head", head)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("cut off"),
    });
  });
});

test("a missing journal is not an empty log", async () => {
  const site = estate();
  expect((await site.text("log")).status).toBe(3);
  expect((await site.text("log", "verify")).status).toBe(3);
});
