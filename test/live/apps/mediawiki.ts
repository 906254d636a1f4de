// Debian's MediaWiki as a private wiki, set up by its own installer.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { type Credential, passwordOf } from "../../support/app.ts";
import { HttpClient } from "../../support/http.ts";
import { freePort, portAnswers, startProcess, tempFolder } from "../../support/process.ts";
import { mailTo } from "../support/php.ts";
import { createSqlite, startMariadb, startPostgres } from "../support/servers.ts";

const CODE = "/usr/share/mediawiki";

export interface WikiOptions {
  engine: "sqlite" | "mysql" | "postgres";
  cache: "CACHE_NONE" | "CACHE_ACCEL";
  blockDisablesLogin?: boolean;
}

export type LiveWiki = Awaited<ReturnType<typeof startMediaWiki>>;

const titled = (name: string) => name.replace(/^./, (first) => first.toUpperCase());

export async function startMediaWiki({ engine, cache, blockDisablesLogin = false }: WikiOptions) {
  const folder = tempFolder("mediawiki");
  const settings = join(folder, "LocalSettings.php");
  const env = { MW_CONFIG_FILE: settings };
  const script = (name: string, ...args: string[]) =>
    execa("php", [`${CODE}/maintenance/${name}.php`, ...args], { env });
  const sql = await { sqlite: () => undefined, mysql: startMariadb, postgres: startPostgres }[engine]();
  const created = await sql?.createDatabase();
  const prefix = engine === "mysql" ? "mw_" : "";
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const place = created ? serverFlags(new URL(created.url), prefix) : [`--dbpath=${folder}`, "--dbname=wiki"];
  const site = [`--confpath=${folder}`, `--server=${url}`, "--scriptpath=", `--pass=${passwordOf("admin")}`];
  await script("install", `--dbtype=${engine}`, ...place, ...site, "Wiki", "Admin");
  const chosen = readFileSync(settings, "utf8").replace(/^\$wgMainCacheType = .*/m, `$wgMainCacheType = ${cache};`);
  writeFileSync(settings, chosen + testSettings(folder));
  if (blockDisablesLogin) appendFileSync(settings, "$wgBlockDisablesLogin = true;\n");
  const { url: database, query } = created ?? createSqlite(join(folder, "wiki.sqlite"));

  const serve = () =>
    startProcess(
      "php",
      ["-d", "apc.enable_cli=1", "-d", "opcache.enable_cli=1", "-S", `127.0.0.1:${port}`, "-t", CODE],
      {
        env,
        ready: () => portAnswers(port),
      },
    );
  let server = await serve();

  const api = async (client: HttpClient, form: Record<string, string>) =>
    JSON.parse((await client.post("/api.php", { form: { format: "json", ...form } })).text);
  const tokenFor = async (client: HttpClient, type: string) =>
    (await api(client, { action: "query", meta: "tokens", type })).query.tokens[`${type}token`];
  async function logIn(username: string, password: string) {
    const client = new HttpClient(url);
    const form = { action: "clientlogin", username, password, rememberMe: "1", loginreturnurl: url };
    const { clientlogin } = await api(client, { ...form, logintoken: await tokenFor(client, "login") });
    return { client, status: clientlogin.status };
  }
  async function logInBot(lgname: string, lgpassword: string) {
    const client = new HttpClient(url);
    await api(client, { action: "login", lgname, lgpassword, lgtoken: await tokenFor(client, "login") });
    return client;
  }
  const reads = async (client: HttpClient) => "parse" in (await api(client, { action: "parse", text: "x" }));
  const admin = (await logIn("Admin", passwordOf("admin"))).client;
  const asAdmin = async (form: Record<string, string>) => api(admin, { ...form, token: await tokenFor(admin, "csrf") });

  const users = engine === "postgres" ? '"user"' : `${prefix}user`;
  const givePassword = (name: string) => script("changePassword", `--user=${name}`, `--password=${passwordOf(name)}`);
  const ids: Record<string, string> = { admin: "1" };
  /** The row is a year old, so the cache keeps it for the whole hour. */
  async function addPerson(name: string) {
    await script("createAndPromote", "--sysop", name, passwordOf(name));
    const own = `user_name = '${titled(name)}'`;
    const old = engine === "postgres" ? "2020-01-01" : "20200101000000";
    await query(`update ${users} set user_email = '${name}@example.test', user_touched = '${old}' where ${own}`);
    ids[name] = String((await query(`select user_id from ${users} where ${own}`))[0].user_id);
  }
  await addPerson("alice");
  await addPerson("malice");

  /** The mail that reaches the person's own address, if one does. */
  async function forgotPassword(name: string): Promise<string | undefined> {
    const mails = () => mailTo(folder, `${name}@example.test`);
    const earlier = mails().length;
    const form = { wpUsername: name, wpEditToken: "+\\" };
    await new HttpClient(url).post("/index.php?title=Special:PasswordReset", { form });
    // It is sent after the reply, but before this server takes its next request.
    await reads(admin);
    return mails()[earlier];
  }

  let bots = 0;
  async function signIn(name: string): Promise<Credential[]> {
    const password = passwordOf(name);
    const { client } = await logIn(name, password);
    const named = (ending: RegExp) => [...client.cookies.keys()].filter((cookie) => ending.test(cookie));
    const appId = `bot${++bots}`;
    const bot = `${titled(name)}@${appId}`;
    const made = await script("createBotPassword", `--appid=${appId}`, "--grants=basic", titled(name));
    const botPassword = /password:'(\w{32})'/.exec(made.stdout)?.[1] ?? "";
    const botSession = await logInBot(bot, botPassword);
    const temporary = /Temporary password:\s+(\S+)/.exec((await forgotPassword(name)) ?? "")?.[1] ?? "";
    return [
      { name: "password", secrets: [password], works: async () => reads((await logIn(name, password)).client) },
      {
        name: "session",
        secrets: named(/_session$/).map((cookie) => client.cookie(cookie)),
        whose: "unknown",
        works: () => reads(client.snapshot(...named(/(_session|UserID|UserName)$/))),
      },
      {
        name: "remember-me",
        whose: "unknown",
        secrets: named(/Token$/).map((cookie) => client.cookie(cookie)),
        works: () => reads(client.snapshot(...named(/(Token|UserID|UserName)$/))),
      },
      { name: "bot password", secrets: [botPassword], works: async () => reads(await logInBot(bot, botPassword)) },
      { name: "bot session", secrets: [], works: () => reads(botSession.snapshot()) },
      {
        name: "temporary password",
        secrets: [temporary],
        whose: "unknown",
        // The wiki then asks for a new password.
        works: async () => (await logIn(name, temporary)).status === "UI",
      },
    ];
  }

  return {
    folder,
    url,
    database,
    ids,
    addPerson,
    asAdmin,
    signIn,
    givePassword,
    forgotPassword,
    reEnable: (name: string) => asAdmin({ action: "unblock", user: name }),
    /** As MediaWiki itself reports it. */
    async standing(name: string) {
      const form = { action: "query", list: "users", ususers: name, usprop: "groupmemberships|blockinfo" };
      const [{ groupmemberships, blockexpiry }] = (await api(admin, form)).query.users;
      return { groups: groupmemberships.map(({ group }) => group), block: blockexpiry };
    },
    /** This empties APCu. */
    async restart() {
      await server.stop();
      server = await serve();
    },
    async stop() {
      await server.stop();
      await sql?.stop();
    },
  };
}

