// What outlives an account in Better Auth's admin, SSO and OAuth-provider plugins, replayed against the real packages.
import { createHash } from "node:crypto";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { exposuresOf, initApp } from "../../support/results.ts";
import { offboard, run } from "../support/prove.ts";
import { type BetterAuthApp, startBetterAuth } from "./better-auth.ts";

const ALICE = "alice@example.test";
const OPTIONS = { cookieCache: false, secondaryStorage: false, jwtLifetime: "15m" };

let app: BetterAuthApp;
let config: string;
beforeAll(async () => {
  app = await startBetterAuth({ jwt: true, federation: true });
});
beforeEach(async () => {
  await app.rehire("alice");
  config = await initApp(app, { ...OPTIONS, oauthTokenLifetime: "10h" });
});
afterAll(() => app?.stop());

const exposures = async (command: Promise<{ json: object }>) => exposuresOf((await command).json);

test("a key made while impersonating is named, even after the impersonation has ended", async () => {
  const client = await app.logIn("alice");
  await app.must(client, "/admin/impersonate-user", { userId: app.ids.customer });
  const { key } = await app.must(client, "/api-key/create", { name: "sync" });
  await app.must(client, "/admin/stop-impersonating", {});
  await app.must(await app.logIn("malice"), "/api-key/create", { name: "an administrator's own" });

  const { json, output } = await offboard(config, ALICE);
  expect(json.verdict).toBe("open");
  expect(exposuresOf(json)["impersonation-keys"].summary).toContain('API key "sync" of customer@example.test.');
  expect(output).not.toContain(key);
  expect(await app.isSignedIn("customer", app.browser(), { "x-api-key": key })).toBe(true);

  await run(config, "revoke", "--user", "customer@example.test", "--tokens", "--yes", "--settle", "0s");
  expect(await app.isSignedIn("customer", app.browser(), { "x-api-key": key })).toBe(false);
  expect(await exposures(run(config, "verify", ALICE))).not.toHaveProperty("impersonation-keys");
});

test("her identity provider lets a new user into the organization, and is named", async () => {
  const { url } = app.provider;
  for (const name of ["alice", "malice"]) {
    await app.must(await app.logIn(name), "/sso/register", {
      providerId: `idp-of-${name}`,
      issuer: url,
      domain: `${name}.test`,
      organizationId: app.organizationId,
      oidcConfig: {
        clientId: "app",
        clientSecret: "the-provider's-secret",
        skipDiscovery: true,
        authorizationEndpoint: `${url}/authorize`,
        tokenEndpoint: `${url}/token`,
        userInfoEndpoint: `${url}/userinfo`,
        jwksEndpoint: `${url}/jwks`,
      },
    });
  }
  const { json, output } = await offboard(config, ALICE);
  expect(json.verdict).toBe("open");
  expect(exposuresOf(json)["identity-provider"].summary).toContain('"idp-of-alice"');
  expect(output).not.toMatch(/idp-of-malice|provider's-secret/);

  const client = app.browser();
  const started = await app.must(client, "/sign-in/sso", { providerId: "idp-of-alice", callbackURL: "/" });
  await app.call(client, `/sso/callback/idp-of-alice?${app.provider.answer(started.url, "new@alice.test")}`);
  expect(await app.must(client, "/organization/list")).toMatchObject([{ name: "Acme" }]);

  await app.query("delete from ssoProvider where providerId = 'idp-of-alice'");
  expect(await exposures(run(config, "verify", ALICE))).not.toHaveProperty("identity-provider");
});

test("the OAuth provider's tokens end no later than reported, and her client is named", async () => {
  const client = await app.logIn("alice");
  const redirect_uri = "https://client.example.test/callback";
  const created = await app.call(client, "/oauth2/create-client", {
    client_name: "Exporter",
    redirect_uris: [redirect_uri],
    token_endpoint_auth_method: "client_secret_post",
    grant_types: ["authorization_code", "refresh_token"],
  });
  const { client_id, client_secret } = created.json();
  await app.query("update oauthClient set skipConsent = 1");
  const code_verifier = "v".repeat(43);
  const newCode = async () => {
    const query = new URLSearchParams({
      client_id,
      redirect_uri,
      response_type: "code",
      scope: "openid offline_access",
      code_challenge: createHash("sha256").update(code_verifier).digest("base64url"),
      code_challenge_method: "S256",
    });
    const reply = await app.call(client, `/oauth2/authorize?${query}`);
    return new URL(reply.location ?? reply.json().url).searchParams.get("code");
  };
  const exchange = (form) =>
    app.browser().post("/api/auth/oauth2/token", { form: { client_id, client_secret, ...form } });
  const redeem = (code) => exchange({ grant_type: "authorization_code", code, code_verifier, redirect_uri });
  const { id_token, refresh_token, expires_at } = (await redeem(await newCode())).json();
  const unused = await newCode();

  const reported = await exposures(offboard(config, ALICE));
  expect(reported["oauth-client"].summary).toContain('"Exporter"');
  const { exp } = JSON.parse(Buffer.from(id_token.split(".")[1], "base64url").toString());
  expect(Date.parse(reported.jwt.endsAt)).toBeLessThan(expires_at * 1000);
  expect(Date.parse(reported["oauth-jwt"].endsAt)).toBeGreaterThanOrEqual(Math.max(exp, expires_at) * 1000);
  expect(await exposures(offboard(await initApp({ folder: app.database }, OPTIONS), ALICE))).toHaveProperty(
    "oauth-jwt-undeclared",
  );

  await app.reEnable("alice");
  expect((await exchange({ grant_type: "refresh_token", refresh_token })).json()).toHaveProperty("error");
  expect((await redeem(unused)).json()).toHaveProperty("error");
});
