import { createHmac } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { type Credential, working } from "../../support/app.ts";
import { HttpClient } from "../../support/http.ts";
import { expectAllWork, proveOffboarding, run, signedIn, writeConfig } from "../support/prove.ts";
import { change, configOf, givePassword, readable, targetOf } from "./gitea/checks.ts";
import * as ways from "./gitea/credentials.ts";
import { type LiveGitea, startGitea } from "./gitea.ts";

const summaries = (result) => targetOf(result).exposures.map(({ summary }) => summary);

async function submit(browser: HttpClient, page: string, form: Record<string, string>, action = page) {
  const _csrf = /csrfToken: '([^']+)'/.exec((await browser.get(page)).text)?.[1] ?? "";
  return browser.post(action, { form: { _csrf, ...form } });
}

describe("Gitea with sessions in its SQLite database", () => {
  let gitea: LiveGitea;
  let config: string;
  let malice: Credential[];
  const query = (sql: string) => gitea.server.query(sql);
  beforeAll(async () => {
    gitea = await startGitea();
    config = await configOf(gitea);
    malice = [await ways.session(gitea.url, "malice"), await ways.apiToken(gitea.url, "malice")];
  });
  afterEach(async () => {
    await expectAllWork(malice);
    expect(await readable(gitea, "malice")).toEqual(["acme/code", "admin/shared"]);
  });
  afterAll(() => gitea?.stop());

  test("Gitea's own switch leaves OAuth tokens working and revives the rest; offboard afterwards ends them", async () => {
    const alice = await signedIn(gitea, "alice");
    await gitea.api("PATCH /admin/users/alice", { login_name: "alice", prohibit_login: true });
    // Replaying a code successfully obtains a new one, which a barred account cannot do.
    const lasting = alice.filter(({ name }) => name !== "OAuth code");
    expect(await working(lasting)).toEqual(["OAuth access token", "OAuth refresh token", "reset link"]);
    await gitea.reEnable("alice");
    await expectAllWork(alice);

    await gitea.api("PATCH /admin/users/alice", { login_name: "alice", prohibit_login: true });
    expect((await change(config, "offboard", "alice")).status).toBe(0);
    await gitea.reEnable("alice");
    expect(await working(alice)).toEqual([]);
    expect(await query("select is_active from user where id = 2")).toEqual([{ is_active: 1 }]);
  });

  test("an organisation is not an account", async () => {
    expect((await change(config, "offboard", "acme")).status).toBe(2);
    await change(config, "offboard", "acme", "--id", "git=3");
    expect(await query("select prohibit_login, passwd from user where id = 3")).toEqual([
      { prohibit_login: 0, passwd: "" },
    ]);
  });

  test("the last administrator is refused", async () => {
    const refused = await change(config, "offboard", "admin");
    expect([refused.status, refused.output.includes("last administrator")]).toEqual([2, true]);
  });

  test("an empty password is a holding, and its replacement lets no open session choose a new one", async () => {
    const id = await gitea.addPerson("empty");
    const browser = await ways.logIn(gitea.url, "empty");
    const [stored] = await query(`select * from session where key = '${browser.cookie(ways.SESSION_COOKIE)}'`);
    await query(`update user set passwd = '' where id = ${id}`);
    const offboarded = await change(config, "offboard", "empty");
    expect(targetOf(offboarded).steps).toContainEqual(expect.objectContaining({ source: "password", removed: 1 }));

    await gitea.reEnable("empty");
    await gitea.server.db.query("insert into session values (?, ?, ?)", Object.values(stored ?? {}));
    expect(await ways.isSignedIn(browser)).toBe(true);
    await submit(browser, "/user/settings/account", { password: "Chosen-anew-77", retype: "Chosen-anew-77" });
    expect(await ways.isSignedIn(await ways.logIn(gitea.url, "empty", { password: "Chosen-anew-77" }))).toBe(false);
  });

  test("an access row that no team or collaboration explains opens a repository, and goes", async () => {
    const id = await gitea.addPerson("stale");
    await query(`delete from collaboration where user_id = ${id}`);
    expect(await readable(gitea, "stale")).toContain("admin/shared");
    await change(config, "offboard", "stale");
    await change(config, "restore", "stale");
    await givePassword(gitea, "stale");
    expect(await readable(gitea, "stale")).toEqual(["acme/code"]);
  });

  test("--scrub removes a deleted session's key from the database file, while Gitea runs", async () => {
    await gitea.addPerson("bytes");
    const [key = ""] = (await ways.session(gitea.url, "bytes")).secrets;
    const inFile = () => readFileSync(join(gitea.folder, "data/gitea.db")).includes(key);
    expect(inFile()).toBe(true);
    const scrubbed = await change(config, "offboard", "bytes", "--scrub");
    expect([scrubbed.status, inFile()], scrubbed.output).toEqual([0, false]);
  });

  test("a further address finds the person, and 'forgot password' mails none of them afterwards", async () => {
    await gitea.addPerson("two");
    await gitea.api("POST /user/emails?sudo=two", { emails: ["Two.Home@example.test"] });
    expect((await change(config, "offboard", "two.home@example.test")).status).toBe(0);
    for (const address of ["two@example.test", "two.home@example.test"]) {
      expect((await ways.requestReset(gitea.server, address)).to).toMatch(/@sessctl\.invalid$/);
    }
    await change(config, "restore", "two@example.test");
    expect((await ways.requestReset(gitea.server, "two@example.test")).to).toBe("two@example.test");
  });

  test("a session is known by its id after the account is renamed", async () => {
    await gitea.addPerson("before");
    const session = await ways.session(gitea.url, "before");
    await gitea.api("POST /admin/users/before/rename", { new_username: "after" });
    await expectAllWork([session]);
    await change(config, "revoke", "--user", "after", "--sessions");
    expect(await session.works()).toBe(false);
  });

  test("a session that waits for the second factor cannot be completed", async () => {
    await gitea.addPerson("totp");
    const browser = await ways.logIn(gitea.url, "totp");
    const enrol = "/user/settings/security/two_factor/enroll";
    const secret = /\b[A-Z2-7]{64}\b/.exec((await browser.get(enrol)).text)?.[0] ?? "";
    await submit(browser, "/user/settings", { passcode: passcode(secret) }, enrol);
    const waiting = await ways.logIn(gitea.url, "totp");
    const asksForCode = async () => (await fetch(`${gitea.url}/user/two_factor`, cookieOf(waiting))).status === 200;
    expect(await asksForCode()).toBe(true);

    expect((await change(config, "offboard", "totp")).json.verdict).toBe("closed");
    await gitea.reEnable("totp");
    expect(await asksForCode()).toBe(false);
  });

  test("deploy keys are left working, and named where the person could add one", async () => {
    await gitea.addPerson("keys");
    await gitea.api("PUT /repos/admin/own/collaborators/keys", { permission: "admin" });
    const [own, managed] = [await gitea.addDeployKey("keys/own"), await gitea.addDeployKey("admin/own")];
    const offboarded = await change(config, "offboard", "keys");
    expect(offboarded.status).toBe(1);
    expect(summaries(offboarded).sort()).toEqual([
      expect.stringContaining('deploy key "deploy" on admin/own'),
      expect.stringContaining("keys/own"),
    ]);
    expect(targetOf(offboarded).notes.join()).toMatch(/still owns.*: own\./);
    await expectAllWork([own, managed]);

    await gitea.api(`DELETE /repos/keys/own/keys/${own.id}`);
    const { exposures } = targetOf(await run(config, "verify", "keys"));
    expect(exposures).toHaveLength(1);
    await run(config, "accept", exposures[0].id, "--reason", "it is the build server's");
    expect((await run(config, "verify", "keys")).status).toBe(0);
  });

  test("so are the deploy keys of repositories that the person managed through a team", async () => {
    await gitea.addPerson("lead");
    const team = await gitea.api("POST /orgs/acme/teams", { name: "leads", permission: "admin", units: ["repo.code"] });
    for (const name of ["site", "tools"]) {
      await gitea.api("POST /orgs/acme/repos", { name, private: true });
      await gitea.api(`PUT /teams/${team.id}/repos/acme/${name}`);
      await gitea.addDeployKey(`acme/${name}`);
    }
    await gitea.api(`PUT /teams/${team.id}/members/lead`);
    for (const command of [["inspect"], ["offboard", "--yes", "--settle", "0s"], ["verify"]]) {
      expect(summaries(await run(config, ...command, "lead"))).toEqual([
        expect.stringContaining("acme/site"),
        expect.stringContaining("acme/tools"),
      ]);
    }
  });

  test("an organisation's last owner loses it too, and the organisation is named", async () => {
    await gitea.addPerson("boss");
    await gitea.api("POST /admin/users/boss/orgs", { username: "solo" });
    const offboarded = await change(config, "offboard", "boss");
    expect([offboarded.status, summaries(offboarded)]).toEqual([1, [expect.stringContaining('organisation "solo"')]]);
    const [owners] = Object.values(await gitea.api("GET /orgs/solo/teams")) as unknown as { id: number }[];
    expect(await gitea.api(`GET /teams/${owners?.id}/members`)).toEqual([]);
    await gitea.api(`PUT /teams/${owners?.id}/members/admin`);
    expect((await run(config, "verify", "boss")).status).toBe(0);
    expect(await gitea.inconsistencies()).toEqual([]);
  });

  test("restore leaves out a team that has gone, with the access it gave, and withdraws a right given since", async () => {
    await gitea.addPerson("back");
    await gitea.api("POST /orgs/acme/repos", { name: "vault", private: true });
    const team = await gitea.api("POST /orgs/acme/teams", { name: "gone", permission: "admin", units: ["repo.code"] });
    await gitea.api(`PUT /teams/${team.id}/members/back`);
    await gitea.api(`PUT /teams/${team.id}/repos/acme/vault`);
    const access = () =>
      query(`select r.name, a.mode from access a join repository r on r.id = a.repo_id
        join user u on u.id = a.user_id where u.name = 'back' order by 1`);
    expect(await access()).toContainEqual({ name: "vault", mode: 3 });
    await change(config, "offboard", "back");
    await gitea.api(`DELETE /teams/${team.id}`);
    await gitea.api("PUT /repos/admin/shared/collaborators/back", { permission: "read" });

    const { items } = (await change(config, "restore", "back")).json.accounts[0];
    expect(items.filter(({ status }) => status !== "restored")).toMatchObject([
      { label: "acme/gone", cause: "the team no longer exists" },
      { source: "collaborations", label: "admin/shared", status: "withheld" },
      { source: "repository-access", label: "admin/shared", status: "withheld" },
    ]);
    expect(await access()).toEqual([{ name: "shared", mode: 2 }]);
    expect(await query(`select id from team_user where team_id = ${team.id}`)).toEqual([]);
    expect(await gitea.inconsistencies()).toEqual([]);
  });

  test("the sessions of a purged account are found by its id", async () => {
    const id = await gitea.addPerson("purged");
    await ways.session(gitea.url, "purged");
    await gitea.api("DELETE /admin/users/purged?purge=true");
    const offboarded = await change(config, "offboard", "purged", "--id", `git=${id}`);
    expect(targetOf(offboarded).steps).toContainEqual(expect.objectContaining({ source: "sessions", removed: 1 }));
  });

  test("an external provider is named, and links to one, passkeys and invitations go", async () => {
    const [id, other] = [await gitea.addPerson("sso"), Number(await gitea.addPerson("lasso"))];
    const ldap = ["--security-protocol", "unencrypted", "--host", "127.0.0.1", "--port", "1", "--not-active"];
    const search = ["--user-search-base", "dc=test", "--user-filter", "(uid=%s)", "--email-attribute", "mail"];
    await gitea.server.cli(["admin", "auth", "add-ldap", "--name", "Head office", ...ldap, ...search]);
    await query(`update user set login_type = 2, login_source = 1 where id = ${id}`);
    for (const owner of [id, other]) {
      await query(`
        insert into external_login_user (external_id, user_id, login_source_id, provider) values ('x${owner}', ${owner}, 7, 'Keycloak');
        insert into webauthn_credential (name, lower_name, user_id) values ('Yubi', 'yubi', ${owner})`);
    }
    const admin = await ways.logIn(gitea.url, "admin");
    await submit(admin, "/org/acme/teams/dev", { uname: "elsewhere@example.test" }, "/org/acme/teams/dev/action/add");
    await query(`
      update team_invite set inviter_id = ${id};
      insert into team_invite (token, inviter_id, org_id, team_id, email) values ('t', 1, 3, 2, 'SSO@example.test')`);

    const offboarded = await change(config, "offboard", "sso");
    expect(offboarded.json.verdict).toBe("open");
    expect(summaries(offboarded).sort()).toEqual([
      expect.stringContaining("through Head office (LDAP)"),
      expect.stringContaining("through Keycloak"),
      expect.stringContaining('invitation for "elsewhere@example.test" on acme'),
    ]);
    const left = "select user_id from external_login_user union all select user_id from webauthn_credential";
    expect(await query(left)).toEqual([{ user_id: other }, { user_id: other }]);
    expect(await query("select email from team_invite")).toEqual([{ email: "elsewhere@example.test" }]);
  });

  test("an OAuth2 application that others have authorised is an exposure, and keeps working for them", async () => {
    await gitea.addPerson("maker");
    const application = { name: "Dashboard", redirect_uris: [ways.REDIRECT_URI], confidential_client: true };
    const { client_id, client_secret } = await gitea.api("POST /user/applications/oauth2?sudo=maker", application);
    const tokens = await ways.oauth(gitea.url, "malice", { client_id, client_secret });
    expect(summaries(await change(config, "offboard", "maker"))).toEqual([expect.stringContaining("Dashboard")]);
    await expectAllWork(tokens);
  });

  test("without options, a live row shows the provider, and no session is purged by an assumed lifetime", async () => {
    const bare = writeConfig({ git: { profile: "gitea", database: gitea.database } });
    await gitea.addPerson("plain");
    const { secrets } = await ways.session(gitea.url, "admin");
    await query(`update session set expiry = expiry - 3 * 86400 where key = '${secrets[0]}'`);
    expect((await change(bare, "offboard", "plain")).json.verdict).toBe("closed");
    expect((await run(bare, "purge")).status).toBe(0);
    expect(await query(`select key from session where key = '${secrets[0]}'`)).toHaveLength(1);
  });

  test("a provider that contradicts `sessions` is refused", async () => {
    const options = { sessionProvider: "file" };
    const wrong = writeConfig({ git: { profile: "gitea", database: gitea.database, options } });
    const refused = await change(wrong, "offboard", "malice");
    expect([refused.status, refused.output.includes("must be the sessions folder")]).toEqual([2, true]);
  });

  test("a registry token holds up restore where packages exist, until the signing secret is replaced", async () => {
    await gitea.addPerson("images");
    const token = await ways.registryToken(gitea.url, "images");
    const headers = { authorization: `Bearer ${token.secrets[0]}` };
    const client = new HttpClient(gitea.url);
    const upload = await client.request("PUT", "/api/packages/images/generic/tool/1/a.json", { headers, json: 1 });
    expect(upload.status).toBe(201);
    const revoked = await change(config, "revoke", "--user", "images", "--tokens");
    expect([revoked.json.verdict, await token.works()]).toEqual(["open", true]);

    expect((await change(config, "offboard", "images")).json.verdict).toBe("closed");
    expect(await token.works()).toBe(false);
    const renewed = (await client.get("/v2/token", { headers })).json().token;
    expect(JSON.parse(atob(renewed.split(".")[1] ?? "")).UserID).toBeGreaterThan(21);
    expect((await change(config, "restore", "images")).output).toContain("would revive");
    expect((await change(config, "restore", "images", "--force")).status).toBe(0);
    expect(await token.works()).toBe(true);

    const ini = join(gitea.folder, "custom/conf/app.ini");
    writeFileSync(ini, readFileSync(ini, "utf8").replace(/^JWT_SECRET *=.*/m, `JWT_SECRET = ${"A".repeat(43)}`));
    await gitea.server.restart();
    expect(await token.works()).toBe(false);
  });
});

