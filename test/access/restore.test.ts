import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { estate, isClosed } from "../support/portal.ts";

const withAddress = ({ apps }) => (apps.portal.accounts.address = "email");

test("offboarding twice and then restoring gives the original rights and address, and no credential", async () => {
  const { portal, change, text } = estate(undefined, withAddress);
  const malice = portal.stateOf(21);
  await change("offboard", "alice");
  await change("offboard", "alice");
  const { status, stdout } = await text("restore", "alice", "--yes");
  expect(status).toBe(0);
  expect(stdout).toMatch(/billing\s+given back[\s\S]*do not come back[\s\S]*New password: /);
  expect(portal.stateOf(2)).toMatchObject({
    user: { active: 1, email: "alice@example.test", password_hash: expect.stringContaining("sessctldead") },
    roles: ["billing", "staff"],
    tokens: [],
    resets: [],
    sessions: [],
  });
  expect(portal.stateOf(21)).toEqual(malice);
});

test("it first revokes what has come back since", async () => {
  const { portal, change } = estate();
  const malice = portal.stateOf(21);
  await change("offboard", "alice");
  portal.addSession(2);
  portal.addToken(2);
  expect((await change("restore", "alice")).json.accounts[0]).toMatchObject({ swept: 2, enabled: true });
  expect(portal.stateOf(2)).toMatchObject({ tokens: [], sessions: [] });
  expect(portal.stateOf(21)).toEqual(malice);
});

test("it does not enable an account whose sessions cannot be looked at", async () => {
  const { portal, change } = estate();
  await change("offboard", "alice");
  portal.addFile("user_id|i:");
  expect((await change("restore", "alice")).status).toBe(3);
  rmSync(portal.sessions, { recursive: true });
  expect((await change("restore", "alice", "--force")).status).toBe(3);
  expect(portal.sql("select id from users where active = 0")).toEqual([{ id: 2 }]);
});

test("--no-rights enables a rehire without the old roles, which a later closure does not bring back", async () => {
  const { portal, change } = estate();
  const malice = portal.stateOf(21);
  await change("offboard", "alice");
  await change("restore", "alice", "--no-rights");
  expect(portal.stateOf(2)).toMatchObject({ user: { active: 1 }, roles: [] });

  portal.sql("insert into user_roles values (2, 'support')");
  await change("offboard", "alice");
  await change("restore", "alice");
  expect([portal.stateOf(2).roles, portal.stateOf(21)]).toEqual([["support"], malice]);
});

test("it says what could not come back, and a second run touches no new credential", async () => {
  const { portal, change } = estate(undefined, withAddress);
  await change("offboard", "alice");
  portal.sql("update users set email = 'alice@example.test' where id = 3");
  const malice = portal.stateOf(21);
  const { status, json } = await change("restore", "alice");
  expect([status, json.accounts[0].items.filter((item) => item.status === "failed")]).toMatchObject([
    1,
    [{ source: "address" }],
  ]);

  const token = portal.addToken(2, Math.ceil(Date.now() / 1000));
  portal.sql("update users set email = 'bob@example.test' where id = 3");
  expect((await change("restore", "alice")).status).toBe(0);
  expect(portal.stateOf(2)).toMatchObject({ user: { email: "alice@example.test" }, tokens: [token] });
  expect(portal.stateOf(21)).toEqual(malice);
});

test("somebody who was never closed is refused, and a dry run changes nothing", async () => {
  const { portal, change } = estate();
  const malice = portal.stateOf(21);
  await change("offboard", "alice");
  expect((await change("restore", "malice")).status).toBe(2);
  expect((await change("restore", "alice", "--dry-run")).json.accounts[0].items).toHaveLength(3);
  expect([isClosed(portal, 2), portal.stateOf(21)]).toEqual([true, malice]);
});
