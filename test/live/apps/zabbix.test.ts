import { afterAll, beforeAll, expect, test } from "vitest";
import { working } from "../../support/app.ts";
import {
  expectAllWork,
  offboard,
  proveIssuedAgain,
  proveOffboarding,
  proveReadings,
  proveRecognised,
  run,
  signedIn,
  succeed,
} from "../support/prove.ts";
import { ADMINISTRATORS, DISABLED, type LiveZabbix, startZabbix } from "./zabbix.ts";

const ALL = { roleid: "3", groups: ["Zabbix administrators"], alerts: 1, shares: ["3", "3"] };

let zabbix: LiveZabbix;
let config: string;
beforeAll(async () => {
  zabbix = await startZabbix();
  config = await proveRecognised(zabbix, "zabbix");
});
afterAll(() => zabbix?.stop());

test("offboard ends every credential, and enabling the account again revives none", async () => {
  await proveOffboarding(zabbix, config);
  expect(await zabbix.rights("malice")).toEqual(ALL);
});

test("doctor, audit and review read it", async () => {
  await proveReadings(config, "Admin");
  const { output } = await run(config, "review", "--all");
  for (const right of ["Super admin role", "Zabbix administrators"]) expect(output).toContain(right);
});

test("restore returns every right, and Zabbix can still add rows of its own", async () => {
  await zabbix.addPerson("bob");
  const bob = await signedIn(zabbix, "bob");
  await succeed(config, "offboard", "bob");
  await succeed(config, "offboard", "bob");
  expect(await zabbix.rights("bob")).toEqual({ roleid: "1", groups: ["Disabled"], alerts: 0, shares: [] });
  // Without these rows Zabbix goes on from the highest id, and so hands out bob's again.
  await zabbix.query("delete from ids where table_name in ('dashboard_user', 'sysmap_user')");
  await zabbix.addPerson("bobby");
  await zabbix.query("delete from ids where table_name = 'sysmap_user'");
  await succeed(config, "restore", "bob");
  await zabbix.addPerson("bobbie");

  for (const name of ["bob", "bobby", "bobbie"]) expect(await zabbix.rights(name)).toEqual(ALL);
  expect(await working(bob)).toEqual([]);
  await zabbix.givePassword("bob");
  await proveIssuedAgain(zabbix, config, "bob");
});

test("somebody who was disabled before stays disabled", async () => {
  await zabbix.addPerson("carol");
  const usrgrps = [{ usrgrpid: ADMINISTRATORS }, { usrgrpid: DISABLED }];
  await zabbix.api("user.update", { userid: zabbix.ids.carol, usrgrps });
  await succeed(config, "offboard", "carol");
  expect((await succeed(config, "restore", "carol")).json.accounts[0].enabled).toBe(false);
  expect((await zabbix.rights("carol")).groups.sort()).toEqual(["Disabled", "Zabbix administrators"]);
});

test("a token that was made in a colleague's name is left, and keeps the verdict open", async () => {
  await zabbix.addPerson("dave");
  const session = (await signedIn(zabbix, "dave")).find(({ name }) => name === "API session")?.secrets[0];
  const token = await zabbix.token(session, zabbix.ids.malice);
  const { json } = await offboard(config, "dave");
  expect(json.verdict).toBe("open");
  expect(json.apps[0].targets[0].exposures).toMatchObject([{ summary: expect.stringContaining("malice") }]);
  expect(await zabbix.accepts(token)).toBe(true);
});

test("purge goes by each user's own idle limit", async () => {
  for (const name of ["erin", "frank"]) await zabbix.addPerson(name);
  await zabbix.api("user.update", { userid: zabbix.ids.frank, autologout: "0" });
  const [, frank] = [await signedIn(zabbix, "erin"), await signedIn(zabbix, "frank")];
  const theirs = `userid in (${zabbix.ids.erin}, ${zabbix.ids.frank})`;
  await zabbix.query(`update sessions set lastaccess = lastaccess - 30 * 86400 where ${theirs}`);
  await succeed(config, "purge");
  const left = await zabbix.query(`select distinct userid::text from sessions where ${theirs}`);
  expect(left).toEqual([{ userid: zabbix.ids.frank }]);
  await expectAllWork(frank);
});