describe("Gitea with sessions in memory", () => {
  let gitea: LiveGitea;
  let config: string;
  beforeAll(async () => {
    gitea = await startGitea({ sessions: "memory" });
    config = await configOf(gitea);
  });
  afterAll(() => gitea?.stop());

  test("offboard closes the account, and says that enabling it would revive its sessions", async () => {
    const { offboarded } = await proveOffboarding(gitea, config, {
      survivorsOnceEnabled: ["session"],
      notLookedUp: ["session"],
    });
    expect(targetOf({ json: offboarded }).notes.join()).toContain("it must end before a restore. Restart Gitea");
  });

  test("an undeclared provider is an exposure that names the option", async () => {
    await gitea.addPerson("plain");
    const offboarded = await change(
      writeConfig({ git: { profile: "gitea", database: gitea.database } }),
      "offboard",
      "plain",
    );
    expect(targetOf(offboarded).exposures).toMatchObject([{ remedy: expect.stringContaining("sessionProvider") }]);
  });

  test("revoke is open, and restore waits for a restart", async () => {
    await gitea.addPerson("bob");
    const session = await ways.session(gitea.url, "bob");
    const revoked = await change(config, "revoke", "--user", "bob", "--sessions");
    expect([revoked.json.verdict, await session.works()]).toEqual(["open", true]);

    await change(config, "contain", "bob");
    const refused = await change(config, "restore", "bob");
    expect([refused.status, refused.output]).toEqual([2, expect.stringContaining("Waiting does not end it")]);
    await gitea.server.restart();
    expect((await change(config, "restore", "bob@example.test", "--force")).status).toBe(0);
    await givePassword(gitea, "bob");
    expect([await session.works(), await readable(gitea, "bob")]).toEqual([false, ["acme/code", "admin/shared"]]);
  });
});

/** Gitea answers this page with HTTP 500 when no login waits, which `HttpClient` would take for a crash. */
function cookieOf(browser: HttpClient): RequestInit {
  return { redirect: "manual", headers: { cookie: `${ways.SESSION_COOKIE}=${browser.cookie(ways.SESSION_COOKIE)}` } };
}

/** RFC 6238, from a secret in base 32. */
function passcode(secret: string): string {
  const bits = [...secret].map((letter) =>
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(letter).toString(2).padStart(5, "0"),
  );
  const key = Buffer.from((bits.join("").match(/.{8}/g) ?? []).map((byte) => Number.parseInt(byte, 2)));
  const step = Buffer.alloc(8);
  step.writeUInt32BE(Math.floor(Date.now() / 30_000), 4);
  const digest = createHmac("sha1", key).update(step).digest();
  return String((digest.readUInt32BE(digest.readUInt8(19) & 15) & 0x7fffffff) % 1e6).padStart(6, "0");
}
