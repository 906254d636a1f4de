// Accounts that have a closed person's name, address or id, and are not the account that was closed.
import { expect, test } from "vitest";
import { estate, isClosed, PEOPLE } from "../../support/portal.ts";
import { sample } from "../../support/samples.ts";

const { alice, malice } = PEOPLE;
const exposuresIn = ({ output }) => [...new Set(output.match(/(same-name|same-address|created-anew)(\/\d+\b)?/g))];

test.each([
  ["--also", "portal=alice-admin"],
  ["--id", "portal=7"],
])("after %s, the account with the person's own name is a candidate until it is closed", async (...alias) => {
  const site = estate(["portal"]);
  site.portal.addUser(7, "alice-admin");
  const bystander = site.portal.stateOf(malice);
  for (const run of [
    await site.change("offboard", "alice", ...alias),
    await site.change("offboard", "alice"),
    await site.run("verify"),
  ]) {
    expect([run.status, exposuresIn(run)], run.output).toEqual([1, ["same-name/2"]]);
  }
  await site.run("link", "alice", "portal=alice");
  expect([(await site.change("offboard", "alice")).status, isClosed(site.portal, alice)]).toEqual([0, true]);
  expect(site.portal.stateOf(malice)).toEqual(bystander);
});

test("verify reports an account that was made anew with the leaver's address", async () => {
  const site = estate(["portal"]);
  await site.change("offboard", "alice");
  site.portal.sql("delete from users where id = 2");
  site.portal.addUser(7, "alice");
  const run = await site.run("verify");
  expect([run.status, exposuresIn(run)], run.output).toEqual([1, ["same-address/7"]]);
});

test("verify reports an account that took the address which offboard replaced", async () => {
  const { change, db, malicesRows } = sample("wordpress");
  const before = malicesRows();
  await change("offboard", "alice");
  expect(malicesRows()).toEqual(before);
  db.exec(`create temp table again as select * from wp_users where ID = 21;
    update again set ID = 7, user_login = 'again', user_email = 'alice@example.test';
    insert into wp_users select * from again`);
  const run = await change("verify", "--fix");
  expect([run.status, exposuresIn(run)], run.output).toEqual([1, ["same-address/7"]]);
});

test("verify --fix leaves alone somebody new with the leaver's id and name", async () => {
  const site = estate(["portal"], ({ apps }) => delete apps.portal.accounts.created);
  await site.change("offboard", "alice");
  site.portal.sql("update users set email = 'freed@example.test' where id = 2");
  expect((await site.run("verify")).status).toBe(0);

  site.portal.sql(
    "update users set email = 'jones@example.test', active = 1, password_hash = '$6$new$hash' where id = 2",
  );
  const newcomer = site.portal.stateOf(alice);
  const run = await site.change("verify", "--fix");
  expect([run.status, exposuresIn(run)[0]], run.output).toEqual([1, "created-anew"]);
  expect(site.portal.stateOf(alice)).toEqual(newcomer);
});
