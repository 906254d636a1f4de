// Debian's Redmine on SQLite, with a group, a private project and a subproject that inherits its members.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { type Credential, passwordOf } from "../../support/app.ts";
import { expectStatus, HttpClient } from "../../support/http.ts";
import { freePort, portAnswers, startProcess, tempFolder } from "../../support/process.ts";
import { createSqlite } from "../support/servers.ts";
import { tools } from "../support/tools.ts";

const [MANAGER, DEVELOPER] = [3, 4];

export type LiveRedmine = Awaited<ReturnType<typeof startRedmine>>;

export async function startRedmine() {
  const folder = tempFolder("redmine");
  cpSync(tools.redmine, folder, { recursive: true });
  const { url: database, query } = createSqlite(join(folder, "redmine.db"));
  const port = await freePort();
  const server = await startProcess("/usr/bin/ruby", [new URL("redmine/serve.rb", import.meta.url).pathname], {
    cwd: folder,
    env: { RAILS_ENV: "production", TZ: "UTC", PORT: String(port), ADMIN_PASSWORD: passwordOf("admin") },
    ready: () => portAnswers(port),
  });
  const url = `http://127.0.0.1:${port}`;
  const basic = (name: string) => ({ authorization: `Basic ${btoa(`${name}:${passwordOf(name)}`)}` });

  /** As the administrator. */
  async function api(method: string, path: string, json?: object) {
    const reply = await new HttpClient(url).request(method, `${path}.json`, { json, headers: basic("admin") });
    return expectStatus(reply, 200, 201, 204).text ? JSON.parse(reply.text) : undefined;
  }

  const { group } = await api("POST", "/groups", { group: { name: "staff" } });
  const { project } = await api("POST", "/projects", {
    project: { name: "A", identifier: "apollo", is_public: false },
  });
  const inheriting = { parent_id: project.id, inherit_members: true };
  await api("POST", "/projects", { project: { name: "L", identifier: "lander", is_public: false, ...inheriting } });
  const enrol = (user_id: string, role: number, to = "apollo") =>
    api("POST", `/projects/${to}/memberships`, { membership: { user_id, role_ids: [role] } });
  const { membership: groupMembership } = await enrol(group.id, DEVELOPER);

  const ids: Record<string, string> = { admin: "1" };
  async function addPerson(login: string) {
    const user = {
      login,
      firstname: login,
      lastname: "Test",
      mail: `${login}@example.test`,
      password: passwordOf(login),
    };
    ids[login] = String((await api("POST", "/users", { user })).user.id);
    await enrol(ids[login], MANAGER);
    await api("POST", `/groups/${group.id}/users`, { user_id: ids[login] });
  }
  await addPerson("alice");
  // Makes the next id one that begins with alice's.
  await query(`insert into users (id, lastname, type) values (${ids.alice}0, 'spare', 'Group')`);
  await addPerson("malice");

  async function submit(client: HttpClient, path: string, form: Record<string, string>) {
    const authenticity_token = /name="csrf-token" content="([^"]+)"/.exec((await client.get(path)).text)?.[1] ?? "";
    return client.post(path, { form: { authenticity_token, ...form } });
  }
  async function browser(username: string) {
    const client = new HttpClient(url);
    await submit(client, "/login", { username, password: passwordOf(username), autologin: "1" });
    return client;
  }
  const isIn = async (client: HttpClient) => (await client.get("/my/account")).status === 200;

  async function signIn(name: string): Promise<Credential[]> {
    const client = await browser(name);
    const cookie = [...client.cookies.keys()].find((each) => each !== "autologin") ?? "";
    // Each page makes its key when it is first shown.
    await client.get("/my/api_key");
    await client.get("/projects");
    await submit(new HttpClient(url), "/account/lost_password", { mail: `${name}@example.test` });
    const rows = await query("select action, value from tokens where user_id = ? order by id", [ids[name]]);
    const token = Object.fromEntries(rows.map(({ action, value }) => [action, String(value)]));
    const answers = async (path: string) => (await new HttpClient(url).get(path)).status === 200;
    return [
      { name: "password", secrets: [passwordOf(name)], works: async () => isIn(await browser(name)) },
      {
        name: "session",
        secrets: [client.cookie(cookie), token.session],
        whose: "unknown",
        works: () => isIn(client.snapshot(cookie)),
      },
      { name: "remember-me", secrets: [client.cookie("autologin")], works: () => isIn(client.snapshot("autologin")) },
      { name: "API key", secrets: [token.api], works: () => answers(`/users/current.json?key=${token.api}`) },
      { name: "feed key", secrets: [token.feeds], works: () => answers(`/projects.atom?key=${token.feeds}`) },
      {
        name: "reset link",
        secrets: [token.recovery],
        async works() {
          const visitor = new HttpClient(url);
          await visitor.get(`/account/lost_password?token=${token.recovery}`);
          return (await visitor.get("/account/lost_password")).text.includes('name="new_password"');
        },
      },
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
    group: group.id,
    groupMembership: groupMembership.id,
    signIn,
    reEnable: (name: string) => api("PUT", `/users/${ids[name]}`, { user: { status: 1 } }),
    givePassword: (name: string) => api("PUT", `/users/${ids[name]}`, { user: { password: passwordOf(name) } }),
    /** As Redmine itself reports them. */
    async roles(name: string): Promise<string[]> {
      const reply = await new HttpClient(url).get("/users/current.json?include=memberships", { headers: basic(name) });
      const { memberships } = JSON.parse(expectStatus(reply, 200).text).user;
      const names = memberships.flatMap(({ project, roles }) => roles.map((role) => `${project.name} ${role.name}`));
      return [...new Set<string>(names)].sort();
    },
    stop: server.stop,
  };
}
