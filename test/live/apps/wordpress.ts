import { createHash } from "node:crypto";
import { copyFileSync, cpSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { execa } from "execa";
import { accounts, type Credential, type LiveApp, passwordOf } from "../../support/app.ts";
import { expectStatus, HttpClient } from "../../support/http.ts";
import { freePort, removeFolder, tempFolder } from "../../support/process.ts";
import { accountOf, accountsJson, mailTo, servePhp } from "../support/php.ts";
import { type RedisServer, type SqlServer, startMariadb, type TestDatabase } from "../support/servers.ts";

const PACKAGE = "/usr/share/wordpress";
export const PREFIX = "acme7_";
export const CACHE_PREFIX = "blog[1]:";

export interface WordPressOptions {
  /** By default the site starts its own. */
  mariadb?: SqlServer;
  /** Holds a persistent object cache, in database 3. */
  redis?: RedisServer;
  /** Adds the site /shop/. Alice and malice are its authors, and super admins. */
  multisite?: boolean;
}

export interface WordPress extends LiveApp {
  db: TestDatabase;
  /** Runs PHP with WordPress loaded, and gives what it printed. */
  php(code: string): Promise<string>;
  /** Puts the accounts and the options back as they were installed. */
  reset(): Promise<void>;
}

/** Debian's WordPress. Alice and malice are editors. */
export async function startWordPress({ mariadb, redis, multisite = false }: WordPressOptions = {}): Promise<WordPress> {
  const sql = mariadb ?? (await startMariadb());
  const db = await sql.createDatabase();
  const folder = tempFolder("wordpress");
  const port = await freePort();
  const host = `127.0.0.1:${port}`;
  const url = `http://${host}`;

  // The other folders find the site through their own real path, so only wp-includes can be a link.
  cpSync(PACKAGE, folder, {
    recursive: true,
    filter: (path) => !["wp-includes", "wp-content", ".htaccess"].includes(basename(path)),
  });
  symlinkSync(join(PACKAGE, "wp-includes"), join(folder, "wp-includes"));
  cpSync(new URL("wordpress", import.meta.url), folder, { recursive: true });

  const { username, password, host: dbHost, pathname } = new URL(db.url);
  const constants = {
    DB_NAME: pathname.slice(1),
    DB_USER: username,
    DB_PASSWORD: password,
    DB_HOST: dbHost,
    DB_CHARSET: "utf8mb4",
    DISABLE_WP_CRON: true,
    AUTOMATIC_UPDATER_DISABLED: true,
    // Application passwords otherwise need HTTPS.
    WP_ENVIRONMENT_TYPE: "local",
    ...(redis && {
      WP_REDIS_HOST: "127.0.0.1",
      WP_REDIS_PORT: redis.port,
      WP_REDIS_PASSWORD: redis.password,
      WP_REDIS_DATABASE: 3,
      WP_REDIS_PREFIX: CACHE_PREFIX,
    }),
  };
  const runPhp = async (...args: string[]) => {
    const env = { HTTP_HOST: host, REQUEST_URI: "/" };
    return (await execa("php", args, { cwd: folder, env })).stdout;
  };
  const php = (code: string) => runPhp("-r", `require "wp-load.php"; ${code}`);

  writeConfig(folder, { ...constants, WP_SITEURL: url });
  await runPhp("install.php", accountsJson, ...(multisite ? ["multisite"] : []));
  if (multisite) {
    const network = { MULTISITE: true, SUBDOMAIN_INSTALL: false, DOMAIN_CURRENT_SITE: host, PATH_CURRENT_SITE: "/" };
    writeConfig(folder, { ...constants, ...network });
    // This version of WordPress drops the colon of a port from a new site's domain.
    await php(`wp_insert_site(["domain" => "${host}", "path" => "/shop/", "user_id" => 1]);
      $wpdb->update($wpdb->blogs, ["domain" => "${host}"], ["blog_id" => 2]);
      ${giveRights("alice", true)} ${giveRights("malice", true)}`);
  }
  if (redis) {
    await redis.call("flushall");
    copyFileSync(join(folder, "object-cache.php"), join(folder, "wp-content/object-cache.php"));
  }
  const server = await servePhp(folder, port);

  const saved = await sql.createDatabase();
  const tables = ["users", "usermeta", "options", ...(multisite ? ["sitemeta"] : [])].map((name) => PREFIX + name);
  const own = pathname.slice(1);
  await saved.query(tables.map((table) => `create table ${table} select * from ${own}.${table};`).join(""));

  return {
    folder,
    url,
    db,
    php,
    database: db.url,
    sessions: redis && `${redis.url}/3`,
    ids: Object.fromEntries(accounts.map(({ name, id }) => [name, String(id)])),
    signIn: (name) => signIn(url, folder, name),
    reEnable: async (name) => void (await php(giveRights(name, multisite))),
    async reset() {
      const copy = (table: string) =>
        `delete from ${own}.${table}; insert into ${own}.${table} select * from ${table};`;
      await saved.query(tables.map(copy).join(""));
      await redis?.call("flushall");
    },
    async stop() {
      await server.stop();
      await removeFolder(folder);
      if (!mariadb) await sql.stop();
    },
  };
}

function writeConfig(folder: string, constants: Record<string, string | number | boolean>): void {
  const lines = Object.entries(constants).map(
    ([name, value]) => `define( '${name}', ${typeof value === "string" ? `'${value}'` : value} );`,
  );
  writeFileSync(
    join(folder, "wp-config.php"),
    `<?php
${lines.join("\n")}

$table_prefix = '${PREFIX}';

if ( ! defined( 'ABSPATH' ) ) {
	define( 'ABSPATH', __DIR__ . '/' );
}
require_once ABSPATH . 'wp-settings.php';
`,
  );
}

function giveRights(name: string, multisite: boolean): string {
  const { id } = accountOf(name);
  const network = `add_user_to_blog(2, ${id}, "author"); grant_super_admin(${id});`;
  return `(new WP_User(${id}))->set_role("editor"); ${multisite ? network : ""}`;
}

/** Undefined if the login is refused. */
export async function logIn(url: string, log: string, pwd: string, more = {}): Promise<HttpClient | undefined> {
  const browser = new HttpClient(url);
  const reply = expectStatus(await browser.post("/wp-login.php", { form: { log, pwd, ...more } }), 200, 302);
  return reply.status === 302 ? browser : undefined;
}

const ME = "/?rest_route=/wp/v2/users/me";

async function withNonce(browser: HttpClient) {
  return { "x-wp-nonce": (await browser.get("/wp-admin/admin-ajax.php?action=rest-nonce")).text };
}

export function cookieCredential(name: string, browser: HttpClient | undefined): Credential {
  if (!browser) throw new Error(`no ${name}: the login was refused`);
  const cookie = [...browser.cookies].find(([key]) => key.startsWith("wordpress_logged_in_"))?.[1] ?? "";
  const token = decodeURIComponent(cookie).split("|")[2] ?? "";
  return {
    name,
    secrets: [token, createHash("sha256").update(token).digest("hex")],
    leaked: () => browser.cookieHeader,
    async works() {
      const thief = browser.snapshot();
      return (await thief.get(ME, { headers: await withNonce(thief) })).status === 200;
    },
  };
}

async function signIn(url: string, folder: string, name: string): Promise<Credential[]> {
  const { email } = accountOf(name);
  const password = passwordOf(name);
  const browser = await logIn(url, name, password);
  if (!browser) throw new Error(`${name} cannot log in`);
  const remembered = await logIn(url, name, password, { rememberme: "forever" });

  const request = { headers: await withNonce(browser), json: { name: `Büro script ${Date.now()}` } };
  const minted = expectStatus(await browser.post(`${ME}/application-passwords`, request), 201).json().password ?? "";
  const authorization = `Basic ${btoa(`${name}:${minted}`)}`;

  async function forgotPassword(): Promise<boolean> {
    const before = mailTo(folder, email).length;
    for (const user_login of [name, email]) {
      await new HttpClient(url).post("/wp-login.php?action=lostpassword", { form: { user_login } });
    }
    return mailTo(folder, email).length > before;
  }
  // Each request replaces the link before it, so the one to replay is the newest in her mailbox.
  const resetKey = () => /key=(\w+)/.exec(mailTo(folder, email).findLast((text) => /key=/.test(text)) ?? "")?.[1] ?? "";
  await forgotPassword();

  return [
    cookieCredential("session", browser),
    cookieCredential("remembered session", remembered),
    {
      name: "application password",
      secrets: [minted, minted.replaceAll(" ", "")],
      leaked: () => minted,
      works: async () => (await new HttpClient(url).get(ME, { headers: { authorization } })).status === 200,
    },
    {
      name: "reset link",
      secrets: [resetKey()],
      leaked: () => `${url}/wp-login.php?action=rp&key=${resetKey()}&login=${name}`,
      async works() {
        const visitor = new HttpClient(url);
        await visitor.get(`/wp-login.php?action=rp&key=${resetKey()}&login=${name}`);
        return (await visitor.get("/wp-login.php?action=rp")).status === 200;
      },
    },
    {
      name: "password",
      secrets: [password],
      works: async () => Boolean((await logIn(url, name, password)) ?? (await logIn(url, email, password))),
    },
    { name: "forgot password", secrets: [], works: forgotPassword },
  ];
}
