import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { accounts, type Credential, type LiveApp } from "../../support/app.ts";
import { expectStatus, HttpClient } from "../../support/http.ts";
import { freePort, tempFolder } from "../../support/process.ts";
import { lastMail, singleUse } from "../support/mailed.ts";
import { startProvider } from "../support/oauth.ts";
import { createSqlite, type TestDatabase } from "../support/servers.ts";
import { installNodeApp, startNodeApp } from "../support/tools.ts";
import { keepFeatures } from "../support/variant.ts";

export interface AuthjsOptions {
  /** `drizzle` runs on a SQLite file; the others need a PostgreSQL `database`. */
  adapter: "pg" | "drizzle" | "prisma";
  database?: TestDatabase;
  /** Sign-in by e-mail link, beside the OAuth provider. */
  email?: boolean;
  jwt?: boolean;
  /** `allowDangerousEmailAccountLinking`. */
  linking?: boolean;
}

const SESSION = "authjs.session-token";
const USERS = { pg: "users", drizzle: "user", prisma: "User" };
const LINKS = { pg: "accounts", drizzle: "account", prisma: "Account" };
const emailOf = (name: string) => `${name}@example.test`;

export async function startAuthjs(options: AuthjsOptions) {
  const { adapter, email } = options;
  const folder = tempFolder("authjs");
  const database = options.database ?? createSqlite(join(folder, "auth.db"));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const provider = await startProvider();

  installNodeApp(new URL("authjs", import.meta.url), folder);
  keepFeatures(join(folder, "auth.js"), { ...options });
  await database.query(readFileSync(join(folder, `${adapter}.sql`), "utf8"));
  for (const { id, name, email } of accounts) {
    await database.query(`
      insert into "${USERS[adapter]}" (id, name, email) values ('${id}', '${name}', '${email}');
      insert into "${LINKS[adapter]}" ("userId", type, provider, "providerAccountId", access_token, expires_at)
      values ('${id}', 'oauth', 'acme-id', 'at-${email}', 'provider-token-of-${name}', 1700000000)`);
  }
  const settings = {
    AUTH_SECRET: "Zk3v9QxT7bLw2Hn8RcYp5sJd4Fg6Ma1E",
    DATABASE_URL: options.database?.url ?? "file:./auth.db",
  };
  const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
  writeFileSync(join(folder, ".env"), lines.join(""));
  const env = { ...settings, ADAPTER: adapter, PROVIDER_URL: provider.url };
  const server = await startNodeApp(folder, "server.js", { port, env });

  async function isSignedIn(name: string, client: HttpClient): Promise<boolean> {
    return (
      (await client.get("/auth/session")).json<{ user?: { email: string } } | null>()?.user?.email === emailOf(name)
    );
  }

  async function begin(client: HttpClient, providerId: string, form = {}): Promise<string> {
    const { csrfToken = "" } = (await client.get("/auth/csrf")).json();
    const reply = await client.post(`/auth/signin/${providerId}`, { form: { csrfToken, ...form } });
    return expectStatus(reply, 302).location ?? "";
  }

  async function viaProvider(name: string, client = new HttpClient(url)): Promise<HttpClient> {
    await client.get(`/auth/callback/acme-id?${provider.answer(await begin(client, "acme-id"), emailOf(name))}`);
    return client;
  }

  function emailLink(name: string): Promise<Credential> {
    const request = async () => {
      await begin(new HttpClient(url), "mail", { email: emailOf(name) });
      return lastMail(folder, emailOf(name))?.token ?? "";
    };
    return singleUse("e-mail link", request, async (token) => {
      const client = new HttpClient(url);
      await client.get(`/auth/callback/mail?${new URLSearchParams({ token, email: emailOf(name) })}`);
      return isSignedIn(name, client);
    });
  }

  const app = {
    folder,
    url,
    database: database.url,
    ids: Object.fromEntries(accounts.map(({ name, id }) => [name, String(id)])),
    async signIn(name) {
      const cookie = (await viaProvider(name)).snapshot(SESSION);
      return [
        { name: "session", secrets: [cookie.cookie(SESSION)], works: () => isSignedIn(name, cookie.snapshot()) },
        {
          name: "provider",
          secrets: [`provider-token-of-${name}`],
          works: async () => isSignedIn(name, await viaProvider(name)),
        },
        ...(email ? [await emailLink(name)] : []),
      ];
    },
    // Auth.js has no flag or role to give back.
    reEnable: async () => {},
    async stop() {
      provider.stop();
      await server.stop();
    },
  } satisfies LiveApp;
  return { ...app, query: database.query, emailLink, viaProvider, isSignedIn };
}
