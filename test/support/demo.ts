import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import Database from "better-sqlite3";
import { type Credential, type LiveApp, passwordOf } from "./app.ts";
import { expectStatus, HttpClient } from "./http.ts";
import { freePort, portAnswers, startProcess, tempFolder, waitFor } from "./process.ts";

export const SESSION_COOKIE = "__Host-sid";
export const REMEMBER_COOKIE = "__Host-remember";

const server = fileURLToPath(new URL("../../fixtures/demo/server.js", import.meta.url));
const ids = { admin: "1", alice: "2", bob: "3", malice: "21" };
const roles = { admin: ["admin", "staff"], alice: ["billing", "staff"], bob: ["staff"], malice: ["billing", "staff"] };

export interface DemoApp extends LiveApp {
  sessions: string;
  /** The sessctl.yaml that the app wrote. Its one app is called "portal". */
  config: string;
  /** Runs one statement on the app's database, and gives its rows if it has any. */
  sql(statement: string, ...values: unknown[]): Record<string, unknown>[];
  /** A browser after a login through the form. */
  browser(name: string, options?: { remember?: boolean }): Promise<HttpClient>;
  sessionFile(browser: HttpClient): string;
  /** Asks for a reset link, and gives it if it was sent to that address. */
  resetLink(email: string): Promise<string | undefined>;
  /** Resolves once the app has let the request in. It then writes its session back, and mints `token`, after `ms`. */
  startSlowRequest(browser: HttpClient, ms: number): Promise<{ token: Promise<Credential> }>;
}

/** Runs fixtures/demo. Give the `folder` of a stopped one to start it again on the same stores. */
export async function startDemo({ folder = tempFolder("demo"), flaws = [] as string[] } = {}): Promise<DemoApp> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const args = [server, folder, "--port", String(port), ...flaws.flatMap((flaw) => ["--flaw", flaw])];
  const running = await startProcess(process.execPath, args, { ready: () => portAnswers(port), stopSignal: "SIGTERM" });
  await waitFor(() => running.output().includes(url), "the demo app's config");

  const app: DemoApp = {
    folder,
    url,
    database: `sqlite:${join(folder, "portal.db")}`,
    sessions: join(folder, "sessions"),
    config: join(folder, "sessctl.yaml"),
    ids,
    stop: running.stop,
    signIn: (name) => signIn(app, name),
    sessionFile: (browser) => join(app.sessions, `${browser.cookie(SESSION_COOKIE)}.json`),

    sql(statement, ...values) {
      const db = new Database(join(folder, "portal.db"));
      try {
        const prepared = db.prepare(statement);
        if (prepared.reader) return prepared.all(...values);
        prepared.run(...values);
        return [];
      } finally {
        db.close();
      }
    },

    async browser(name, { remember = false } = {}) {
      const browser = new HttpClient(url);
      const [, csrf] = /name="csrf" value="(\w+)"/.exec((await browser.get("/login")).text);
      const form = { csrf, username: name, password: passwordOf(name), ...(remember && { remember: "on" }) };
      expectStatus(await browser.post("/login", { form }), 303);
      return browser;
    },

    async resetLink(email) {
      const outbox = () => readFileSync(join(folder, "outbox.txt"), { encoding: "utf8", flag: "a+" });
      const before = outbox().length;
      expectStatus(await new HttpClient(url).post("/forgot", { json: { email } }), 202);
      const [to, link] = outbox().slice(before).trim().split(" ");
      return to === email ? link : undefined;
    },

    async startSlowRequest(browser, ms) {
      const started = () => app.sql("SELECT 1 FROM audit_events WHERE event = 'slow request started'").length;
      const before = started();
      const reply = browser.post("/slow", { json: { ms, mint: true } });
      await waitFor(() => started() > before, "the slow request to start");
      return { token: reply.then((done) => apiToken(app, expectStatus(done, 200).json().token)) };
    },

    async reEnable(name) {
      app.sql("UPDATE users SET active = 1, authz_version = authz_version + 1 WHERE id = ?", ids[name]);
      for (const role of roles[name]) app.sql("INSERT OR IGNORE INTO user_roles VALUES (?, ?)", ids[name], role);
    },
  };
  return app;
}

/** Leaves one session, one remember-me token, one API token and one reset link. Replaying them adds none. */
async function signIn(app: DemoApp, name: string): Promise<Credential[]> {
  const browser = await app.browser(name, { remember: true });
  const session = browser.snapshot(SESSION_COOKIE);
  const { token } = expectStatus(await browser.post("/tokens", { json: { name: "laptop" } }), 201).json();
  const link = await app.resetLink(`${name}@example.test`);
  const stored = (sql: string, value: string) => app.sql(sql, value).flatMap((row) => Object.values(row) as string[]);
  const id = app.ids[name];

  async function signsIn(client: HttpClient, request: Promise<{ status: number }>) {
    const signedIn = (await request).status === 200;
    if (signedIn) await client.snapshot(SESSION_COOKIE).post("/logout");
    return signedIn;
  }

  const remembered = browser.snapshot(REMEMBER_COOKIE);
  return [
    {
      name: "password",
      secrets: [passwordOf(name), ...stored("SELECT password_hash FROM users WHERE id = ?", id)],
      works() {
        const client = new HttpClient(app.url);
        return signsIn(client, client.post("/login", { json: { username: name, password: passwordOf(name) } }));
      },
    },
    {
      name: "session",
      secrets: [session.cookie(SESSION_COOKIE)],
      works: async () => (await session.snapshot().get("/me")).status === 200,
    },
    {
      name: "remember-me",
      secrets: [
        ...remembered.cookie(REMEMBER_COOKIE).split(":"),
        ...stored("SELECT token_hash FROM user_remember_tokens WHERE user_id = ?", id),
      ],
      works: () => signsIn(remembered, remembered.get("/me")),
    },
    apiToken(app, token),
    {
      name: "reset link",
      secrets: [
        link.split("=")[1],
        ...stored("SELECT token_hash FROM password_resets WHERE email = ?", `${name}@example.test`),
      ],
      works: async () => (await new HttpClient(app.url).get(link)).status === 200,
    },
  ];
}

function apiToken(app: DemoApp, token: string): Credential {
  const headers = { authorization: `Bearer ${token}` };
  return {
    name: "API token",
    secrets: [token, createHash("sha256").update(token).digest("hex")],
    works: async () => (await new HttpClient(app.url).get("/api/me", { headers })).status === 200,
  };
}
