import { utimesSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { sessctl, useFreshProcesses } from "../support/cli.ts";
import { startDemo } from "../support/demo.ts";
import { desk } from "../support/desk.ts";
import { estate, isClosed, seconds } from "../support/portal.ts";

useFreshProcesses();

test.each([
  ["one journal", false],
  ["a journal each", true],
])("of two operators with %s, only one removes one of the last two administrators", async (_, apart) => {
  for (let round = 0; round < 3; round++) {
    const { portal, root, configure } = estate();
    portal.sql("insert into user_roles values (2, 'admin')");
    configure((config) => {
      config.journal = `\${JOURNAL}`;
    });
    const malice = portal.stateOf(21);
    const runs = await Promise.all(
      ["admin", "alice"].map((name) =>
        sessctl(["offboard", name, "--yes", "--settle", "0s"], { cwd: root, env: { JOURNAL: apart ? name : "one" } }),
      ),
    );
    expect(runs.map(({ status }) => status).sort(), runs.map(({ output }) => output).join("\n")).toEqual([0, 2]);
    const refused = runs.findIndex(({ status }) => status === 2);
    expect(runs[refused].stderr).toContain("last administrator");
    expect(portal.stateOf(refused + 1)).toMatchObject({ user: { active: 1 }, tokens: [expect.any(String)] });
    expect([isClosed(portal, 2 - refused), portal.stateOf(21)]).toEqual([true, malice]);
  }
});

test("two offboardings of one person, another offboarding and a purge all finish together", async () => {
  const place = desk();
  const { portal } = place;
  const malice = portal.stateOf(21);
  const old = seconds(-7200);
  for (let index = 0; index < 600; index++) utimesSync(portal.addSession(index % 2 ? 2 : 21, old), old, old);
  portal.sql(`with recursive n(i) as (select 1 union all select i + 1 from n where i < 20000)
    insert into api_tokens (user_id, token, expires_at) select iif(i % 100, 21, 2), i, ${old} from n`);

  const runs = await Promise.all([
    place.run("purge"),
    ...["alice", "alice", "bob"].map((name) => place.change("offboard", name)),
  ]);
  for (const { status, output } of runs) expect(status, output).toBe(0);
  expect([isClosed(portal, 2), isClosed(portal, 3), portal.stateOf(21)]).toEqual([true, true, malice]);
  expect([place.ticketOwners(), place.state()]).toEqual([[1, 21], "running"]);
  await place.change("restore", "alice");
  expect(portal.stateOf(2)).toMatchObject({ user: { active: 1 }, roles: ["billing", "staff"] });
});

test("nothing survives of logins that go on throughout the offboarding", async () => {
  const app = await startDemo();
  onTestFinished(app.stop);
  const malice = await app.signIn("malice");
  const credentials = await app.signIn("alice");
  let done = false;
  const signingIn = [1, 2].map(async () => {
    while (!done) credentials.push(...(await app.signIn("alice").catch(() => [])));
  });
  const { status, output } = await sessctl(["offboard", "alice", "--yes", "--settle", "2s"], { cwd: app.folder });
  done = true;
  await Promise.all(signingIn);

  expect(status, output).toBe(0);
  expect(credentials.length).toBeGreaterThan(malice.length);
  await app.reEnable("alice");
  for (const credential of credentials) expect(await credential.works(), credential.name).toBe(false);
  for (const credential of malice) expect(await credential.works(), credential.name).toBe(true);
});

test("an app that keeps issuing tokens to a disabled account makes the verdict open", async () => {
  const { portal, change } = estate();
  const malice = portal.stateOf(21);
  portal.sql(`create trigger again after delete on api_tokens
    begin insert into api_tokens (user_id, token) values (old.user_id, hex(randomblob(16))); end`);
  const { status, json } = await change("offboard", "alice");
  expect([status, json.verdict, portal.stateOf(2).user.active]).toEqual([1, "open", 0]);
  expect(portal.stateOf(21)).toEqual(malice);
});
