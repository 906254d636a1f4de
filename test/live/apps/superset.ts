import { scryptSync } from "node:crypto";
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { type Credential, passwordOf } from "../../support/app.ts";
import { HttpClient } from "../../support/http.ts";
import { freePort, portAnswers, startProcess, tempFolder } from "../../support/process.ts";
import { accountOf, accountsJson } from "../support/php.ts";
import { startPostgres, startRedis } from "../support/servers.ts";
import { tools } from "../support/tools.ts";

const PREFIX = join(tools.root, "superset");

export type LiveSuperset = Awaited<ReturnType<typeof startSuperset>>;

/** Either the stock setup, SQLite with signed cookies, or PostgreSQL with sessions in Redis. */
export async function startSuperset(isStock: boolean) {
  const folder = tempFolder("superset");
  const [postgres, redis] = isStock ? [] : [await startPostgres(), await startRedis()];
  const hosted = await postgres?.createDatabase();
  const file = join(folder, "superset.db");
  if (isStock) copyFileSync(join(PREFIX, "superset.db"), file);
  const settings = [
    "from redis import Redis",
    'SECRET_KEY = "a key for tests, of forty characters or so"',
    `SQLALCHEMY_DATABASE_URI = "${hosted?.url.replace(/^\w+/, "postgresql+psycopg2") ?? `sqlite:///${file}`}"`,
    "TALISMAN_ENABLED = RATELIMIT_ENABLED = False",
    // The packaged wtforms_json breaks every form.
    "import wtforms_json; wtforms_json.init = lambda: None",
    ...(redis ? ["SESSION_SERVER_SIDE = True", 'SESSION_TYPE = "redis"'] : []),
    ...(redis ? [`SESSION_REDIS = Redis(host="127.0.0.1", port=${redis.port}, password="${redis.password}")`] : []),
  ];
  writeFileSync(join(folder, "superset_config.py"), settings.join("\n"));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const script = new URL("superset/serve.py", import.meta.url).pathname;
  const server = await startProcess(join(PREFIX, "bin/python"), [script, String(port), accountsJson], {
    cwd: folder,
    env: { SUPERSET_HOME: folder, SUPERSET_CONFIG_PATH: join(folder, "superset_config.py") },
    ready: () => portAnswers(port),
  });

  async function sql(statement: string) {
    if (hosted) return hosted.query(statement);
    const db = new Database(file);
    try {
      return db.prepare(statement).reader ? db.prepare(statement).all() : db.prepare(statement).run();
    } finally {
      db.close();
    }
  }

  async function login(name: string): Promise<HttpClient> {
    const browser = new HttpClient(url);
    const csrf_token = /name="csrf_token"[^>]*value="([^"]+)"/.exec((await browser.get("/login/")).text)?.[1] ?? "";
    await browser.post("/login/", { form: { username: name, password: passwordOf(name), csrf_token } });
    return browser;
  }
  const isIn = async (browser: HttpClient) => (await browser.snapshot().get("/api/v1/me/")).status === 200;

  /** Superset answers a disabled account's token with HTTP 500, so this asks without HttpClient. */
  async function bearer(method: string, path: string, token: string): Promise<boolean> {
    const reply = await fetch(url + path, {
      method,
      headers: { authorization: `Bearer ${token}`, connection: "close" },
    });
    await reply.text();
    return reply.status === 200;
  }

  async function signIn(name: string): Promise<Credential[]> {
    const browser = await login(name);
    const json = { username: name, password: passwordOf(name), provider: "db", refresh: true };
    const { access_token, refresh_token } = (await new HttpClient(url).post("/api/v1/security/login", { json })).json();
    const whose = "unknown";
    return [
      { name: "session", secrets: [browser.cookie("session")], ...(isStock && { whose }), works: () => isIn(browser) },
      {
        name: "access token",
        secrets: [access_token],
        whose,
        works: () => bearer("GET", "/api/v1/dashboard/", access_token),
      },
      {
        name: "refresh token",
        secrets: [refresh_token],
        whose,
        works: () => bearer("POST", "/api/v1/security/refresh", refresh_token),
      },
      { name: "password", secrets: [passwordOf(name)], works: async () => isIn(await login(name)) },
    ];
  }

  return {
    ...{ folder, url, sql, login, signIn },
    database: hosted?.url ?? `sqlite:${file}`,
    ids: { admin: "1", alice: "2", malice: "21" },
    async reEnable(name: string) {
      const { id } = accountOf(name);
      await sql(`update ab_user set active = true where id = ${id}`);
      await sql(
        `insert into ab_user_role (id, user_id, role_id) select 900, ${id}, id from ab_role where name = 'Reader'`,
      );
    },
    givePassword(name: string) {
      const digest = scryptSync(passwordOf(name), "salt", 64).toString("hex");
      return sql(`update ab_user set password = 'scrypt:16384:8:1$salt$${digest}' where username = '${name}'`);
    },
    async stop() {
      for (const each of [server, postgres, redis]) await each?.stop();
    },
  };
}
