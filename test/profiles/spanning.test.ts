// Accounts and rights that span tables, in the cases that the live tests do not set up.
import { expect, test } from "vitest";
import { loadProfile } from "../../src/config/profiles.ts";
import { project } from "../kit/settings/project.ts";
import { sample } from "../support/samples.ts";

const ALICE = "alice@example.test";

test("with no disabling group, the other edits are made and the verdict says what is missing", async () => {
  const { change, db, malicesRows } = sample("zabbix", { sql: "delete from usrgrp where usrgrpid = 9" });
  const before = malicesRows();
  const { json, output } = await change("offboard", ALICE);
  expect(json.verdict).not.toBe("closed");
  expect(output).toContain("no value of users_groups.usrgrpid disables an account");
  expect(db.prepare("select userid from sessions order by 1").pluck().all()).toEqual([1, 21]);
  expect(malicesRows()).toEqual(before);
});

test("the role that replaces an administrator's is looked up, not taken by its id", async () => {
  const sql = "update role set type = 3; insert into role values (8, 'Viewer', 1)";
  const { change, db } = sample("zabbix", { sql });
  await change("offboard", ALICE);
  expect(db.prepare("select roleid from users order by userid").pluck().all()).toEqual([3, 8, 3]);
});

test("restore leaves a disabling row that was added in the app meanwhile", async () => {
  const { change, db } = sample("zabbix");
  await change("offboard", ALICE);
  db.exec("insert into usrgrp values (30, 'Under review', 1); insert into users_groups values (50, 30, 2)");
  expect((await change("restore", ALICE)).json.accounts[0].enabled).toBe(false);
  expect(db.prepare("select usrgrpid from users_groups where userid = 2 order by 1").pluck().all()).toEqual([7, 30]);
});

test("a membership whose roles are all gone does not come back", async () => {
  const { change, db } = sample("redmine");
  await change("offboard", "alice@home.test");
  db.exec("delete from roles where id = 3; delete from member_roles where id = 60");
  const { output } = await change("restore", "alice");
  expect(output).toContain("no longer exists");
  expect(db.prepare("select id from members where user_id = 2").all()).toEqual([]);
});

test.each([
  ["no-password", { sql: "update user set user_password = '' where user_id = 2", options: {} }],
  ["single-sign-on", { sql: "", options: { singleSignOn: true } }],
])("a wiki that nothing disables stays open for %s", async (code, { sql, options }) => {
  const { change } = sample("mediawiki", { sql, entry: { options: { ...options, blockDisablesLogin: false } } });
  const { json, output } = await change("offboard", ALICE);
  expect(json.verdict).toBe("open");
  expect(output).toContain(code);
});

test.each([
  ["wfLoadExtension( 'Auth_remoteuser' );", true],
  ["wfLoadExtensions( [ 'Cite', 'GoogleLogin' ] );", true],
  ["# wfLoadExtension( 'PluggableAuth' );\nwfLoadExtension( 'OATHAuth' );", undefined],
])("a wiki with %j has single sign-on: %s", async (line, singleSignOn) => {
  const folder = project({ "LocalSettings.php": `<?php\n$wgDBtype = "mysql";\n$wgDBname = "wiki";\n${line}` });
  const { recognise } = await loadProfile("mediawiki", ".");
  expect(recognise.readSettings(folder).options.singleSignOn).toBe(singleSignOn);
});
