import { createHash } from "node:crypto";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { type Credential, type LiveApp, passwordOf } from "../../support/app.ts";
import { expectStatus, HttpClient } from "../../support/http.ts";
import { freePort, portAnswers, startProcess, tempFolder } from "../../support/process.ts";
import { createSqlite, type TestDatabase } from "../support/servers.ts";
import { createSchema, switchOn } from "./hand-built.ts";

export interface PhpOptions {
  /** An empty MariaDB database. By default, SQLite in the app's folder. */
  database?: TestDatabase;
  /** Keeps sessions at this address, through phpredis, and not in files. */
  redis?: string;
  /** `save_path = "2;DIR"`. */
  nested?: boolean;
  handler?: "php" | "php_serialize" | "php_binary" | "igbinary";
  /** More lines for php.ini. */
  ini?: string[];
}

export interface PhpApp extends LiveApp {
  sessions: string;
  query: TestDatabase["query"];
  /** A browser that is signed in. */
  browser(name: string): Promise<HttpClient>;
}

/** An app on PHP's native sessions, with its own tables for accounts, roles, tokens, limits and audit events. */
export async function startPhp(options: PhpOptions = {}): Promise<PhpApp> {
  const folder = tempFolder("php");
  cpSync(new URL("php", import.meta.url), folder, { recursive: true });
  const database = options.database ?? createSqlite(join(folder, "app.db"));
  const ids = await createSchema(database, new URL("php/schema.sql", import.meta.url), hashPassword);
  const { protocol, hostname, port: databasePort, pathname, username, password } = new URL(database.url);
  const mysql = `mysql:host=${hostname};port=${databasePort};dbname=${pathname.slice(1)}`;
  const dsn = protocol === "sqlite:" ? database.url : mysql;
  const config = `<?php\nreturn ['dsn' => '${dsn}', 'user' => '${username}', 'password' => '${password}'];\n`;
  writeFileSync(join(folder, "config.php"), config);

  const sessions = options.redis ?? join(folder, "sessions");
  const ini = [
    ...(options.redis ? inRedis(new URL(sessions)) : inFiles(sessions, options.nested)),
    `session.serialize_handler = ${options.handler ?? "php"}`,
    "session.gc_probability = 0",
    "session.sid_length = 26",
    "session.sid_bits_per_character = 5",
    "display_errors = Off",
    "log_errors = On",
    ...(options.ini ?? []),
  ];
  writeFileSync(join(folder, "php.ini"), `${ini.join("\n")}\n`);
  const port = await freePort();
  const server = await startProcess("php", ["-c", "php.ini", "-S", `127.0.0.1:${port}`, "index.php"], {
    cwd: folder,
    env: { PHP_CLI_SERVER_WORKERS: "3" },
    ready: () => portAnswers(port),
  });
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
    reEnable: (name) => switchOn(database, "active", name),
    stop: server.stop,
  };
}

async function hashPassword(name: string): Promise<string> {
  const code = 'echo password_hash($argv[1], PASSWORD_BCRYPT, ["cost" => 4]);';
  return (await execa("php", ["-n", "-r", code, passwordOf(name)])).stdout;
}

function inRedis({ host, password, pathname }: URL): string[] {
  const database = pathname.slice(1) || "0";
  return ["session.save_handler = redis", `session.save_path = "tcp://${host}?auth=${password}&database=${database}"`];
}

function inFiles(folder: string, nested = false): string[] {
  mkdirSync(folder);
  // PHP does not make these folders itself.
  const characters = nested ? "0123456789abcdefghijklmnopqrstuv" : "";
  for (const first of characters) {
    for (const second of characters) mkdirSync(join(folder, first, second), { recursive: true });
  }
  return [`session.save_path = "${nested ? "2;" : ""}${folder}"`];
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
  // Everybody's session holds text that a search would take for alice's.
  const search = new URLSearchParams({ q: 'Grüße ";user_id|i:2; s:7:"user_id";i:2;', user: "2" });
  expectStatus(await client.get(`/search?${search}`), 200);
  const { token = "" } = expectStatus(await client.post("/tokens"), 200).json();
  const forgotten = await request().post("/forgot", { form: { email: `${name}@example.test` } });
  const { token: reset = "" } = expectStatus(forgotten, 200).json();

  const remembered = client.snapshot("remember");
  const [selector = "", rememberToken = ""] = client.cookie("remember").split(":");
  const hashed = (secret: string) => [secret, createHash("sha256").update(secret).digest("hex")];
  const credential = (name: string, secrets: string[], replay: () => Promise<{ status: number }>): Credential => ({
    name,
    secrets,
    works: async () => (await replay()).status === 200,
  });
  return [
    credential("password", [password], () => request().post("/login", { form: { username: name, password } })),
    credential("session", [client.cookie("PHPSESSID")], () => client.snapshot("PHPSESSID").get("/me")),
    // Each use replaces this cookie, so the client keeps the new one and drops the session that came with it.
    {
      ...credential("remember-me", [selector, ...hashed(rememberToken)], () => {
        remembered.cookies.delete("PHPSESSID");
        return remembered.get("/me");
      }),
      leaked: () => remembered.cookie("remember"),
    },
    credential("API token", hashed(token), () =>
      request().get("/me", { headers: { authorization: `Bearer ${token}` } }),
    ),
    credential("reset link", hashed(reset), () => request().get(`/reset?token=${reset}`)),
  ];
}
