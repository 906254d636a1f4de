import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { accounts, type Credential, type LiveApp, passwordOf } from "../../support/app.ts";
import { expectStatus, HttpClient, type Reply } from "../../support/http.ts";
import { freePort, tempFolder } from "../../support/process.ts";
import { lastMail, singleUse } from "../support/mailed.ts";
import { startProvider } from "../support/oauth.ts";
import { createSqlite, type TestDatabase } from "../support/servers.ts";
import { installNodeApp, startNodeApp } from "../support/tools.ts";
import { keepFeatures } from "../support/variant.ts";

export interface BetterAuthOptions {
  /** A SQLite file by default. */
  database?: TestDatabase;
  /** No admin, api-key, bearer, device, one-time-token, organization or two-factor plugin. */
  bare?: boolean;
  jwt?: boolean;
  /** The SSO and OAuth-provider plugins. They need `jwt`. */
  federation?: boolean;
  cookieCache?: boolean;
  /** Sessions last twelve seconds, and a cached cookie two. */
  shortSessions?: boolean;
  /** Secondary storage. With `both`, the database keeps sessions, links and API keys too. */
  redis?: { url: string; prefix?: string; both?: boolean };
  /** Drizzle on SQLite, with plural snake_case names. */
  drizzle?: boolean;
  serialIds?: boolean;
  hashedIdentifiers?: boolean;
}

export type BetterAuthApp = Awaited<ReturnType<typeof startBetterAuth>>;

const SESSION = "better-auth.session_token";
const emailOf = (name: string) => `${name}@example.test`;
/** Staff impersonate the customer, and invite the guest who is named after them. */
const others = ["customer", "guest-alice", "guest-malice"].map((name, index) => ({ name, id: 30 + index }));

