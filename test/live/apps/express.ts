import { createRequire } from "node:module";
import { join } from "node:path";
import { type Credential, type LiveApp, passwordOf } from "../../support/app.ts";
import { expectStatus, HttpClient } from "../../support/http.ts";
import { freePort, tempFolder } from "../../support/process.ts";
import { createSqlite, type TestDatabase } from "../support/servers.ts";
import { installNodeApp, startNodeApp, tools } from "../support/tools.ts";
import { createSchema, switchOn } from "./hand-built.ts";

export interface ExpressOptions {
  store:
    | "session-file-store"
    | "connect-redis"
    | "connect-pg-simple"
    | "better-sqlite3-session-store"
    | "connect-sqlite3"
    | "express-mysql-session";
  /** An empty database. By default, SQLite in the app's folder. */
  database?: TestDatabase;
  /** The address, for connect-redis. */
  redis?: string;
  /** The store's own options, such as session-file-store's `secret`. */
  storeOptions?: object;
}

export interface ExpressApp extends LiveApp {
  query: TestDatabase["query"];
  /** A browser that is signed in. */
  browser(name: string): Promise<HttpClient>;
}

/** An app with express-session and passport, and its own tables for accounts, roles and tokens. */
export async function startExpress(options: ExpressOptions): Promise<ExpressApp> {
  const folder = tempFolder("express");
  installNodeApp(new URL("express", import.meta.url), folder);
  const database = options.database ?? createSqlite(join(folder, "app.db"));
  const bcrypt = createRequire(`${tools.nodeModules}/`)("bcryptjs");
  const schema = new URL("express/schema.sql", import.meta.url);
  const ids = await createSchema(database, schema, (name) => bcrypt.hash(passwordOf(name), 4));
  const places: Record<string, string | undefined> = {
    "session-file-store": join(folder, "sessions"),
    "connect-redis": options.redis,
    "connect-sqlite3": `sqlite:${join(folder, "sessions.db")}`,
  };
  const sessions = places[options.store];

  const port = await freePort();
  const env = {
    DATABASE_URL: database.url,
    STORE: options.store,
    SESSIONS: sessions,
    STORE_OPTIONS: JSON.stringify(options.storeOptions ?? {}),
  };
  const server = await startNodeApp(folder, "app.js", { port, env });
  const url = `http://127.0.0.1:${port}`;
  return {
    folder,
    url,
    database: database.url,
    sessions,
    ids,
    query: database.query,
    browser: (name) => browser(url, name),
    signIn: (name) => signIn(url, name),
    reEnable: (name) => switchOn(database, "is_active", name),
    stop: server.stop,
  };
}

/** The cookie is `s:ID.SIGNATURE`. */
export function sessionId(client: HttpClient): string {
  return decodeURIComponent(client.cookie("connect.sid")).split(/[:.]/)[1] ?? "";
}

async function browser(url: string, username: string): Promise<HttpClient> {
  const client = new HttpClient(url);
  expectStatus(await client.post("/login", { form: { username, password: passwordOf(username), remember: "1" } }), 200);
  return client;
}

async function signIn(url: string, name: string): Promise<Credential[]> {
  const password = passwordOf(name);
  const client = await browser(url, name);
  const request = () => new HttpClient(url);
  // Everybody's session mentions alice's id and name.
  expectStatus(await client.get("/users/2"), 200);
  const { token = "" } = expectStatus(await client.post("/tokens"), 200).json();
  const forgotten = await request().post("/forgot", { form: { email: `${name}@example.test` } });
  const { token: reset = "" } = expectStatus(forgotten, 200).json();

  const credential = (name: string, secret: string, replay: () => Promise<{ status: number }>): Credential => ({
    name,
    secrets: [secret],
    works: async () => (await replay()).status === 200,
  });
  return [
    credential("password", password, () => request().post("/login", { form: { username: name, password } })),
    {
      ...credential("session", sessionId(client), () => client.snapshot("connect.sid").get("/me")),
      leaked: () => client.cookieHeader,
    },
    credential("remember-me", client.cookie("remember"), () => client.snapshot("remember").get("/me")),
    credential("API token", token, () => request().get("/me", { headers: { authorization: `Bearer ${token}` } })),
    credential("reset link", reset, () => request().get(`/reset/${reset}`)),
  ];
}
