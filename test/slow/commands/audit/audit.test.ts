import { chmodSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { bin } from "../../../support/cli.ts";
import { estate, isClosed, PEOPLE, seconds } from "../../../support/portal.ts";
import { sessctlOnTerminal } from "../../../support/pty.ts";

const HOUR = 3600;
const DAY = 24 * HOUR;
const { alice, bob, malice } = PEOPLE;

/** An estate in which the only finding is its administrator. */
function tidy(edit = (_config) => undefined) {
  const site = estate(["portal"], edit);
  site.portal.sql("delete from password_resets");
  site.portal.sql("update api_tokens set expires_at = ?", seconds(HOUR));
  const audit = async (...flags: string[]) => {
    const { status, json, output } = await site.run("audit", ...flags);
    for (const secret of site.portal.secrets) expect(output).not.toContain(secret);
    const found = json.findings?.filter(({ code }) => code !== "administrator") ?? [];
    const byId = Object.fromEntries(found.map((finding) => [finding.id.replace("portal/", ""), finding]));
    const names = Object.fromEntries(
      Object.entries(byId).map(([id, { accounts }]) => [id, accounts.map(({ name }) => name)]),
    );
    return { status, json, byId, names };
  };
  /** Runs a finding's command as it is printed, in a shell. */
  const paste = (command: string) =>
    execa(
      "bash",
      ["-ec", `sessctl() { "$NODE" "$BIN" "$@" $([ $1 = purge ] || echo --yes --settle 0s); }; ${command}`],
      {
        cwd: site.root,
        env: { NODE: process.execPath, BIN: bin },
      },
    );
  return { ...site, audit, paste };
}

test("a tidy app passes, lists its administrator, and is not changed", async () => {
  const { audit, portal, run } = tidy();
  const before = readFileSync(join(portal.folder, "app.db"));
  const { status, json } = await audit("--fail-on", "low");
  expect(status).toBe(0);
  expect(json.findings).toMatchObject([
    { id: "portal/administrator", severity: "info", accounts: [{ name: "admin", id: "portal/administrator/1" }] },
  ]);
  expect(readFileSync(join(portal.folder, "app.db")).equals(before)).toBe(true);
  // The journal learns only that the session store is the app's.
  expect((await run("log")).json.entries).toEqual([]);
});

test("disabled and deleted accounts: what works now, what would revive, and commands that fix it", async () => {
  const { audit, portal, paste } = tidy((config) => {
    config.apps.portal.blockedWhenDisabled = ["tokens"];
  });
  portal.sql("update users set active = 0 where id = ?", alice);
  portal.sql("delete from users where id = ?", bob);
  portal.addSession(0);
  const untouched = portal.stateOf(malice);
  const { status, byId, names } = await audit();
  expect(status).toBe(1);
  expect(names).toEqual({
    "disabled-working": ["alice"],
    "deleted-working": ["id 3"],
    "disabled-dormant": ["alice"],
    "deleted-dormant": ["id 3"],
  });
  expect(byId["disabled-working"].accounts[0].holdings).toEqual({ sessions: 1 });
  expect(byId["disabled-dormant"].accounts[0].holdings).toEqual({ roles: 2, tokens: 1 });

  for (const code of ["disabled-working", "deleted-working"]) await paste(byId[code].accounts[0].fix);
  expect((await audit()).names).toEqual({});
  expect(isClosed(portal, alice)).toBe(true);
  expect(portal.stateOf(malice)).toEqual(untouched);
});

test("a restored backup brings back a closed account and revoked credentials; a contained one may keep its roles", async () => {
  const { audit, portal, change, paste } = tidy();
  portal.sql("insert into password_resets values ('ALICE@example.test', ?)", portal.secret());
  const restoreBackup = portal.backUp();
  await change("contain", "alice");
  await change("revoke", "--user", "bob");
  expect((await audit()).names).toEqual({});

  restoreBackup();
  portal.addSession(bob, seconds(5));
  const { byId, names } = await audit();
  expect(names).toEqual({ "came-back": ["alice"], "revoked-came-back": ["bob"] });
  expect(byId["came-back"].accounts[0].holdings).toEqual({
    enabled: 1,
    password: 1,
    tokens: 1,
    resets: 1,
    sessions: 1,
  });
  expect(byId["revoked-came-back"].accounts[0].holdings).toEqual({ tokens: 1, sessions: 1 });
  await paste(byId["came-back"].accounts[0].fix);
  expect((await audit()).names).toEqual({ "closed-again/2": [], "closed-again/revoked": [] });
  expect(portal.stateOf(malice).sessions).toHaveLength(1);
});

test("a name that an app never answered for is unfinished", async () => {
  const site = estate(["portal", "shop"]);
  const restoreBackup = site.apps.shop.backUp();
  rmSync(join(site.apps.shop.folder, "app.db"));
  await site.change("offboard", "alice");
  const blind = await site.run("audit", "--fail-on", "none");
  expect(blind.status).toBe(3);
  expect(blind.json.findings.map(({ app }) => app)).toContain("portal");
  restoreBackup();
  const { json } = await site.run("audit");
  expect(json.findings[0]).toMatchObject({ id: "shop/unfinished", accounts: [{ name: "alice" }] });
});

test("the roster matches whole names in any case, and spares protected accounts", async () => {
  const { audit, root } = tidy((config) => {
    config.protect = ["admin"];
  });
  const rows = ["\ufeffStaff list", "E-Mail;Leaving date", "", " MALICE@example.test ;", "bob@example.test;2020-01-31"];
  writeFileSync(join(root, "staff.csv"), rows.join("\r\n"));
  expect((await audit("--roster", "staff.csv")).names).toEqual({ "not-on-roster": ["alice", "bob"] });
  expect((await audit("--roster", "missing.csv")).status).toBe(2);
  expect((await audit("--roster", "staff.csv", "--output", "staff.csv")).status).toBe(2);
});

test("tokens that never expire, are unused, or stand for an administrator; the fix takes only those", async () => {
  const { audit, portal, paste } = tidy();
  const add = (user: number, name: string, created: number, used: number | null, expires: number | null) =>
    portal.sql(
      "insert into api_tokens values (null, ?, ?, ?, ?, ?, ?)",
      user,
      name,
      portal.secret(),
      created,
      used,
      expires,
    );
  add(alice, "for ever", seconds(-400 * DAY), seconds(-DAY), null);
  add(bob, "forgotten", seconds(-400 * DAY), seconds(-91 * DAY), seconds(DAY));
  add(bob, "never used", seconds(-91 * DAY), null, seconds(DAY));
  add(PEOPLE.admin, "deploy", seconds(-DAY), null, seconds(30 * DAY));
  const { status, byId, names } = await audit();
  expect(status).toBe(0);
  expect(names).toEqual({ "token-never-expires": ["alice"], "token-unused": ["bob"], "admin-token": ["admin"] });
  expect(byId["token-unused"].accounts[0].labels).toEqual(["forgotten", "never used"]);
  expect((await audit("--fail-on", "medium")).status).toBe(1);
  await paste(byId["token-unused"].accounts[0].fix);
  expect(portal.sql("select name from api_tokens where user_id = ?", bob)).toEqual([{ name: "laptop" }]);
  expect(portal.stateOf(malice).tokens).toHaveLength(1);
});

test("expired, future-dated and misdated entries", async () => {
  const { audit, portal, paste } = tidy();
  const old = seconds(-10 * DAY);
  portal.addSession(alice, old);
  utimesSync(portal.addSession(alice, seconds(-2 * HOUR)), seconds(-HOUR), seconds(-HOUR));
  portal.addSession(bob, seconds(HOUR));
  portal.addSession(malice, Date.now());
  const { byId, names } = await audit();
  expect(names).toEqual({ "expired/sessions": [], "future-dated": ["bob"], "misdated/sessions": [] });
  expect(byId["expired/sessions"]).toMatchObject({ count: 2, oldest: new Date((old + 8 * HOUR) * 1000).toISOString() });
  expect(byId["expired/sessions"].summary).toContain("1 past the idle limit, 1 past the absolute limit");
  await paste(byId["expired/sessions"].fix);
  expect((await audit()).names).not.toHaveProperty("expired/sessions");
});

test("session files that others can read are high only where others can reach them", async () => {
  const { audit, portal, root, paste } = tidy();
  chmodSync(portal.addSession(alice), 0o644);
  chmodSync(root, 0o700);
  expect((await audit()).byId["world-readable/sessions"]).toMatchObject({ severity: "low", count: 1 });
  for (const folder of [portal.sessions, dirname(portal.sessions), root]) chmodSync(folder, 0o755);
  const { status, byId } = await audit();
  expect([status, byId["world-readable/sessions"].severity]).toEqual([1, "high"]);
  await paste(byId["world-readable/sessions"].fix);
  expect((await audit()).names).toEqual({});
});

test.each([
  [undefined, "30m", "8h", []],
  [undefined, "4m", "73h", ["absolute-limit/sessions", "idle-limit/sessions"]],
  [undefined, "24h", undefined, ["absolute-limit/sessions"]],
  ["aal2", "1h", "24h", []],
  ["aal2", undefined, "25h", ["absolute-limit/sessions", "idle-limit/sessions"]],
  [{ preset: "aal3" }, "30m", "12h", ["idle-limit/sessions"]],
  [{ preset: "aal3", idle: { max: "30m" }, absolute: { max: "4h" } }, "30m", "8h", ["absolute-limit/sessions"]],
])("policy %j against limits of %s idle and %s", async (policy, idle, absolute, expected) => {
  const { audit } = tidy((config) => {
    const { started, lastUsed } = config.apps.portal.sources.sessions;
    [config.policy, lastUsed.limit, started.limit] = [policy, idle, absolute];
  });
  expect(Object.keys((await audit()).names).sort()).toEqual(expected);
});

test("sessions past the policy's limits, and the length once remember-me is counted", async () => {
  const { audit, portal, configure } = tidy((config) => {
    config.policy = { idle: { max: "10m" }, absolute: { max: "2h" } };
    config.apps.portal.sources.tokens.signsIn = true;
  });
  portal.sql("update api_tokens set expires_at = created_at + ?", 30 * DAY);
  portal.addSession(alice, seconds(-3 * HOUR));
  utimesSync(portal.addSession(bob, seconds(-HOUR)), seconds(-900), seconds(-900));
  const { byId, names } = await audit();
  expect(names).toMatchObject({ "session-too-old": ["alice"], "session-too-idle": ["bob"] });
  expect(byId["effective-length/tokens"].summary).toContain("end after 8h, but tokens opens new ones for up to 30d");

  configure((config) => {
    config.policy = { idle: { min: "2h", max: "1h" } };
  });
  expect((await audit()).json.error.message).toMatch(/policy\.idle.*min/);
});

test("an accepted account stays visible and stops failing, but does not cover the next one", async () => {
  const { audit, portal, run, text } = tidy();
  portal.sql("update users set active = 0 where id = ?", alice);
  await run("accept", "portal/disabled-working/2", "--reason", "on leave");
  const accepted = await audit();
  expect([accepted.status, accepted.byId["disabled-working"].accepted.reason]).toEqual([0, "on leave"]);
  expect((await text("audit")).stdout).toMatch(/alice.*disabled-working\/2\n.*on leave/);
  portal.sql("update users set active = 0 where id = ?", malice);
  expect((await audit()).status).toBe(1);
  await run("accept", "portal/disabled-working", "--reason", "all of them");
  expect((await audit()).status).toBe(0);
});

test("an unreadable entry is not taken for clean, and hides no finding", async () => {
  const { audit, portal } = tidy();
  portal.addFile("user_id|x:junk");
  portal.sql("update users set active = 0 where id = ?", alice);
  const { status, json, names } = await audit();
  expect([status, json.verdict, names["disabled-working"]]).toEqual([3, "unknown", ["alice"]]);
});

test("a long list is cut on a terminal, and whole in a pipe", async () => {
  const { portal, root, text } = tidy();
  for (let id = 100; id < 112; id++) portal.sql("insert into user_roles values (?, 'staff')", id);
  const listed = (output: string) => output.match(/deleted-dormant\/\d+/g).length;
  const { screen } = await sessctlOnTerminal(["audit"], { cwd: root }).end();
  expect([listed(screen), listed((await text("audit")).stdout)]).toEqual([5, 12]);
  expect(screen).toContain("and 7 more accounts");
});

test("thousands of accounts are each listed once, by name, with what each holds", async () => {
  const { audit, portal } = tidy();
  portal.sql(`with recursive n(i) as (select 1000 union all select i + 1 from n where i < 3499)
    insert into users (id, username, active) select i, 'gone' || (5000 - i), 0 from n`);
  for (const role of ["staff", "editor"])
    portal.sql("insert into user_roles select id, ? from users where id >= 1000", role);
  const { byId, names } = await audit();
  expect(names["disabled-dormant"]).toEqual(Array.from({ length: 2500 }, (_, n) => `gone${1501 + n}`));
  expect(byId["disabled-dormant"].count).toBe(2500);
  expect(byId["disabled-dormant"].accounts.at(-1)).toMatchObject({ accountId: "1000", holdings: { roles: 2 } });
});

test("a name that a shell would run stays out of the command", async () => {
  const { audit, portal, paste } = tidy();
  portal.sql("update users set active = 0, username = '--force $(exit 9)' where id = ?", alice);
  const { fix } = (await audit()).byId["disabled-working"].accounts[0];
  expect(fix).toBe("sessctl offboard portal-2 --id portal=2 --app portal");
  await paste(fix);
  expect([isClosed(portal, alice), isClosed(portal, malice)]).toEqual([true, false]);
});
