import { readFileSync } from "node:fs";
import { Redis } from "ioredis";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import type { Credential } from "../../support/app.ts";
import { initConfig } from "../../support/init.ts";
import { exposuresOf, initApp } from "../../support/results.ts";
import { expectAllWork, offboard, proveOffboarding, run, signedIn } from "../support/prove.ts";
import { type RedisServer, startRedis } from "../support/servers.ts";
import { type BetterAuthApp, HASHED, startBetterAuth } from "./better-auth.ts";

const ALICE = "alice@example.test";
const PREFIX = "shop[1]:";

let server: RedisServer;
beforeAll(async () => {
  server = await startRedis();
});
afterAll(() => server?.stop());

const urlOf = (index) => server.url.replace(/(\/\d*)?$/, `/${index}`);

test("with everything in both Redis and the database, both are cleared", async () => {
  const app = await startBetterAuth({ redis: { url: urlOf(1), both: true }, hashedIdentifiers: true });
  onTestFinished(app.stop);
  await proveOffboarding(app, await initApp({ folder: app.folder }), { user: ALICE, notLookedUp: HASHED });
});

describe("with Redis alone, under a prefix", () => {
  let app: BetterAuthApp;
  let config: string;
  let redis: Redis;
  let malice: Credential[];
  beforeAll(async () => {
    app = await startBetterAuth({ redis: { url: urlOf(2), prefix: PREFIX } });
    redis = new Redis(urlOf(2), { keyPrefix: PREFIX });
    malice = await signedIn(app, "malice");
    config = await initApp(app, { cookieCache: false });
  });
  afterAll(() => Promise.all([app?.stop(), redis?.quit()]));

  async function session() {
    await app.rehire("alice");
    const client = await app.logIn("alice");
    return { client, token: client.cookie("better-auth.session_token").split(".")[0] };
  }

  test("init finds the prefix; every credential dies, and the app's lists are kept right", async () => {
    expect(parse(readFileSync(config, "utf8")).apps.app.options.keyPrefix).toBe(PREFIX);
    const customer = await app.logIn("customer");
    ({ malice } = await proveOffboarding(app, config, { user: ALICE }));

    expect(await app.isSignedIn("customer", customer), "whom alice impersonated").toBe(true);
    for (const { token } of JSON.parse(await redis.get(`active-sessions-${app.ids.customer}`))) {
      expect(await redis.exists(token)).toBe(1);
    }
    expect(await redis.exists(`active-sessions-${app.ids.alice}`, `api-key:by-ref:${app.ids.alice}`)).toBe(0);
    const byId = (await redis.keys("*api-key:by-id:*")).map((key) => key.slice(PREFIX.length));
    const owners = (await redis.mget(byId)).map((key) => JSON.parse(key).referenceId);
    expect(new Set(owners)).toEqual(new Set([app.ids.malice]));
  });

  test("a session that the app's list misses is found, and refused if it is written back", async () => {
    const { client, token } = await session();
    const stored = await redis.get(token);
    await redis.del(`active-sessions-${app.ids.alice}`);
    expect((await offboard(config, ALICE)).json.verdict).toBe("closed");
    expect(await redis.exists(token)).toBe(0);

    await redis.set(token, stored, "EX", 600);
    expect(await app.isSignedIn("alice", client)).toBe(false);
    await redis.del(token);
    expect(await app.isSignedIn("alice", (await session()).client)).toBe(true);
    await expectAllWork(malice);
  });

  test("a missing URL, a wrong prefix and a wrong database number are open", async () => {
    const { client } = await session();
    const withoutUrl = await offboard(await initConfig([app.folder, "--sessions", ""]), ALICE);
    expect(Object.keys(exposuresOf(withoutUrl.json))).toEqual(["secondary-storage"]);
    const misspelt = await offboard(await initApp(app, { cookieCache: false, keyPrefix: "shop:" }), ALICE);
    expect(exposuresOf(misspelt.json)).toHaveProperty("unproven");
    expect([withoutUrl.json.verdict, misspelt.json.verdict]).toEqual(["open", "open"]);
    expect(await app.isSignedIn("alice", client)).toBe(true);

    const elsewhere = await run(await initApp({ ...app, sessions: urlOf(3) }), "inspect", ALICE);
    expect(exposuresOf(elsewhere.json)).toHaveProperty("unproven");
  });
});
