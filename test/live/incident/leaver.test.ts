// One person in a directory, on a host, in a database server and in two apps, set up by init and closed by one command.
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { afterAll, beforeAll, expect, test } from "vitest";
import { type Credential, passwordOf, working } from "../../support/app.ts";
import { initConfig } from "../../support/init.ts";
import { waitFor } from "../../support/process.ts";
import { password } from "../../support/servers/common.ts";
import { type DjangoApp, startDjango } from "../apps/django.ts";
import { startWordPress, type WordPress } from "../apps/wordpress.ts";
import { succeeds } from "../logins/suite.ts";
import { newKey, startHost, type TestHost } from "../support/host.ts";
import { expectAllWork, expectNoSecrets, run, signedIn } from "../support/prove.ts";
import { edit, fightBack } from "../support/servers/directory.ts";
import { FORMER, SERVICE, startSlapd } from "../support/servers/slapd.ts";
import { type SqlServer, startPostgres } from "../support/servers.ts";

const APPS = ["directory", "web", "warehouse", "shop", "blog"];
const QUICKLY = ["--yes", "--settle", "100ms"];
const ANOTHER = "Fought-back-1";

let slapd: Awaited<ReturnType<typeof startSlapd>>,
  host: TestHost,
  postgres: SqlServer,
  shop: DjangoApp,
  blog: WordPress;
beforeAll(async () => {
  [slapd, host, postgres, blog] = await Promise.all([startSlapd(), startHost(), startPostgres(), startWordPress()]);
  shop = await startDjango({ database: await postgres.createDatabase() });
});
afterAll(async () => {
  await shop?.stop();
  await Promise.all([slapd, host, postgres, blog].map((each) => each?.stop()));
});

const way = (name: string, works: Credential["works"]): Credential => ({ name, secrets: [], works });

async function connect(user: string, secret: string) {
  const client = new pg.Client({ host: "127.0.0.1", port: postgres.port, user, password: secret, database: "app1" });
  client.on("error", Boolean);
  await client.connect();
  return client;
}

/** Gives somebody an account everywhere, with open connections. */
async function hire(name: string) {
  const entry = await slapd.addPerson(name, { userPassword: passwordOf(name) });
  const bound = await slapd.bind(entry.dn, passwordOf(name));
  const unix = await host.addUser(name, "-G staff");
  await shop.query(`create role ${name} login password '${passwordOf(name)}' in role analysts`);
  const sql = await connect(name, passwordOf(name));
  const dns = [entry.dn, `uid=${name},${FORMER}`];
  const some = async (tries: Promise<boolean>[]) => (await Promise.all(tries)).includes(true);
  const secrets = [passwordOf(name), ANOTHER];
  const ways = [
    way("directory password", () => some(dns.flatMap((dn) => secrets.map((each) => slapd.canBind(dn, each))))),
    way("directory connection", () => some(dns.map((dn) => succeeds(edit(bound, dn, "replace", { title: "x" }))))),
    unix.byPassword,
    unix.byKey,
    await host.connect(name, unix.key),
    way("database password", () => some(secrets.map((each) => succeeds(connect(name, each).then((c) => c.end()))))),
    way("database connection", () => succeeds(sql.query("select 1"))),
  ];
  await expectAllWork(ways);
  return { entry, bound, unix, sql, ways: [...ways, ...(await signedIn(shop, name)), ...(await signedIn(blog, name))] };
}

test("one command closes her everywhere while three connections fight back, and restore returns her rights", async () => {
  await shop.query("create role analysts");
  const [alice, malice] = [await hire("alice"), await hire("malice")];
  await slapd.addGroup("finance", { member: [alice.entry.dn, malice.entry.dn] });

  const options = [`bindDn=${SERVICE}`, `bindPassword=${password}`, `moveTo=${FORMER}`].map((o) => `--option=${o}`);
  const config = await initConfig(["--name", "directory", "--server", slapd.url, ...options]);
  await initConfig(["--name", "web", "--via", host.entry.via.join(" ")], config);
  await initConfig(["--name", "warehouse", "--server", postgres.url], config);
  await initConfig(["--name", "shop", shop.folder], config);
  await initConfig(["--name", "blog", blog.folder], config);
  const outputs: string[] = [];
  const passing = async (...args: string[]) => {
    const { status, json, output } = await run(config, ...args);
    outputs.push(output);
    expect(status, output).toBe(0);
    return json;
  };
  await passing("doctor");
  const rights = async () => {
    const { people } = await passing("review");
    const { accounts } = people.find(({ accounts }) => accounts.some(({ name }) => name === "alice"));
    return Object.fromEntries(accounts.map(({ app, rights }) => [app, rights]));
  };
  const before = await rights();
  expect(APPS.map((app) => before[app].join())).toEqual(
    ["finance", "staff", "analysts", "editors", "editor"].map((right) => expect.stringContaining(right)),
  );

  const spare = await newKey();
  const plant = `(while :; do echo '${spare.line}' >.ssh/authorized_keys2; sleep 0.05; done) &`;
  alice.ways.push(await host.connect("alice", alice.unix.key, plant), host.keyLogin("alice", spare, "planted key"));
  await waitFor(alice.ways.at(-1).works);
  const fights = [
    fightBack(() => edit(alice.bound, alice.entry.dn, "replace", { userPassword: ANOTHER })),
    fightBack(() => alice.sql.query(`alter role alice password '${ANOTHER}'`).then(() => sleep(20))),
  ];
  const closed = await passing("offboard", "alice", ...QUICKLY);
  for (const fight of fights) expect(await fight.stop()).toBeGreaterThan(0);
  expect(closed.people).toMatchObject([{ person: "alice", verdict: "closed", accounts: APPS.length }]);
  expect(await working(alice.ways)).toEqual([]);

  const confirmed = ["--confirm=shared-secrets", "--confirm=devices"];
  const { steps } = await passing("checklist", "leaver", "--var", "user=alice", ...confirmed, ...QUICKLY);
  expect(steps[1]).toMatchObject({ id: "identity-provider", detail: expect.stringContaining("in directory") });
  const audit = await run(config, "audit");
  expect(audit.json.apps.map(({ app, errors }) => [app, errors])).toEqual(APPS.map((app) => [app, []]));
  expect((await passing("report", closed.run)).people[0].accounts).toHaveLength(APPS.length);

  await alice.bound.unbind();
  await passing("restore", "alice", ...QUICKLY);
  expect(await rights()).toEqual(before);
  const stillHeld = alice.ways.filter(({ name }) => !["forgot password", "directory connection"].includes(name));
  expect(await working(stillHeld)).toEqual([]);
  await expectAllWork(malice.ways);
  expectNoSecrets(config, [...alice.ways, ...malice.ways], [...outputs, audit.output]);
});
