// What outlives an account in a real Gitea, and the tables and sessions of Forgejo and of newer releases.
import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import type { Credential } from "../../support/app.ts";
import { expectAllWork, run } from "../support/prove.ts";
import { change, configOf, targetOf } from "./gitea/checks.ts";
import * as ways from "./gitea/credentials.ts";
import { type LiveGitea, startGitea } from "./gitea.ts";

let gitea: LiveGitea;
let config: string;
let malice: Credential[];
const query = (sql: string) => gitea.server.query(sql);
const kinds = (result) => targetOf(result).exposures.map(({ id }) => id.split("/")[1]);
const asPerson = (name, request, json?) => ways.api(gitea.url, ways.basic(name), request, json);
const hook = (url) => ({ type: "gitea", active: true, events: ["push"], config: { url, content_type: "json" } });

beforeAll(async () => {
  gitea = await startGitea({
    settings: {
      server: { LFS_START_SERVER: true, LFS_HTTP_AUTH_EXPIRY: "2h" },
      migrations: { ALLOW_LOCALNETWORKS: true },
    },
  });
  malice = [await ways.session(gitea.url, "malice"), await ways.apiToken(gitea.url, "malice")];
  config = await configOf(gitea);
});
afterEach(() => expectAllWork(malice));
afterAll(() => gitea?.stop());

function asRunner(method: string, body: object, headers = {}) {
  return fetch(`${gitea.url}/api/actions/runner.v1.RunnerService/${method}`, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
  });
}

test("a site administrator who made nothing is closed; one who did is told of each thing", async () => {
  for (const name of ["idle", "busy"]) {
    await gitea.addPerson(name);
    await gitea.api(`PATCH /admin/users/${name}`, { login_name: name, admin: true });
    if (name === "idle") expect((await change(config, "offboard", "idle")).status).toBe(0);
  }
  const key = await asPerson("busy", "POST /repos/admin/shared/keys", { title: "hers", key: ways.publicKey() });
  await gitea.addPerson("puppet");
  await asPerson("busy", "PATCH /admin/users/puppet", { login_name: "puppet", admin: true });
  expect(kinds(await change(config, "offboard", "busy"))).toEqual(["new-administrator", "deploy-key"]);
  expect(await ways.opensOverSsh(gitea.server, key.key_id, "admin/shared")).toBe(true);

  await gitea.api(`DELETE /repos/admin/shared/keys/${key.id}`);
  await change(config, "contain", "puppet");
  expect((await run(config, "verify", "busy")).status).toBe(0);
});

test("a repository manager's runner, its token, a webhook and a push mirror are named while they work", async () => {
  await gitea.addPerson("ada");
  await gitea.api("PUT /repos/admin/own/collaborators/ada", { permission: "admin" });
  const repository = "/repos/admin/own";
  const page = await (await ways.logIn(gitea.url, "ada")).get("/admin/own/settings/actions/runners");
  const token = /value="(\w{40})"/.exec(page.text)?.[1];
  const register = (name, secret = token) =>
    asRunner("Register", { name, token: secret, version: "1", labels: ["linux"] });
  const { runner } = await (await register("ada-laptop")).json();
  const credentials = { "x-runner-uuid": runner.uuid, "x-runner-token": runner.token };
  const isServed = async () => (await asRunner("FetchTask", { tasksVersion: "0" }, credentials)).ok;
  const webhook = await asPerson("ada", `POST ${repository}/hooks`, hook(`${gitea.url}/s3cret`));
  const mirror = await asPerson("ada", `POST ${repository}/push_mirrors`, {
    remote_address: `${gitea.url}/ada/own.git`,
    interval: "8h",
  });
  await asPerson("malice", "POST /repos/malice/own/hooks", hook(`${gitea.url}/his`));

  const offboarded = await change(config, "offboard", "ada");
  const all = ["runner", "runner-token", "webhook", "push-mirror"];
  expect([offboarded.status, kinds(offboarded), await isServed()]).toEqual([1, all, true]);
  expect(offboarded.output).toContain("ada-laptop");
  for (const secret of [token, "s3cret"]) expect(offboarded.output).not.toContain(secret);
  expect(kinds(await run(config, "verify", "ada"))).toEqual(all);

  await gitea.api(`DELETE ${repository}/actions/runners/${runner.id}`);
  await gitea.api(`DELETE ${repository}/hooks/${webhook.id}`);
  await gitea.api(`DELETE ${repository}/push_mirrors/${mirror.remote_name}`);
  expect([kinds(await run(config, "verify", "ada")), await isServed()]).toEqual([["runner-token"], false]);

  // Gitea keeps whole seconds, and only what is from a later second is known to come after the closure.
  await sleep(1000);
  expect((await register("ada-again")).ok).toBe(true);
  const admin = await ways.logIn(gitea.url, "admin");
  const _csrf = /csrfToken: '([^']+)'/.exec((await admin.get("/admin/own")).text)?.[1] ?? "";
  await admin.post("/admin/own/settings/actions/runners/reset_registration_token", { form: { _csrf } });
  expect((await register("too-late")).ok).toBe(false);
  await sleep(1000);
  const renewed = await gitea.api(`POST ${repository}/actions/runners/registration-token`);
  expect((await register("colleague", renewed.token)).ok).toBe(true);
  const { exposures } = targetOf(await run(config, "verify", "ada"));
  expect(exposures).toMatchObject([{ summary: expect.stringContaining("ada-again") }]);
  await gitea.api(`DELETE ${repository}/actions/runners/${exposures[0].id.split("/")[2]}`);
  expect((await run(config, "verify", "ada")).status).toBe(0);
});

