// Simple JWT, django-guardian, allauth's JWTs and OAuth clients, replayed against the real packages.
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { passwordOf, working } from "../../support/app.ts";
import { sessctl } from "../../support/cli.ts";
import { expectStatus, HttpClient } from "../../support/http.ts";
import { initConfig } from "../../support/init.ts";
import { exposuresOf } from "../../support/results.ts";
import { expectAllWork, expectNoSecrets, offboard, run } from "../support/prove.ts";
import { type SqlServer, startMariadb, startPostgres } from "../support/servers.ts";
import { type DjangoApp, startDjango } from "./django.ts";

const expiryOf = (jwt: string) => JSON.parse(Buffer.from(jwt.split(".")[1], "base64url").toString()).exp * 1000;

describe.each([
  ["PostgreSQL", startPostgres],
  ["MariaDB", startMariadb],
])("on %s", (_name, startServer) => {
  let server: SqlServer, app: DjangoApp, config: string;
  beforeAll(async () => {
    server = await startServer();
    app = await startDjango({ plugins: true, database: await server.createDatabase() });
  });
  beforeEach(async () => {
    await app.reset();
    config = await initConfig([app.folder, "--name", "shop"]);
  });
  afterAll(async () => {
    await app?.stop();
    await server?.stop();
  });

  const post = (path, json) => new HttpClient(app.url).request("POST", path, { json });
  const get = (path, authorization) => new HttpClient(app.url).get(path, { headers: { authorization } });

  async function tokensOf(username: string) {
    const login = { username, password: passwordOf(username) };
    const { access, refresh } = expectStatus(await post("/jwt/", login), 200).json();
    const { meta } = expectStatus(await post("/allauth/app/v1/auth/login", login), 200).json();
    const token = (name, secret, send) => ({
      name,
      secrets: [secret],
      works: async () => (await send(secret)).status === 200,
    });
    const tokens = [
      token("access", access, (jwt) => get("/jwt/me/", `Bearer ${jwt}`)),
      token("refresh", refresh, (jwt) => post("/jwt/refresh/", { refresh: jwt })),
      token("headless", meta.access_token, (jwt) => get("/allauth/me/", `Bearer ${jwt}`)),
    ];
    await expectAllWork(tokens);
    return tokens;
  }

  test("revoke blacklists refresh tokens, and gives the end of the access tokens", async () => {
    const [alice, malice] = [await tokensOf("alice"), await tokensOf("malice")];
    const { json, output } = await run(config, "revoke", "--user", "alice", "--tokens", "--yes", "--settle", "0s");
    expect(json.verdict, output).toBe("closing");
    expect(await working(alice)).toEqual(["access", "headless"]);
    const { jwt, "headless-jwt": headless } = exposuresOf(json);
    expect(Date.parse(jwt.endsAt)).toBeGreaterThanOrEqual(expiryOf(alice[0].secrets[0]));
    expect(Date.parse(headless.endsAt)).toBeGreaterThanOrEqual(expiryOf(alice[2].secrets[0]));
    expect(Date.parse(json.closesAt)).toBeLessThanOrEqual(Date.now() + 10 * 60_000);
    await expectAllWork(malice);
    expectNoSecrets(config, [...alice, ...malice], [output]);
  });

  test("offboard holds the access token back, and takes the object rights until restore", async () => {
    const [alice, malice] = [await tokensOf("alice"), await tokensOf("malice")];
    const basic = (name, password = passwordOf(name)) => `Basic ${btoa(`${name}:${password}`)}`;
    for (const name of ["alice", "malice"]) {
      await new HttpClient(app.url).request("POST", "/editors/", { json: {}, headers: { authorization: basic(name) } });
    }
    const { json, output } = await offboard(config, "alice");
    expect([json.verdict, Object.keys(exposuresOf(json))], output).toEqual(["closing", ["headless-jwt"]]);
    expect(await working(alice)).toEqual(["headless"]);
    expect(await app.query("select user_id from guardian_userobjectpermission")).toEqual([{ user_id: 21 }]);

    const restore = (...args) => sessctl(["restore", "alice", "--yes", "--settle", "0s", "--config", config, ...args]);
    expect(await restore()).toMatchObject({ status: 2, output: expect.stringMatching(/Simple JWT.*Wait until/s) });
    await restore("--force");
    expect(await working(alice), "why restore refused").toEqual(["access", "headless"]);
    await app.reset();
    for (const name of ["alice", "malice"]) expect((await get("/editors/", basic(name))).json()).toBe(true);
    await expectAllWork(malice);
  });

  test("her OAuth client goes on refreshing a colleague's token, and is named", async () => {
    await app.query("update oauth2_provider_application set user_id = 2");
    onTestFinished(() => app.query("update oauth2_provider_application set user_id = null"));
    const refresh = (await app.signIn("malice")).filter(({ name }) => name === "OAuth refresh token");
    const { json } = await offboard(config, "alice");
    expect(json.verdict).toBe("open");
    expect(exposuresOf(json)["oauth-client"].summary).toContain('"Reports"');
    await expectAllWork(refresh);
  });
});