export async function startBetterAuth(options: BetterAuthOptions = {}) {
  const { bare, jwt, redis } = options;
  const folder = tempFolder("better-auth");
  const database = options.database ?? createSqlite(join(folder, "auth.db"));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const provider = await startProvider();

  installNodeApp(new URL("better-auth", import.meta.url), folder);
  const features = { ...options, plugins: !bare, both: redis?.both, hashed: options.hashedIdentifiers };
  keepFeatures(join(folder, "auth.js"), features);
  const settings = {
    BETTER_AUTH_URL: url,
    BETTER_AUTH_SECRET: "Zk3v9QxT7bLw2Hn8RcYp5sJd4Fg6Ma1E",
    DATABASE_URL: options.database?.url ?? "file:./auth.db",
    ...(redis && { REDIS_URL: redis.url }),
  };
  const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
  writeFileSync(join(folder, ".env"), lines.join(""));
  const people = [...accounts.map((account) => ({ ...account, staff: true })), ...(bare ? [] : others)];
  const server = await startNodeApp(folder, "server.js", {
    port,
    env: {
      ...settings,
      // Better Auth drops some of its checks under a test runner.
      NODE_ENV: "development",
      TEST: undefined,
      BETTER_AUTH_TELEMETRY: "0",
      PROVIDER_URL: provider.url,
      PEOPLE: JSON.stringify(
        people.map((one) => ({ ...one, email: emailOf(one.name), password: passwordOf(one.name) })),
      ),
      KEYS: JSON.stringify(redis ? { storage: "secondary-storage", fallbackToDatabase: redis.both } : {}),
      KEY_PREFIX: redis?.prefix,
      ORM: options.drizzle ? "drizzle" : undefined,
      SERIAL_IDS: options.serialIds ? "1" : undefined,
    },
  });
  const seeded = JSON.parse(readFileSync(join(folder, "seeded.json"), "utf8"));
  const ids: Record<string, string> = seeded.ids;
  const organizationId: string = seeded.organizationId;

  const browser = () => new HttpClient(url);
  /** A GET, or with a body a POST, to one of Better Auth's routes. */
  const call = (client: HttpClient, path: string, json?: object, headers = {}): Promise<Reply> =>
    client.request(json ? "POST" : "GET", `/api/auth${path}`, { json, headers: { origin: url, ...headers } });
  const must = async (...args: Parameters<typeof call>) => expectStatus(await call(...args), 200).json();
  const tryPassword = (name: string, client = browser()) =>
    call(client, "/sign-in/email", { email: emailOf(name), password: passwordOf(name) });

  async function logIn(name: string): Promise<HttpClient> {
    const client = browser();
    expectStatus(await tryPassword(name, client), 200);
    return client;
  }

  async function isSignedIn(name: string, client: HttpClient, headers = {}): Promise<boolean> {
    const reply = await call(client, "/get-session", undefined, headers);
    return reply.json<{ user?: { id: string } } | null>()?.user?.id === ids[name];
  }

  async function mailed(name: string, path: string, body: object = {}): Promise<string> {
    await must(browser(), path, { email: emailOf(name), ...body });
    return lastMail(folder, emailOf(name))?.token ?? "";
  }

  /** Whether these steps leave a new browser signed in to the account. */
  async function signsIn(name: string, steps: (client: HttpClient) => Promise<unknown>): Promise<boolean> {
    const client = browser();
    await steps(client);
    return isSignedIn(name, client);
  }

  function sessionOf(label: string, name: string, client: HttpClient): Credential {
    const cookie = client.snapshot(SESSION);
    const secrets = [cookie.cookie(SESSION).split(".")[0] as string];
    return {
      name: label,
      secrets,
      leaked: () => cookie.cookieHeader,
      works: () => isSignedIn(name, cookie.snapshot()),
    };
  }

  const magicLink = (name: string) =>
    singleUse(
      "magic link",
      () => mailed(name, "/sign-in/magic-link"),
      (token) => signsIn(name, (client) => call(client, `/magic-link/verify?token=${token}`)),
    );

  async function basics(name: string, client: HttpClient): Promise<Credential[]> {
    const reset = await mailed(name, "/request-password-reset");
    const email = emailOf(name);
    return [
      { name: "password", secrets: [passwordOf(name)], works: async () => (await tryPassword(name)).status === 200 },
      sessionOf("session", name, client),
      {
        name: "reset link",
        secrets: [reset],
        works: async () =>
          !!(await call(browser(), `/reset-password/${reset}?callbackURL=/`)).location?.includes(reset),
      },
      await magicLink(name),
      {
        whose: "unknown",
        ...(await singleUse(
          "e-mail code",
          () => mailed(name, "/email-otp/send-verification-otp", { type: "sign-in" }),
          (otp) => signsIn(name, (fresh) => call(fresh, "/sign-in/email-otp", { email, otp })),
          0,
        )),
      },
    ];
  }

  const guests: Record<string, HttpClient> = {};

  async function invitation(name: string, client: HttpClient): Promise<Credential> {
    const guest = `guest-${name}`;
    guests[guest] ??= await logIn(guest);
    const body = { organizationId, email: emailOf(guest), role: "admin", resend: true };
    const accept = async (invitationId: string) => {
      const invited = guests[guest] as HttpClient;
      if (!(await isSignedIn(guest, invited))) expectStatus(await tryPassword(guest, invited), 200);
      const { status } = await call(invited, "/organization/accept-invitation", { invitationId });
      if (status === 200) await must(invited, "/organization/leave", { organizationId });
      return status === 200;
    };
    const invite = async () => (await must(client, "/organization/invite-member", body)).id as string;
    // A serial id is no secret, and would be found in any output.
    return { ...(await singleUse("invitation", invite, accept, 0)), ...(options.serialIds && { secrets: [] }) };
  }

  function deviceCode(name: string, client: HttpClient): Promise<Credential> {
    const approve = async () => {
      const { device_code, user_code } = await must(browser(), "/device/code", { client_id: "cli" });
      await must(client, `/device?user_code=${user_code}`);
      await must(client, "/device/approve", { userCode: user_code });
      return device_code as string;
    };
    return singleUse("device code", approve, async (device_code) => {
      const grant_type = "urn:ietf:params:oauth:grant-type:device_code";
      const { access_token } = (
        await call(browser(), "/device/token", { grant_type, device_code, client_id: "cli" })
      ).json();
      return isSignedIn(name, browser(), { authorization: `Bearer ${access_token}` });
    });
  }

  async function fromPlugins(name: string, client: HttpClient): Promise<Credential[]> {
    const [token = ""] = sessionOf("", name, client).secrets;
    const { key = "" } = await must(client, "/api-key/create", { name: `${name}'s script` });
    const impersonating = client.snapshot();
    await must(impersonating, "/admin/impersonate-user", { userId: ids.customer });
    return [
      {
        name: "bearer",
        secrets: [token],
        works: () => isSignedIn(name, browser(), { authorization: `Bearer ${token}` }),
      },
      sessionOf("impersonation", "customer", impersonating),
      { name: "API key", secrets: [key], works: () => isSignedIn(name, browser(), { "x-api-key": key }) },
      {
        whose: "ownerless",
        ...(await singleUse(
          "one-time token",
          async () => (await must(client, "/one-time-token/generate")).token as string,
          async (once) => (await call(browser(), "/one-time-token/verify", { token: once })).status === 200,
        )),
      },
      await deviceCode(name, client),
      await invitation(name, client),
    ];
  }

  async function signedToken(name: string, client: HttpClient): Promise<Credential> {
    const { token = "" } = await must(client, "/token");
    const works = async () => (await browser().get(`/jwt?token=${token}`)).json()?.sub === ids[name];
    return { name: "JWT", secrets: [token], whose: "unknown", works };
  }

  const app = {
    folder,
    url,
    database: database.url,
    sessions: redis?.url,
    ids,
    async signIn(name) {
      const client = await logIn(name);
      return [
        ...(await basics(name, client)),
        ...(bare ? [] : await fromPlugins(name, client)),
        ...(jwt ? [await signedToken(name, client)] : []),
      ];
    },
    async reEnable(name) {
      expectStatus(await browser().get(`/enable?name=${name}`), 200);
    },
    async stop() {
      provider.stop();
      await server.stop();
    },
  } satisfies LiveApp;

  /** Asks for a reset link and follows it. False if no link that works arrives. */
  async function forgotPassword(name: string): Promise<boolean> {
    const token = await mailed(name, "/request-password-reset");
    return (await call(browser(), "/reset-password", { token, newPassword: passwordOf(name) })).status === 200;
  }

  return {
    ...app,
    organizationId,
    provider,
    query: database.query,
    browser,
    call,
    must,
    mailed,
    logIn,
    tryPassword,
    isSignedIn,
    magicLink,
    forgotPassword,
    /** Makes the account as good as new, for the next test. */
    async rehire(name: string) {
      await app.reEnable(name);
      if (!(await forgotPassword(name))) throw new Error(`${name} could not set a password`);
    },
    /** Signs in through the stand-in provider, which links it on first use. */
    providerLogin(name: string): Credential {
      const secrets: string[] = [];
      const steps = async (client: HttpClient) => {
        const started = await must(client, "/sign-in/social", { provider: "acme-id" });
        await call(client, `/callback/acme-id?${provider.answer(started.url as string, emailOf(name))}`);
        secrets.push(...provider.tokensOf(emailOf(name)));
      };
      return { name: "provider", secrets, works: () => signsIn(name, steps) };
    },
  };
}

/** With hashed identifiers, these are hashed together with a prefix that the leaked string does not have. */
export const HASHED = ["reset link", "magic link", "one-time token"];