test("Forgejo's tokens and integrations go, with the rows that refer to them", async () => {
  const id = await gitea.addPerson("fork");
  await ways.accessToken(gitea.url, "fork");
  await query(`
    create table access_token_resource_repo (id integer primary key, token_id integer not null references access_token (id), repo_id integer);
    create table authorized_integration (id integer primary key, user_id integer references user (id), issuer text, audience text, created_unix integer);
    create table authorized_integ_resource_repo (id integer primary key, integ_id integer not null references authorized_integration (id), repo_id integer);
    create table forgejo_auth_token (id integer primary key, uid integer, lookup_key text, hashed_validator text, purpose text, expiry integer);
    insert into access_token_resource_repo select uid, id, 1 from access_token where uid in (${id}, 21);
    insert into authorized_integration select id, id, 'https://issuer.example.test', 'aud' || id, 1 from user where id in (${id}, 21);
    insert into authorized_integ_resource_repo select id, id, 1 from authorized_integration;
    insert into forgejo_auth_token select id, id, 'key' || id, 'v', 'long_term_authorization', 4000000000 from authorized_integration`);
  const contained = await change(config, "contain", "fork");
  expect(contained.status, contained.output).toBe(0);
  for (const table of [
    "access_token_resource_repo",
    "authorized_integration",
    "authorized_integ_resource_repo",
    "forgejo_auth_token",
  ]) {
    expect(await query(`select id from ${table}`), table).toEqual([{ id: 21 }]);
  }
});

/** The gob of `{ uid, impersonatorData: { uid: behind } }`, for ids below 64. */
function impersonation(uid: number, behind: number): Buffer {
  const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
  const sized = (...parts) => join([join(...parts).length], ...parts);
  const key = (name) => join(sized("string"), [12], sized([0], sized(name)));
  const int64 = (value) => join(sized("int64"), [4], sized([0, value * 2]));
  const mapType = (id, keyType) => [4, 1, 2, 255, id, 0, 1, keyType, 1, 16, 0, 0];
  return join(
    sized([127], mapType(128, 16)),
    sized(
      [255, 128, 0, 2],
      key("uid"),
      int64(uid),
      key("impersonatorData"),
      sized("map[string]interface {}"),
      [255, 129],
      mapType(130, 12),
    ),
    sized([255, 130], sized([0, 1], sized("uid"), int64(behind))),
  );
}

test("a session in which the person impersonates somebody goes, and another administrator's stays", async () => {
  const id = Number(await gitea.addPerson("mask"));
  for (const [key, behind] of [
    ["00000000000000aa", id],
    ["00000000000000bb", 1],
  ] as const) {
    await gitea.server.db.query("insert into session values (?, ?, unixepoch())", [key, impersonation(21, behind)]);
  }
  expect((await change(config, "offboard", "mask")).status).toBe(0);
  expect(await query("select key from session where key like '00000000%'")).toEqual([{ key: "00000000000000bb" }]);
});

test("an LFS token outlives its SSH key, so the verdict is closing until the token's own end", async () => {
  const content = "the private model";
  const object = `${gitea.url}/admin/shared.git/info/lfs/objects/${createHash("sha256").update(content).digest("hex")}`;
  await fetch(`${object}/${content.length}`, { method: "PUT", headers: ways.basic("admin"), body: content });
  await gitea.addPerson("keyless");
  expect((await change(config, "offboard", "keyless")).status).toBe(0);

  for (const [name, ...command] of [
    ["large", "offboard"],
    ["larger", "revoke", "--tokens", "--user"],
  ]) {
    await gitea.addPerson(name);
    const key = await asPerson(name, "POST /user/keys", { title: "laptop", key: ways.publicKey() });
    const env = { SSH_ORIGINAL_COMMAND: "git-lfs-authenticate admin/shared.git download" };
    const { header } = JSON.parse(String((await gitea.server.cli(["serv", `key-${key.id}`], { env })).stdout));
    const { exp } = JSON.parse(Buffer.from(header.Authorization.split(".")[1], "base64url").toString());
    const { json } = await change(config, ...command, name);
    expect([json.verdict, await (await fetch(object, { headers: header })).text()]).toEqual(["closing", content]);
    const margin = Date.parse(json.closesAt) - exp * 1000;
    expect(margin >= 0 && margin < 600_000).toBe(true);
  }
  expect((await run(config, "verify", "large")).json.verdict).toBe("closing");
});
