// Debian's Zabbix frontend and API on PostgreSQL, without the Zabbix server.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { type Credential, passwordOf } from "../../support/app.ts";
import { HttpClient } from "../../support/http.ts";
import { freePort, tempFolder } from "../../support/process.ts";
import { servePhp } from "../support/php.ts";
import { startPostgres } from "../support/servers.ts";
import { tools } from "../support/tools.ts";

/** The stock data without its templates, which take long to load. */
const NEEDED =
  /^INSERT INTO (role|role_rule|users|usrgrp|users_groups|hstgrp|config|config_autoreg_tls|graph_theme|dbversion) /;
export const [ADMINISTRATORS, DISABLED] = ["7", "9"];

/** Zabbix refuses a password that contains the user's name. */
const passwordFor = (name: string) => passwordOf(Buffer.from(name).toString("hex"));

export type LiveZabbix = Awaited<ReturnType<typeof startZabbix>>;

export async function startZabbix() {
  const postgres = await startPostgres();
  const { url: database, query } = await postgres.createDatabase();
  const read = (name: string) => gunzipSync(readFileSync(join(tools.zabbixSchema, `${name}.sql.gz`))).toString();
  await query(read("schema"));
  const lines = read("data").split("\n");
  await query(lines.filter((line) => NEEDED.test(line)).join("\n"));

  const folder = install(new URL(database));
  const port = await freePort();
  const server = await servePhp(folder, port);
  const url = `http://127.0.0.1:${port}`;
  const call = async (method: string, params: unknown, auth?: string) => {
    const json = { jsonrpc: "2.0", id: 1, method, params, auth };
    return JSON.parse((await new HttpClient(url).post("/api_jsonrpc.php", { json })).text);
  };
  const admin = (await call("user.login", { username: "Admin", password: "zabbix" })).result;
  async function api(method: string, params: unknown, auth: string = admin) {
    const { result, error } = await call(method, params, auth);
    if (error) throw new Error(`${method}: ${error.data}`);
    return result;
  }

  const ids: Record<string, string> = { admin: "1" };
  const [mediatypeid] = (await api("mediatype.create", { name: "Pager", type: 1, exec_path: "page" })).mediatypeids;
  /** A super admin who gets alerts, and with whom a dashboard and a map are shared. */
  async function addPerson(username: string) {
    const medias = [{ mediatypeid, sendto: `${username}@example.test` }];
    const user = { username, passwd: passwordFor(username), roleid: 3, autologout: "15m", medias };
    [ids[username]] = (await api("user.create", { ...user, usrgrps: [{ usrgrpid: ADMINISTRATORS }] })).userids;
    const users = [{ userid: ids[username], permission: 3 }];
    await api("dashboard.create", { name: `For ${username}`, pages: [{}], users });
    await api("map.create", { name: `For ${username}`, width: 100, height: 100, users });
  }
  await addPerson("alice");
  await query(`update ids set nextid = ${ids.alice}0 where table_name = 'users'`);
  await addPerson("malice");

  const accepts = async (auth: string) => (await call("user.get", { limit: 1 }, auth)).error === undefined;
  let tokens = 0;
  async function token(auth: string, userid: string): Promise<string> {
    const { tokenids } = await api("token.create", { name: `script ${++tokens}`, userid }, auth);
    return (await api("token.generate", tokenids, auth))[0].token;
  }

  async function signIn(name: string): Promise<Credential[]> {
    const password = passwordFor(name);
    const logIn = async () => (await call("user.login", { username: name, password })).result;
    const client = new HttpClient(url);
    await client.post("/index.php", { form: { name, password, enter: "Sign in" } });
    const session = await logIn();
    const key = await token(session, ids[name]);
    const page = async () => (await client.snapshot().get("/zabbix.php?action=userprofile.edit")).text;
    return [
      { name: "password", secrets: [password], works: async () => (await logIn()) !== undefined },
      {
        name: "web session",
        secrets: [client.cookie("zbx_session")],
        works: async () => (await page()).includes("User profile: "),
      },
      { name: "API session", secrets: [session], works: () => accepts(session) },
      { name: "API token", secrets: [key], works: () => accepts(key) },
    ];
  }

  return {
    folder,
    url,
    database,
    query,
    ids,
    api,
    addPerson,
    accepts,
    token,
    signIn,
    reEnable: (name: string) => api("user.update", { userid: ids[name], usrgrps: [{ usrgrpid: ADMINISTRATORS }] }),
    givePassword: (name: string) => api("user.update", { userid: ids[name], passwd: passwordFor(name) }),
    /** As Zabbix itself reports them. */
    async rights(name: string) {
      const select = { output: ["roleid"], selectUsrgrps: ["name"], selectMedias: ["active"] };
      const [{ roleid, usrgrps, medias }] = await api("user.get", { userids: ids[name], ...select });
      const shared = { output: ["name"], selectUsers: ["permission"], filter: { name: `For ${name}` } };
      const shares = [...(await api("dashboard.get", shared)), ...(await api("map.get", shared))];
      return {
        roleid,
        groups: usrgrps.map((group) => group.name),
        alerts: medias.filter(({ active }) => active === "0").length,
        shares: shares.flatMap(({ users }) => users.map(({ permission }) => permission)),
      };
    },
    async stop() {
      await server.stop();
      await postgres.stop();
    },
  };
}

/** A copy that reads conf/zabbix.conf.php, as Zabbix's own release does. Debian's reads it from /etc. */
function install({ hostname, port, pathname, username, password }: URL): string {
  const folder = tempFolder("zabbix");
  cpSync("/usr/share/zabbix", folder, { recursive: true, filter: (path) => !path.endsWith("/locale") });
  const settings = join(folder, "conf/zabbix.conf.php");
  const reader = join(folder, "include/classes/core/CConfigFile.php");
  writeFileSync(reader, readFileSync(reader, "utf8").replace("/etc/zabbix/zabbix.conf.php", settings));
  const values = {
    TYPE: "POSTGRESQL",
    SERVER: hostname,
    PORT: port,
    DATABASE: pathname.slice(1),
    USER: username,
    PASSWORD: password,
  };
  let text = readFileSync(`${settings}.example`, "utf8");
  for (const [key, value] of Object.entries(values)) {
    text = text.replace(new RegExp(`^(\\$DB\\['${key}'\\]\\s*=).*`, "m"), `$1 '${value}';`);
  }
  writeFileSync(settings, text);
  return folder;
}
