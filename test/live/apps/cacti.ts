import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hashSync } from "bcryptjs";
import { execa } from "execa";
import { accounts, type Credential, passwordOf } from "../../support/app.ts";
import { HttpClient } from "../../support/http.ts";
import { freePort, tempFolder } from "../../support/process.ts";
import { accountOf, servePhp } from "../support/php.ts";
import type { SqlServer } from "../support/servers.ts";

const SITE = "/usr/share/cacti/site";

export type LiveCacti = Awaited<ReturnType<typeof startCacti>>;

/** A copy of Debian's Cacti. alice and malice may open the console, and get the list of devices through a group. */
export async function startCacti(server: SqlServer, hasDatabaseSessions: boolean) {
  const root = tempFolder("cacti");
  const [folder, sessions] = [join(root, "site"), join(root, "sessions")];
  // PHP follows links before it looks for the config beside a script, so the code is copied.
  cpSync(SITE, folder, {
    recursive: true,
    filter: (path) => !/\/(config\.php|log|cache|rra|locales|docs)$/.test(path),
  });
  for (const each of [sessions, join(folder, "log")]) mkdirSync(each);
  const database = await server.createDatabase();
  const address = new URL(database.url);
  const settings = {
    database_default: address.pathname.slice(1),
    database_hostname: address.hostname,
    database_port: address.port,
    database_username: address.username,
    database_password: server.password,
    url_path: "/",
    path_csrf_secret: join(root, "csrf.php"),
  };
  const changes = Object.entries(settings).map(([name, value]) => `$${name} = '${value}';\n`);
  const stock = readFileSync("/usr/share/cacti/conf_templates/debian.php.dist", "utf8").replace("?>", "");
  writeFileSync(
    join(folder, "include/config.php"),
    `${stock}\n${changes.join("")}$cacti_db_session = ${hasDatabaseSessions};\n`,
  );

  await execa(
    "mariadb",
    ["--no-defaults", "-h", address.hostname, "-P", address.port, "-u", address.username, settings.database_default],
    {
      env: { MYSQL_PWD: server.password },
      inputFile: "/usr/share/doc/cacti/cacti.sql",
    },
  );
  const { query } = database;
  await query(`update version set cacti = '${readFileSync(join(SITE, "include/cacti_version"), "utf8").trim()}';
    replace into settings values ('auth_method', '1'), ('auth_cache_enabled', 'on'), ('path_cactilog', '${root}/cacti.log');
    insert into user_auth_group (id, name) values (7, 'operators');
    insert into user_auth_group_realm values (7, 3);`);
  const givePassword = (name: string) =>
    query("update user_auth set password = ?, must_change_password = '' where username = ?", [
      hashSync(passwordOf(name), 4),
      name,
    ]);
  async function reEnable(name: string) {
    const { id } = accountOf(name);
    await query(`update user_auth set enabled = 'on' where id = ${id};
      replace into user_auth_realm values (8, ${id}); replace into user_auth_group_members values (7, ${id});`);
  }
  for (const { id, name, email } of accounts) {
    await query("insert ignore into user_auth (id, username, email_address) values (?, ?, ?)", [id, name, email]);
    await givePassword(name);
    await reEnable(name);
  }

  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const php = await servePhp(folder, port, "-d", `session.save_path=${sessions}`, "-d", "session.gc_probability=0");

  async function login(name: string, more = {}): Promise<HttpClient> {
    const browser = new HttpClient(url);
    const __csrf_magic = /name='__csrf_magic' value="([^"]+)"/.exec((await browser.get("/index.php")).text)?.[1] ?? "";
    const form = { action: "login", login_username: name, login_password: passwordOf(name), __csrf_magic, ...more };
    await browser.post("/index.php", { form });
    return browser;
  }
  /** Whether Cacti knows the visitor, whatever rights are left. */
  async function isIn(browser: HttpClient): Promise<boolean> {
    const { text } = await browser.get("/index.php");
    return !text.includes("login_password") && /Logged in as|Permission Denied|cactiRedirect/.test(text);
  }

  async function signIn(name: string): Promise<Credential[]> {
    const browser = await login(name);
    // Each use replaces the token.
    let remembered = (await login(name, { remember_me: "on" })).snapshot("cacti_remembers");
    const tokens = [remembered.cookie("cacti_remembers").split("%2C")[2]];
    return [
      { name: "session", secrets: [browser.cookie("Cacti")], works: () => isIn(browser.snapshot()) },
      {
        name: "remember-me",
        secrets: tokens,
        leaked: () => remembered.cookieHeader,
        async works() {
          const visit = remembered.snapshot();
          if (!(await isIn(visit))) return false;
          remembered = visit.snapshot("cacti_remembers");
          return true;
        },
      },
      { name: "password", secrets: [passwordOf(name)], works: async () => isIn(await login(name)) },
    ];
  }

  return {
    ...{ folder, url, query, login, signIn, reEnable, givePassword, stop: php.stop },
    database: database.url,
    sessions: hasDatabaseSessions ? undefined : sessions,
    ids: { admin: "1", alice: "2", malice: "21" },
  };
}
