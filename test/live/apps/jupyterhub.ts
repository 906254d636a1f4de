import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { accounts, type Credential, passwordOf } from "../../support/app.ts";
import { expectStatus, HttpClient } from "../../support/http.ts";
import { freePort, portAnswers, startProcess, tempFolder, waitFor } from "../../support/process.ts";
import { tools } from "../support/tools.ts";

const BIN = join(tools.root, "jupyterhub/bin");
const OPERATOR_TOKEN = "operator-token-5d1f0c9b7a3e";

export type LiveHub = Awaited<ReturnType<typeof startJupyterHub>>;

/** alice and malice are administrators and in a group. Nobody's server is running. */
export async function startJupyterHub() {
  const folder = tempFolder("jupyterhub");
  cpSync(new URL("jupyterhub", import.meta.url), folder, { recursive: true });
  const ports = [await freePort(), await freePort(), await freePort()];
  const url = `http://127.0.0.1:${ports[0]}`;
  const env = {
    PATH: `${BIN}:${process.env.PATH}`,
    PORTS: ports.join(" "),
    OPERATOR_TOKEN,
    CONFIGPROXY_AUTH_TOKEN: "proxy",
  };
  const operator = (method: string, path: string, json?: unknown) =>
    new HttpClient(url).request(method, `/hub/api${path}`, {
      json,
      headers: { authorization: `token ${OPERATOR_TOKEN}` },
    });
  const api = async (method: string, path: string, json?: unknown) =>
    expectStatus(await operator(method, path, json), 200, 201, 202, 204);
  const sql = (statement: string) => {
    const db = new Database(join(folder, "jupyterhub.sqlite"));
    try {
      return db.prepare(statement).reader ? db.prepare(statement).all() : db.prepare(statement).run();
    } finally {
      db.close();
    }
  };
  const allow = (...names: string[]) =>
    writeFileSync(
      join(folder, "passwords.json"),
      JSON.stringify(Object.fromEntries(names.map((name) => [name, passwordOf(name)]))),
    );

  const proxyArgs = `--ip 127.0.0.1 --port ${ports[0]} --api-ip 127.0.0.1 --api-port ${ports[2]}`.split(" ");
  const proxy = await startProcess(join(BIN, "configurable-http-proxy"), proxyArgs, {
    env,
    ready: () => portAnswers(ports[2]),
  });
  // On SIGTERM the hub stops the servers, which are in process groups of their own.
  const start = () =>
    startProcess(join(BIN, "jupyterhub"), [], {
      cwd: folder,
      env,
      stopSignal: "SIGTERM",
      ready: async () => (await operator("GET", "/users")).status === 200,
    });
  let hub = await start();
  allow(...accounts.map(({ name }) => name));

  async function reEnable(name: string) {
    await api("PATCH", `/users/${name}`, { admin: true });
    await api("POST", "/groups/physics/users", { users: [name] });
  }
  await api("POST", "/users/alice");
  sql(
    "insert into users (id, name, admin, created, cookie_id) values (21, 'malice', 0, datetime(), lower(hex(randomblob(16))))",
  );
  await api("POST", "/groups/physics");
  for (const name of ["alice", "malice"]) await reEnable(name);

  async function login(name: string): Promise<HttpClient | undefined> {
    const browser = new HttpClient(url);
    await browser.get("/hub/login", { navigate: true });
    const form = { username: name, password: passwordOf(name), _xsrf: browser.cookie("_xsrf") };
    return (await browser.post("/hub/login?next=/hub/home", { form })).status === 302 ? browser : undefined;
  }
  const isIn = async (browser?: HttpClient) => (await browser?.snapshot().get("/hub/home"))?.status === 200;

  async function signIn(name: string): Promise<Credential[]> {
    const browser = await login(name);
    if (!browser) throw new Error(`${name} cannot sign in`);
    const { token } = (await api("POST", `/users/${name}/tokens`, { note: "laptop" })).json();
    const headers = { authorization: `token ${token}` };
    return [
      { name: "session", secrets: [browser.cookie("jupyterhub-hub-login")], works: () => isIn(browser) },
      {
        name: "API token",
        secrets: [token],
        works: async () => (await new HttpClient(url).get("/hub/api/user", { headers })).status === 200,
      },
      { name: "password", secrets: [passwordOf(name)], works: async () => isIn(await login(name)) },
    ];
  }

  /** Starts the person's server, and opens it in a browser. */
  async function notebook(name: string): Promise<Credential> {
    await api("POST", `/users/${name}/server`);
    await waitFor(async () => (await api("GET", `/users/${name}`)).json().servers[""]?.ready, "the server");
    const browser = (await login(name)) as HttpClient;
    for (let next: string | undefined = `/user/${name}/files/`, hops = 0; next && hops < 9; hops++)
      next = (await browser.get(next, { navigate: true })).location;
    const cookie = browser.snapshot(`jupyterhub-user-${name}`, "jupyterhub-session-id");
    writeFileSync(join(folder, "home", name, "notes.txt"), "private");
    return {
      name: "notebook cookie",
      secrets: [cookie.cookie(`jupyterhub-user-${name}`)],
      works: async () =>
        (await cookie.snapshot().get(`/user/${name}/files/notes.txt`, { navigate: true })).text === "private",
    };
  }

  return {
    ...{ folder, url, api, sql, allow, login, signIn, notebook, reEnable, operatorToken: OPERATOR_TOKEN },
    database: `sqlite:${folder}/jupyterhub.sqlite`,
    ids: { admin: "1", alice: "2", malice: "21" },
    async restart() {
      await hub.stop();
      hub = await start();
    },
    async stop() {
      await hub.stop();
      await proxy.stop();
    },
  };
}
