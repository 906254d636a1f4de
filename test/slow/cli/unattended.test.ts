// What a run with nobody watching leaves for people and for monitoring: the webhook and --metrics.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import Database from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { sessctl } from "../../support/cli.ts";
import { appAt, operator } from "../../support/mapped-app.ts";
import { sessctlOnTerminal } from "../../support/pty.ts";

const PATH = "/hooks/T0/s3cret-path";

async function scene() {
  const posts = [];
  const hook = { status: 200 };
  const server = createServer(async (request, response) => {
    posts.push({ url: request.url, authorization: request.headers.authorization, ...JSON.parse(await text(request)) });
    response.writeHead(hook.status, { location: "/elsewhere" }).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const webhook = `http://bot:s3cret-word@127.0.0.1:${server.address().port}${PATH}`;
  const apps = { app: appAt("sqlite:app.db") };
  const desk = operator({ notify: { webhook }, apps });
  const db = new Database(join(desk.cwd, "app.db"));
  db.exec(`pragma synchronous = off;
    create table users (id int primary key, name text, active int);
    create table roles (user_id int, role text, primary key (user_id, role));
    create table tokens (token text primary key, user_id int);
    insert into users values (2, 'alice', 1), (21, 'malice', 1);
    insert into tokens values ('s3cret-a', 2), ('s3cret-m', 21);`);
  const holders = () => db.prepare("select user_id from tokens order by 1").pluck().all();
  return { ...desk, apps, db, holders, hook, posts, server };
}

test("the webhook hears of a closure, of what came back and of a failure, once each, and of nothing else", async () => {
  const { change, look, db, posts, holders } = await scene();
  await change("offboard", "nobody", "--dry-run");
  const { json } = await change("offboard", "alice");
  expect(posts.splice(0)).toEqual([
    {
      url: PATH,
      authorization: `Basic ${btoa("bot:s3cret-word")}`,
      text: expect.stringContaining("Access removed: alice in app."),
      result: json,
    },
  ]);
  await change("offboard", "alice");
  await change("verify", "--fix");
  expect(posts).toEqual([]);

  db.exec("insert into tokens values ('s3cret-a', 2)");
  expect([(await look("verify")).status, (await change("verify", "--fix")).status]).toEqual([1, 0]);
  expect(posts.map((post) => post.text)).toEqual([
    expect.stringMatching(/exit status 1[\s\S]*Still open: alice in app/),
    expect.stringContaining("Came back, and was removed again: alice in app."),
  ]);
  expect(holders()).toEqual([21]);
});

test("a name is text in the message, and a run on a terminal sends nothing", async () => {
  const { cwd, look, posts } = await scene();
  await look("inspect", "``` <!channel> & <https://evil.example|pay>");
  expect(posts[0].text.split("```")).toEqual([
    expect.stringContaining("exit status 2"),
    expect.stringContaining("''' &lt;!channel&gt; &amp; &lt;https://evil.example|pay&gt;"),
    "",
  ]);
  expect((await sessctlOnTerminal(["inspect", "nobody"], { cwd }).end()).status).toBe(2);
  expect(posts).toHaveLength(1);
});

test("a checklist that fails sends one message", async () => {
  const { cwd, look, posts } = await scene();
  writeFileSync(
    join(cwd, "list.yaml"),
    "version: 1\nname: drill\nsteps:\n  - { id: a, name: A, sessctl: [inspect, nobody] }\n",
  );
  await look("checklist", "list.yaml", "--yes");
  expect(posts.map(({ result }) => result.command)).toEqual(["checklist"]);
});

test.each(["redirects", "is down", "is no address", "is an unset variable"])(
  "a webhook that %s stops no work, and its address is not shown",
  async (fault) => {
    const { change, configure, apps, hook, server, posts, holders } = await scene();
    hook.status = 307;
    if (fault === "is down") server.close();
    if (fault === "is no address") configure({ notify: { webhook: PATH }, apps });
    if (fault === "is an unset variable") configure({ notify: { webhook: `\${NO_SUCH_HOOK}` }, apps });
    const { status, stderr, output } = await change("offboard", "alice", "--debug");
    expect([status, holders(), posts.length]).toEqual([0, [21], fault === "redirects" ? 1 : 0]);
    expect(stderr).toContain("the webhook was not notified");
    expect(output).not.toContain("s3cret");
  },
);

test("--metrics follows verify and audit, also when they fail, and overwrites none of sessctl's files", async () => {
  const { cwd, change, look, db } = await scene();
  const metrics = async (...args) => {
    await look(...args, "--metrics", "m.prom");
    return readFileSync(join(cwd, "m.prom"), "utf8").split("\n");
  };
  expect(await metrics("verify")).toContain("sessctl_verify_exit_status 3");
  await change("offboard", "alice");
  expect(await metrics("verify")).toEqual(
    expect.arrayContaining(['sessctl_verify_accounts{app="app",verdict="closed"} 1', "sessctl_verify_exit_status 0"]),
  );
  db.exec("insert into tokens values ('s3cret-a', 2)");
  expect(await metrics("verify")).toEqual(
    expect.arrayContaining(['sessctl_verify_verdict{app="app",verdict="open"} 1', "sessctl_verify_exit_status 1"]),
  );
  const counted = (await metrics("audit")).filter((line) => line.startsWith("sessctl_audit_findings"));
  const { findings } = (await look("audit")).json;
  expect(findings.length).toBeGreaterThan(0);
  expect(counted.reduce((sum, line) => sum + Number(line.split(" ")[1]), 0)).toBe(findings.length);

  for (const own of ["sessctl.yaml", ".sessctl/journal.db"])
    expect((await sessctl(["audit", "--metrics", own], { cwd })).status).toBe(3);
  expect((await look("verify")).status).toBe(1);
});
