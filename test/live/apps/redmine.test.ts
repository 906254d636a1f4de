import { afterAll, beforeAll, expect, test } from "vitest";
import { working } from "../../support/app.ts";
import {
  expectAllWork,
  proveIssuedAgain,
  proveOffboarding,
  proveReadings,
  proveRecognised,
  run,
  signedIn,
  succeed,
} from "../support/prove.ts";
import { type LiveRedmine, startRedmine } from "./redmine.ts";

const ROLES = ["A Developer", "A Manager", "L Developer", "L Manager"];

let redmine: LiveRedmine;
let config: string;
beforeAll(async () => {
  redmine = await startRedmine();
  config = await proveRecognised(redmine, "redmine", "--option", "timeZone=UTC");
});
afterAll(() => redmine?.stop());

/** Roles with no membership or no origin, and memberships with no role. */
const strayRows = () =>
  redmine.query(`select id from member_roles where member_id not in (select id from members)
      or inherited_from not in (select id from member_roles)
    union all select id from members where id not in (select member_id from member_roles)`);

test("offboard by address ends every credential, and unlocking the account revives none", async () => {
  await proveOffboarding(redmine, config, { user: "alice@example.test" });
  await redmine.givePassword("alice");
  expect(await redmine.roles("alice")).toEqual([]);
  expect(await redmine.roles("malice")).toEqual(ROLES);
  expect(await strayRows()).toEqual([]);
});

test("doctor, audit and review read it", async () => {
  await proveReadings(config, "admin");
  const { output } = await run(config, "review", "--all");
  for (const right of ["apollo: Developer, Manager", "staff"]) expect(output).toContain(right);
});

test("restore returns direct and inherited roles, though their memberships' ids were taken meanwhile", async () => {
  await redmine.addPerson("bob");
  await redmine.api("PUT", `/users/${redmine.ids.bob}`, { user: { admin: true } });
  const bob = await signedIn(redmine, "bob");
  await succeed(config, "offboard", "bob");
  await redmine.addPerson("bobby");
  await succeed(config, "restore", "bob");

  expect(await working(bob)).toEqual([]);
  await redmine.givePassword("bob");
  expect([await redmine.roles("bob"), await redmine.roles("bobby")]).toEqual([ROLES, ROLES]);
  expect((await redmine.api("GET", `/users/${redmine.ids.bob}`)).user.admin).toBe(true);
  await proveIssuedAgain(redmine, config, "bob");
  // Redmine finds the copies by the ids of their origins.
  await redmine.api("DELETE", `/groups/${redmine.group}/users/${redmine.ids.bob}`);
  expect(await redmine.roles("bob")).toEqual(["A Manager", "L Manager"]);
  expect(await strayRows()).toEqual([]);
});

test("restore after a theft replaces the thief's addresses", async () => {
  await redmine.addPerson("carol");
  const id = redmine.ids.carol;
  await redmine.api("PUT", `/users/${id}`, { user: { mail: "thief@example.test" } });
  await redmine.query(`insert into email_addresses (user_id, address, created_on, updated_on)
    values (${id}, 'spare@example.test', datetime(), datetime())`);
  await succeed(config, "contain", "carol");
  await succeed(config, "restore", "carol", "--email", "carol@example.test");
  const addresses = await redmine.query("select address from email_addresses where user_id = ?", [id]);
  expect(addresses).toEqual([{ address: "carol@example.test" }]);
  await redmine.givePassword("carol");
  await signedIn(redmine, "carol");
});

test("purge deletes the tokens that Redmine refuses for their age, and no key or session", async () => {
  await redmine.addPerson("dave");
  const [dave, malice] = [await signedIn(redmine, "dave"), await signedIn(redmine, "malice")];
  const id = redmine.ids.dave;
  await redmine.query("update tokens set created_on = datetime('now', '-60 days') where user_id = ?", [id]);
  await succeed(config, "purge");
  const left = await redmine.query("select distinct action from tokens where user_id = ? order by 1", [id]);
  expect(left.map(({ action }) => action)).toEqual(["api", "feeds", "session"]);
  expect(await working(dave)).toEqual(["password", "session", "API key", "feed key"]);
  await expectAllWork(malice);
});

test("a role that the group has lost meanwhile does not come back", async () => {
  await redmine.addPerson("erin");
  await succeed(config, "offboard", "erin");
  await redmine.api("DELETE", `/memberships/${redmine.groupMembership}`);
  await succeed(config, "restore", "erin");
  await redmine.givePassword("erin");
  expect(await redmine.roles("erin")).toEqual(["A Manager", "L Manager"]);
  expect(await strayRows()).toEqual([]);
});