function serverFlags({ protocol, hostname, host, port, pathname, username, password }: URL, prefix: string): string[] {
  const login = [`--dbname=${pathname.slice(1)}`, `--dbuser=${username}`, `--dbpass=${password}`];
  return protocol === "mysql:"
    ? [...login, `--dbserver=${host}`, `--dbprefix=${prefix}`]
    : [...login, `--dbserver=${hostname}`, `--dbport=${port}`, "--dbschema=public"];
}

function testSettings(folder: string): string {
  return `
if (isset($_GET['empty-cache'])) exit(apcu_clear_cache() ? 'done' : 'failed');
$wgPingback = false;
$wgUseInstantCommons = false;
$wgJobRunRate = 0;
$wgCacheDirectory = "${folder}/cache";
$wgSessionCacheType = CACHE_DB;
$wgPasswordAttemptThrottle = [];
$wgPasswordReminderResendTime = 0;
$wgRateLimits = [];
$wgPasswordConfig['pbkdf2']['cost'] = '1000';
$wgGroupPermissions['*']['read'] = false;
$wgHooks['AlternateUserMailer'][] = function ($headers, $to, $from, $subject, $text) {
  file_put_contents("${folder}/mail.jsonl", json_encode(['to' => $to[0]->address, 'text' => $text]) . "\\n", FILE_APPEND);
  return false;
};
`;
}
