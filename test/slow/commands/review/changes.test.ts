// `changes`, and what the snapshots give to `contain`.
import { describe, expect, test } from "vitest";
import { estate, lines } from "../../../commands/review/estate.ts";
import { sample } from "../../../support/samples.ts";

const THIEF = `
  update users set email = 'thief@evil.test', password = '$2y$10$other' where id = 2;
  insert into users values (22, 'support', 'support@evil.test', '$2y$10$x', 1, 1);
  insert into tokens values ('s3cret-3', 2, 'backdoor', unixepoch());
  insert into members values (2, 2);
  insert into hooks values (1, 'https://evil.test/s3cret');`;

const exposures = ({ apps }) =>
  apps.flatMap(({ targets }) => targets.flatMap((each) => each.exposures.map(({ id }) => id)));

async function reviewed() {
  const made = estate();
  await made.look("review");
  return { ...made, since: new Date().toISOString() };
}

describe("changes", () => {
  test("with no snapshot it goes by the stores' own times, and says what it cannot know", async () => {
    const { db, look } = estate();
    db.exec(THIEF);
    const { status, json } = await look("changes", "--since", "1h");
    expect([status, lines(json)]).toEqual([0, ["wiki alice new token tokens: backdoor"]]);
    expect(json.apps[0].cannotKnow).toEqual([
      expect.stringMatching(/no snapshot.*promotions/),
      expect.stringMatching(/accounts, things left/),
    ]);
  });

  test("a snapshot shows the rest, and a later one hides nothing", async () => {
    const { db, look, since } = await reviewed();
    expect(lines((await look("changes", "--since", since)).json)).toEqual([]);
    db.exec(`${THIEF} update users set is_admin = 1 where id = 3; delete from members where user_id = 21`);
    const expected = [
      "wiki alice changed address from alice@example.test to thief@evil.test",
      "wiki alice changed password",
      "wiki alice new right groups: billing",
      "wiki alice new token tokens: backdoor",
      "wiki bob new administrator promoted",
      "wiki bob new right flags: admin",
      "wiki malice removed right groups: editors",
      "wiki new left-behind webhook to evil.test",
      "wiki support new administrator support@evil.test",
      "wiki support new right flags: admin",
    ];
    const { json } = await look("changes", "--since", since);
    expect([lines(json).sort(), json.apps[0].cannotKnow]).toEqual([expected, []]);
    await look("review");
    expect(lines((await look("changes", "--since", since)).json).sort()).toEqual(expected);
    expect(lines((await look("changes", "--since", "now")).json)).toEqual([]);
  });

  test("a right on other terms is a change", async () => {
    const { db, look } = sample("gitea");
    await look("review");
    const since = new Date().toISOString();
    db.exec("update collaboration set mode = 3 where user_id = 2; update user set allow_git_hook = 1 where id = 2");
    expect(lines((await look("changes", "--since", since, "alice")).json).sort()).toEqual([
      "app alice changed right collaborations: acme/site (on other terms)",
      expect.stringMatching(/^app alice changed right privileges: .*allow git hook.* \(was allow create/),
    ]);
  });

  test("a new second factor is listed, and still is once restore has removed it", async () => {
    const { db, look, change } = sample("django", { sql: "delete from mfa_authenticator" });
    await look("review");
    const since = new Date().toISOString();
    db.exec("insert into mfa_authenticator values (9, 'totp', '{}', datetime('now'), null, 2)");
    const expected = [expect.stringMatching(/^app alice new second-factor /)];
    expect(lines((await change("contain", "alice", "--since", since)).json.changes)).toEqual(expected);
    await change("restore", "alice@example.test");
    expect(db.prepare("select id from mfa_authenticator").all()).toEqual([]);
    expect(lines((await look("changes", "--since", since)).json)).toEqual(expected);
  });

  test("for one person it leaves out other people's tokens, and refuses an unknown name", async () => {
    const { db, look, since } = await reviewed();
    db.exec("insert into tokens values ('a', 3, 'his', unixepoch()), ('b', 21, 'hers', unixepoch())");
    expect(lines((await look("changes", "--since", since, "bob")).json)).toEqual(["wiki bob new token tokens: his"]);
    const unknown = await look("changes", "--since", since, "nobody");
    expect(unknown.status, unknown.output).toBe(2);
  });
});

describe("contain", () => {
  test("finds an account by the address that it had, and stays open for what the thief made", async () => {
    const { db, shopDb, enabled, look, change, since } = await reviewed();
    db.exec(THIEF);
    shopDb.exec("update users set email = 'other@evil.test' where id = 2");
    const { status, json } = await change("contain", "alice@example.test", "--since", since);
    expect([enabled(db), enabled(shopDb)]).toEqual([
      [1, 3, 21, 22],
      [7, 21],
    ]);
    const open = ["wiki/new-administrator/22/2", "wiki/webhook/1/2"];
    expect([status, json.verdict, exposures(json)]).toEqual([1, "open", open]);
    expect(lines(json.changes)).toEqual(
      expect.arrayContaining([
        "wiki support new administrator support@evil.test",
        "wiki alice new token tokens: backdoor",
        "wiki alice changed password",
        "shop other@evil.test changed address from Alice@example.test to other@evil.test",
      ]),
    );
    expect(lines((await look("changes", "--since", since, "alice@example.test")).json)).toEqual(lines(json.changes));
    expect(exposures((await look("verify", "alice@example.test")).json)).toEqual(open);

    db.exec("delete from hooks");
    await change("contain", "support", "--since", since);
    expect((await look("verify", "alice@example.test")).json.verdict).toBe("closed");
  });

  test("names an older account that was promoted, even if the thief has demoted his victim", async () => {
    const { db, change } = await reviewed();
    db.exec("update users set is_admin = (id = 3) where id in (2, 3)");
    expect(exposures((await change("contain", "alice")).json)).toEqual(["wiki/new-administrator/3/2"]);
  });

  test("with no creation time and no snapshot, names the administrators with later ids", async () => {
    const { db, change } = estate();
    db.exec("insert into users values (22, 'support', 'support@evil.test', 'x', 1, 1)");
    expect(exposures((await change("contain", "alice")).json)).toEqual(["wiki/new-administrator/22/2"]);
  });

  test("is closed where nothing has changed", async () => {
    const { change, since } = await reviewed();
    const { status, json } = await change("contain", "alice@example.test", "--since", since);
    expect([status, lines(json.changes)]).toEqual([0, []]);
  });

  test.each([
    [
      "contain",
      "another account has the address now",
      "insert into users values (30, 'alice@example.test', 1, 1)",
      [2, 7, 21],
    ],
    ["offboard", "it is no incident", "", [2, 7, 21]],
  ])("%s leaves a renamed account as a candidate where %s", async (command, _, sql, untouched) => {
    const { shopDb, enabled, change } = await reviewed();
    shopDb.exec(`update users set email = 'other@example.test' where id = 2; ${sql}`);
    const { json } = await change(command, "alice@example.test");
    expect([json.verdict, enabled(shopDb)]).toEqual(["open", untouched]);
    expect(JSON.stringify(json)).toContain("shop/same-address/2");
  });

  test("leaves alone somebody who has been given the id since", async () => {
    const { shopDb, enabled, change } = await reviewed();
    shopDb.exec("update users set email = 'new@example.test', joined = unixepoch() where id = 2");
    expect((await change("contain", "alice@example.test")).json.verdict).toBe("closed");
    expect(enabled(shopDb)).toEqual([2, 7, 21]);
  });
});
