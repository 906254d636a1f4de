import { expect, test } from "vitest";
import { estate } from "../../support/portal.ts";

function rotating(type = "varchar(40)", value = "lower(hex(randomblob(16)))") {
  const place = estate(["portal"], (config) => {
    config.apps.portal.sources.cookie = { kind: "session", table: "users", owner: "id", column: "stamp", rotate: true };
  });
  place.portal.sql(`alter table users add stamp ${type}`);
  place.portal.sql(`update users set stamp = ${value}`);
  const stampOf = (id = 2) => place.portal.stateOf(id).user.stamp;
  /** Runs a command that must end closed, and says whether it gave alice a new value. */
  async function rotates(...args: string[]) {
    const [before, malice] = [stampOf(), place.portal.stateOf(21)];
    const { json, output } = await place.change(...args);
    expect(json.verdict ?? "closed", output).toBe("closed");
    expect(place.portal.stateOf(21)).toEqual(malice);
    return stampOf() !== before;
  }
  return { ...place, stampOf, rotates };
}

test("a rotated value is replaced again whenever somebody may have signed in under it", async () => {
  const { rotates, run, portal, stampOf } = rotating();
  expect(await rotates("revoke", "--user", "alice", "--sessions")).toBe(true);
  expect(await rotates("verify", "--fix")).toBe(false);
  expect(await rotates("revoke", "--user", "alice", "--sessions")).toBe(true);
  expect(await rotates("offboard", "alice")).toBe(true);
  expect(stampOf()).toMatch(/^[\da-f]{32}$/);
  expect(await rotates("offboard", "alice")).toBe(false);
  expect((await run("audit")).output).not.toContain("came-back");

  portal.sql("update users set active = 1 where id = 2");
  expect(await rotates("verify", "--fix")).toBe(true);
  expect(await rotates("restore", "alice")).toBe(false);
  expect(await rotates("verify", "--fix")).toBe(false);
  expect(await rotates("offboard", "alice")).toBe(true);
});

test("the old value is found when a backup brings it back", async () => {
  const { rotates, run, portal, stampOf } = rotating();
  const old = stampOf();
  await rotates("offboard", "alice");
  portal.sql("update users set stamp = ? where id = 2", old);
  expect((await run("verify")).json.verdict).toBe("open");
  expect(await rotates("verify", "--fix")).toBe(true);
});

test("revoke --all gives each account a value of its own, and a UUID stays one", async () => {
  const { change, stampOf } = rotating("text", "'00000000-0000-4000-8000-' || printf('%012d', id)");
  expect((await change("revoke", "--all", "--sessions", "--except", "malice")).json.verdict).toBe("closed");
  expect(stampOf(21)).toBe("00000000-0000-4000-8000-000000000021");
  expect(stampOf()).toMatch(/^5e5[\da-f]{5}(-[\da-f]{4}){3}-[\da-f]{12}$/);
  expect(stampOf()).not.toBe(stampOf(3));
});

test("a token that cannot be NULL is rotated without being asked, since the app may hand its replacement out", async () => {
  const { configure, rotates } = rotating("varchar(32) not null default ''");
  configure((config) => Object.assign(config.apps.portal.sources.cookie, { kind: "token", rotate: undefined }));
  expect(await rotates("revoke", "--user", "alice", "--tokens")).toBe(true);
  expect(await rotates("offboard", "alice")).toBe(true);
  expect(await rotates("verify", "--fix")).toBe(false);
});
