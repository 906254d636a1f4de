import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { ocsfEvent } from "../../commands/evidence/ocsf.ts";
import { open } from "../../journal/suite.ts";
import { sessctl } from "../../support/cli.ts";
import { appAt, fill, OFFBOARDED, operator, UNTOUCHED } from "../../support/mapped-app.ts";
import { freePort } from "../../support/process.ts";
import { type SqlServer, startPostgres } from "../support/servers.ts";

const KEY = "a key that every operator has";
let server: SqlServer;
beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server.stop());

/** Two operators: one has the key in the environment, the other in a file. */
async function prepare() {
  const app = await fill(await server.createDatabase());
  const journal = await server.createDatabase();
  const config = { journal: journal.url, apps: { shop: appAt(app.url) } };
  const first = operator(config, { SESSCTL_JOURNAL_KEY: KEY });
  const second = operator({ ...config, journalKey: `\${file:journal.key}` });
  writeFileSync(join(second.cwd, "journal.key"), `${KEY}\n`);
  return { app, journal, config, first, second };
}

it("lets one operator verify and restore what another offboarded", async () => {
  const { app, journal, first, second } = await prepare();
  expect((await second.look("verify")).status).toBe(3);
  expect((await first.change("offboard", "alice")).status).toBe(0);
  expect((await second.look("verify")).status).toBe(0);

  await app.query("insert into tokens values ('s3cret-a', 2)");
  expect((await second.look("verify")).status).toBe(1);
  expect((await second.change("restore", "alice")).status).toBe(0);
  expect(await app.holders()).toEqual({ ...UNTOUCHED, tokens: [21] });
  expect((await first.look("verify")).status).toBe(0);

  expect(readdirSync(first.cwd)).toEqual(["sessctl.yaml"]);
  for (const table of ["meta", "registers", "revoked", "log"]) {
    const stored = JSON.stringify(await journal.query(`select * from sessctl_${table}`));
    expect(stored).not.toMatch(new RegExp(`s3cret|${KEY}|${server.password}`));
  }
});

it("keeps one chain and the first undo data when two offboard the same person at once", async () => {
  const { app, journal, first, second } = await prepare();
  const runs = await Promise.all([first, second].map(({ change }) => change("offboard", "alice")));
  expect(runs.map(({ status }) => status)).toEqual([0, 0]);
  expect(await app.holders()).toEqual(OFFBOARDED);
  const shared = await open({ location: journal.url, key: KEY }, "read");
  expect([(await shared.verifyLog()).fault, (await shared.runs.list()).length]).toEqual([undefined, 2]);
  await second.change("restore", "alice");
  expect(await app.holders()).toEqual({ ...UNTOUCHED, tokens: [21] });
});

it("gives the log and the report to another operator, and notices an edit", async () => {
  const { journal, first, second } = await prepare();
  const { run } = (await first.change("offboard", "alice", "--ticket", "HR-1")).json;
  const { json: report } = await second.look("report", "last");
  expect(report).toMatchObject({ verdict: "closed", runs: [{ id: run, ticket: "HR-1" }] });
  const { entries } = (await second.look("log", "--user", "alice", "--run", run)).json;
  expect(entries.map(({ event }) => event)).toEqual([
    "run.started",
    "account.started",
    "account.checked",
    "run.finished",
  ]);
  expect((await second.look("log", "verify", "--head", report.log.head)).status).toBe(0);
  const { stdout } = await sessctl(["log", "--format", "ocsf"], { cwd: second.cwd });
  const events = stdout.split("\n").map((line) => ocsfEvent.parse(JSON.parse(line)));
  expect(events.map(({ metadata }) => metadata.uid)).toEqual(entries.map(({ hash }) => hash));

  await first.change("restore", "alice");
  expect((await second.look("report", run)).json.verdict).toBe("restored");
  await journal.query("update sessctl_log set entry = replace(entry, 'HR-1', 'HR-2')");
  expect((await second.look("log", "verify")).json.fault.seq).toBe(1);
  expect((await second.look("report", run)).status).toBe(3);
});

it("edits nothing without the key, with another key, or while the journal is down", async () => {
  const { app, journal, config } = await prepare();
  await open({ location: journal.url, key: KEY });
  const down = { ...config, journal: journal.url.replace(`:${server.port}`, `:${await freePort()}`) };
  for (const [{ change }, cause] of [
    [operator(config), "SESSCTL_JOURNAL_KEY"],
    [operator(config, { SESSCTL_JOURNAL_KEY: `not ${KEY}` }), "not the one"],
    [operator(down, { SESSCTL_JOURNAL_KEY: KEY }), "connection refused"],
  ] as const) {
    const run = await change("offboard", "alice");
    expect([run.status, run.stderr]).toEqual([2, expect.stringContaining(cause)]);
    expect(run.output).not.toContain(server.password);
  }
  expect(await app.holders()).toEqual(UNTOUCHED);
});
