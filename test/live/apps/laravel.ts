import { randomBytes } from "node:crypto";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { accounts, type Credential, type LiveApp, passwordOf } from "../../support/app.ts";
import { expectStatus, HttpClient, type Reply } from "../../support/http.ts";
import { freePort, removeFolder, tempFolder } from "../../support/process.ts";
import { accountOf, accountsJson, mailTo, servePhp } from "../support/php.ts";
import { createSqlite, type RedisServer, type TestDatabase } from "../support/servers.ts";

export interface LaravelOptions {
  /** `database` by default. A server means the `redis` driver. */
  sessions?: "database" | "file" | "cookie" | RedisServer;
  encrypt?: boolean;
  /** Empty. SQLite by default. */
  database?: TestDatabase;
  /** More lines for `.env`. */
  env?: Record<string, string>;
}

export interface Laravel extends LiveApp {
  db: TestDatabase;
  appKey: string;
  /** Signs in as the vendor who has this user's id, through the app's second guard. */
  signInVendor(name: string): Promise<Credential[]>;
}

/** An app on Debian's Laravel. Alice and malice are editors who may export. */
export async function startLaravel(options: LaravelOptions = {}): Promise<Laravel> {
  const { sessions = "database", encrypt = false } = options;
  const redis = typeof sessions === "string" ? undefined : sessions;
  const folder = tempFolder("laravel");
  const sessionFolder = join(folder, "storage/framework/sessions");
  cpSync(new URL("laravel", import.meta.url), folder, { recursive: true });
  mkdirSync(join(folder, "bootstrap/cache"));
  mkdirSync(sessionFolder, { recursive: true });
  writeFileSync(join(sessionFolder, ".gitignore"), "*\n!.gitignore\n");

  const sqlite = join(folder, "database/database.sqlite");
  if (!options.database) writeFileSync(sqlite, "");
  const db = options.database ?? createSqlite(sqlite);
  const appKey = `base64:${randomBytes(32).toString("base64")}`;
  const env = {
    APP_NAME: '"Acme Shop"',
    APP_KEY: appKey,
    ...databaseSettings(new URL(db.url)),
    SESSION_DRIVER: redis ? "redis" : sessions,
    SESSION_LIFETIME: 120,
    SESSION_ENCRYPT: encrypt,
    ...(redis && { REDIS_HOST: "127.0.0.1", REDIS_PORT: redis.port, REDIS_PASSWORD: redis.password }),
    ...options.env,
  };
  const lines = Object.entries(env).map(([name, value]) => `${name}=${value}\n`);
  writeFileSync(join(folder, ".env"), lines.join(""));
  await execa("php", ["database/install.php", accountsJson], { cwd: folder });

  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const server = await servePhp(folder, port, "public/index.php");
  return {
    folder,
    url,
    db,
    appKey,
    database: db.url,
    sessions: sessions === "file" ? sessionFolder : redis?.url,
    ids: Object.fromEntries(accounts.map(({ name, id }) => [name, String(id)])),
    signIn: (name) => signIn(url, folder, name),
    async signInVendor(name) {
      const form = { email: `vendor-${accountOf(name).email}`, password: passwordOf(name), guard: "vendor" };
      const browser = new HttpClient(url);
      expectStatus(await browser.post("/login", { form }), 200);
      const { sanctum = "" } = (await browser.post("/tokens", { form })).json();
      return [
        { name: "vendor session", secrets: [], works: () => admits(browser.snapshot().get("/me?guard=vendor")) },
        bearer(url, "vendor token", "/api/sanctum", sanctum),
      ];
    },
    async reEnable(name) {
      const model = db.url.startsWith("mysql") ? String.raw`App\\Models\\User` : String.raw`App\Models\User`;
      const { id } = accountOf(name);
      const roles = `${options.env?.DB_PREFIX ?? ""}model_has_roles`;
      await db.query(`delete from ${roles} where model_id = ${id} and model_type = '${model}'`);
      await db.query(`insert into ${roles} (role_id, model_type, model_id) values (2, '${model}', ${id})`);
    },
    async stop() {
      await server.stop();
      await removeFolder(folder);
    },
  };
}

function databaseSettings({ protocol, hostname, port, pathname, username, password }: URL) {
  if (protocol === "sqlite:") return { DB_CONNECTION: "sqlite" };
  return {
    DB_CONNECTION: protocol === "mysql:" ? "mysql" : "pgsql",
    DB_HOST: hostname,
    DB_PORT: port,
    DB_DATABASE: pathname.slice(1),
    DB_USERNAME: username,
    DB_PASSWORD: password,
  };
}

async function admits(reply: Promise<Reply>): Promise<boolean> {
  return expectStatus(await reply, 200, 401).status === 200;
}

function bearer(url: string, name: string, path: string, token: string): Credential {
  const headers = { authorization: `Bearer ${token}` };
  return { name, secrets: [token], works: () => admits(new HttpClient(url).get(path, { headers })) };
}

async function signIn(url: string, folder: string, name: string): Promise<Credential[]> {
  const { email } = accountOf(name);
  const form = { email, password: passwordOf(name) };
  const browser = new HttpClient(url);
  const { session = "" } = expectStatus(await browser.post("/login", { form }), 200).json();
  const tokens = expectStatus(await browser.post("/tokens"), 200).json();

  const remembered = new HttpClient(url);
  await remembered.post("/login", { form: { ...form, remember: "1" } });
  const recaller = [...remembered.cookies.keys()].find((cookie) => cookie.startsWith("remember_web_")) ?? "";

  async function forgotPassword(): Promise<boolean> {
    const before = mailTo(folder, email).length;
    await new HttpClient(url).post("/forgot-password", { form: { email } });
    return mailTo(folder, email).length > before;
  }
  // Each request replaces the link before it, so the one to replay is the newest in her mailbox.
  const resetToken = () => mailTo(folder, email).at(-1) ?? "";
  await forgotPassword();

  return [
    {
      name: "session",
      secrets: [session],
      leaked: () => browser.cookieHeader,
      works: () => admits(browser.snapshot().get("/me")),
    },
    {
      name: "remember-me",
      secrets: [remembered.cookie(recaller)],
      works: () => admits(remembered.snapshot(recaller).get("/me")),
    },
    bearer(url, "Sanctum token", "/api/sanctum", tokens.sanctum ?? ""),
    bearer(url, "Passport access token", "/api/passport", tokens.access ?? ""),
    bearer(url, "Passport refresh token", "/api/passport", tokens.refresh ?? ""),
    bearer(url, "Passport code", "/api/passport", tokens.code ?? ""),
    {
      name: "reset link",
      secrets: [resetToken()],
      leaked: resetToken,
      works: () => admits(new HttpClient(url).get(`/reset-password?email=${email}&token=${resetToken()}`)),
    },
    { name: "password", secrets: [form.password], works: () => admits(new HttpClient(url).post("/login", { form })) },
    { name: "forgot password", secrets: [], works: forgotPassword },
  ];
}
