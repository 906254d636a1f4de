import {
  appendFileSync,
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { accounts, type Credential, type LiveApp, passwordOf } from "../../support/app.ts";
import { expectStatus, HttpClient } from "../../support/http.ts";
import { freePort, portAnswers, startProcess, tempFolder } from "../../support/process.ts";
import { createSqlite, type TestDatabase } from "../support/servers.ts";
import { tools } from "../support/tools.ts";

export interface DjangoOptions {
  /** An empty PostgreSQL or MariaDB database. By default, SQLite in the project's folder. */
  database?: TestDatabase;
  engine?: "db" | "cached_db" | "cache" | "file" | "signed_cookies";
  /** The address of the cache, for `cached_db` and `cache`. */
  redis?: string;
  /** Accounts in `people.Person`, whose ids are UUIDs. */
  customUser?: boolean;
  /** Adds Simple JWT, django-guardian and django-allauth's headless API. */
  plugins?: boolean;
  /** More lines for settings.py. */
  settings?: string[];
}

export interface DjangoApp extends LiveApp {
  query: TestDatabase["query"];
  /** Runs manage.py, and resolves to what it printed. */
  manage(...args: string[]): Promise<string>;
  /** A browser that is signed in to the admin site. */
  browser(name: string): Promise<HttpClient>;
  /** Gives alice her first password and her rights back, and signs everybody out of the database. */
  reset(): Promise<void>;
}

/** conda-forge's mysqlclient lacks the plugin for MariaDB's passwords. */
const PYMYSQL = "import pymysql\n\npymysql.install_as_MySQLdb()\n";
const client = { client_id: "reports", client_secret: "the-secret-of-the-reports-client-0123456789" };
const redirect_uri = "http://127.0.0.1/callback";

/** A project made by `startproject`, with REST framework and the OAuth toolkit added. */
export async function startDjango(options: DjangoOptions = {}): Promise<DjangoApp> {
  const folder = tempFolder("django");
  const env = { DJANGO_SETTINGS_MODULE: "mysite.settings" };
  const python = async (...args: string[]) => (await execa(tools.python, args, { cwd: folder, env })).stdout;
  await execa(tools.python, ["-m", "django", "startproject", "mysite", folder]);
  cpSync(new URL("django", import.meta.url), folder, { recursive: true });
  const more = join(folder, "more_settings.py");
  appendFileSync(join(folder, "mysite/settings.py"), [readFileSync(more), ...settings(options), ""].join("\n"));
  rmSync(more);
  if (options.database?.url.startsWith("mysql:")) writeFileSync(join(folder, "mysite/__init__.py"), PYMYSQL);
  for (const name of options.plugins ? ["rest_framework_simplejwt", "guardian"] : []) {
    symlinkSync(join("/usr/lib/python3/dist-packages", name), join(folder, name));
  }
  for (const name of ["mail", "sessions"]) mkdirSync(join(folder, name));

  const seeded = accounts.map((account) => ({ ...account, password: passwordOf(account.name) }));
  const ids = JSON.parse(await python("seed.py", JSON.stringify(seeded)));
  const port = await freePort();
  const server = await startProcess(tools.python, ["manage.py", "runserver", "--noreload", `127.0.0.1:${port}`], {
    cwd: folder,
    ready: () => portAnswers(port),
  });

  const url = `http://127.0.0.1:${port}`;
  const { url: database, query } = options.database ?? createSqlite(join(folder, "db.sqlite3"));
  const [users, link] = options.customUser ? ["people_person", "person_id"] : ["auth_user", "user_id"];
  const [first] = await query(`select password from ${users} where username = 'alice'`);
  const reEnable = async (name: string) => {
    await query(`
      update ${users} set is_active = true, is_staff = true where username = '${name}';
      insert into ${users}_groups (${link}, group_id)
        select id, 1 from ${users} where username = '${name}' and id not in (select ${link} from ${users}_groups)`);
  };
  return {
    folder,
    url,
    database,
    sessions: options.engine === "file" ? join(folder, "sessions") : options.redis,
    ids,
    query,
    manage: (...args) => python("manage.py", ...args),
    browser: (name) => browser(url, name),
    signIn: (name) => signIn(url, join(folder, "mail"), name),
    reEnable,
    async reset() {
      await reEnable("alice");
      await query(`
        update ${users} set password = '${first?.password}' where username = 'alice';
        delete from django_session;
        insert into ${users}_user_permissions (${link}, permission_id)
          select id, 1 from ${users} where username = 'alice' and id not in (select ${link} from ${users}_user_permissions)`);
    },
    stop: server.stop,
  };
}

function settings({ database, engine, redis, customUser, plugins, settings = [] }: DjangoOptions): string[] {
  const lines = [];
  if (database) {
    const { protocol, pathname, username, password, hostname, port } = new URL(database.url);
    const ENGINE = `django.db.backends.${protocol === "mysql:" ? "mysql" : "postgresql"}`;
    const connection = {
      ENGINE,
      NAME: pathname.slice(1),
      USER: username,
      PASSWORD: password,
      HOST: hostname,
      PORT: port,
    };
    lines.push(`DATABASES = ${JSON.stringify({ default: connection }, null, 4)}`);
  }
  if (engine) lines.push(`SESSION_ENGINE = "django.contrib.sessions.backends.${engine}"`);
  if (engine === "file") lines.push('SESSION_FILE_PATH = BASE_DIR / "sessions"');
  if (redis) {
    const cache = { BACKEND: "django.core.cache.backends.redis.RedisCache", LOCATION: redis };
    lines.push(`CACHES = ${JSON.stringify({ default: cache }, null, 4)}`);
  }
  if (customUser) lines.push('INSTALLED_APPS += ["people"]', 'AUTH_USER_MODEL = "people.Person"');
  if (plugins) lines.push(readFileSync(new URL("django/plugin_settings.py", import.meta.url), "utf8"));
  return [...lines, ...settings];
}

async function submit(client: HttpClient, path: string, fields: Record<string, string>) {
  expectStatus(await client.get(path), 200);
  expectStatus(await client.post(path, { form: { ...fields, csrfmiddlewaretoken: client.cookie("csrftoken") } }), 302);
}

async function browser(url: string, username: string): Promise<HttpClient> {
  const client = new HttpClient(url);
  await submit(client, "/admin/login/", { username, password: passwordOf(username) });
  return client;
}

async function signIn(url: string, mail: string, name: string): Promise<Credential[]> {
  const password = passwordOf(name);
  const session = await browser(url, name);
  const request = () => new HttpClient(url);
  const header = (what: string, authorization: string, secret: string): Credential => ({
    name: what,
    secrets: [secret],
    works: async () => (await request().get("/api/me/", { headers: { authorization } })).status === 200,
  });
  const login = await request().post("/api/token/", { form: { username: name, password } });
  const { token = "" } = expectStatus(login, 200).json();

  const query = new URLSearchParams({ response_type: "code", client_id: client.client_id, scope: "openid read" });
  const newCode = async () => {
    const { location = "" } = expectStatus(await session.get(`/o/authorize/?${query}`), 302);
    return new URL(location).searchParams.get("code") ?? "";
  };
  const exchange = (form: Record<string, string>) => request().post("/o/token/", { form: { ...client, ...form } });
  const redeem = (code: string) => exchange({ grant_type: "authorization_code", code, redirect_uri });
  const newTokens = async () => expectStatus(await redeem(await newCode()), 200).json();
  const { access_token = "", id_token = "" } = await newTokens();
  // Refreshing ends the access token that came with it, so this one is from a second grant.
  const refreshTokens = [(await newTokens()).refresh_token ?? ""];
  // A code works once, so each replay that gets in uses one up.
  const codes = [await newCode(), await newCode(), await newCode(), await newCode()];
  let codesUsed = 0;

  const forgotPassword = async () => {
    for (const file of readdirSync(mail)) rmSync(join(mail, file));
    await submit(request(), "/accounts/password_reset/", { email: `${name}@example.test` });
    const mails = readdirSync(mail).map((file) => readFileSync(join(mail, file), "utf8"));
    return /\/accounts\/reset\/\S+/.exec(mails.join("").replaceAll("=\n", ""))?.[0];
  };
  // A later login would void this link. The password is replayed as Basic authentication, which does not.
  const resetLink = (await forgotPassword()) ?? "";

  const cookies = session.snapshot();
  return [
    header("password", `Basic ${btoa(`${name}:${password}`)}`, password),
    {
      name: "session",
      secrets: [...cookies.cookies.values()],
      leaked: () => cookies.cookieHeader,
      works: async () => (await cookies.snapshot().get("/api/me/")).status === 200,
    },
    header("REST framework token", `Token ${token}`, token),
    header("OAuth access token", `Bearer ${access_token}`, access_token),
    header("ID token", `Bearer ${id_token}`, id_token),
    {
      name: "OAuth refresh token",
      secrets: refreshTokens,
      async works() {
        const reply = await exchange({ grant_type: "refresh_token", refresh_token: refreshTokens.at(-1) ?? "" });
        if (reply.status === 200) refreshTokens.push(reply.json().refresh_token ?? "");
        return reply.status === 200;
      },
    },
    {
      name: "OAuth code",
      secrets: codes,
      async works() {
        const code = codes[codesUsed];
        if (!code) throw new Error("every OAuth code has been used up");
        const works = (await redeem(code)).status === 200;
        if (works) codesUsed++;
        return works;
      },
    },
    {
      name: "reset link",
      secrets: [resetLink],
      whose: "unknown",
      works: async () => (await request().get(resetLink)).status === 302,
    },
    { name: "forgot password", secrets: [], works: async () => (await forgotPassword()) !== undefined },
  ];
}
