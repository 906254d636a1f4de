import { accounts, type Credential, type LiveApp, passwordOf } from "../../support/app.ts";
import * as ways from "./gitea/credentials.ts";
import { type GiteaOptions, type GiteaServer, startServer } from "./gitea/server.ts";

export interface LiveGitea extends LiveApp {
  server: GiteaServer;
  /** Calls the API as the administrator, as in `api("PUT /teams/2/members/alice")`. */
  api(request: string, json?: unknown): Promise<Record<string, string>>;
  /** Adds a person with alice's rights and a repository, and gives the id. */
  addPerson(name: string): Promise<string>;
  /** Adds a deploy key, as in `addDeployKey("alice/own")`. `acme/code` has one from the start. */
  addDeployKey(repository: string): Promise<Credential & { id: string }>;
  /** What Gitea's own consistency check complains of, and wrong counters, which that check does not look at. */
  inconsistencies(): Promise<string[]>;
}

/**
 * Real Gitea. alice and malice each own a private repository `own`, are in the teams `dev` and `ops` of the
 * organisation `acme` (which has the private `acme/code`), and collaborate on `admin/shared`.
 */
export async function startGitea(options: GiteaOptions = {}): Promise<LiveGitea> {
  const server = await startServer(options);
  const { url, db, cli } = server;
  const admin = ["--username", "admin", "--email", "admin@example.test", "--password", passwordOf("admin")];
  await cli(["admin", "user", "create", "--admin", ...admin]);
  const token = await ways.accessToken(url, "admin");
  const api = (request: string, json?: unknown) => ways.api(url, { authorization: `token ${token}` }, request, json);
  const addUser = (username: string) =>
    api("POST /admin/users", {
      username,
      email: `${username}@example.test`,
      password: passwordOf(username),
      must_change_password: false,
    });

  await addUser("alice");
  await api("POST /orgs", { username: "acme", visibility: "private" });
  await addUser("spare");
  await skipToId(db, 21);
  await addUser("malice");
  await api("POST /orgs/acme/repos", { name: "code", private: true });
  await api("POST /user/repos", { name: "shared", private: true });
  await api("POST /user/repos", { name: "own", private: true });
  const teams: string[] = [];
  for (const name of ["dev", "ops"]) {
    const team = { name, permission: "write", units: ["repo.code", "repo.issues"], includes_all_repositories: true };
    teams.push((await api("POST /orgs/acme/teams", team)).id);
  }
  const application = { name: "CI", redirect_uris: [ways.REDIRECT_URI], confidential_client: true };
  const { client_id, client_secret } = await api("POST /user/applications/oauth2", application);

  async function giveRights(name: string) {
    for (const team of teams) await api(`PUT /teams/${team}/members/${name}`);
    await api(`PUT /repos/admin/shared/collaborators/${name}`, { permission: "write" });
  }
  async function settleIn(name: string) {
    await api(`POST /admin/users/${name}/repos`, { name: "own", private: true });
    await giveRights(name);
  }
  await settleIn("alice");
  await settleIn("malice");
  async function addDeployKey(repository: string) {
    const { id, key_id } = await api(`POST /repos/${repository}/keys`, { title: "deploy", key: ways.publicKey() });
    return { id, name: "deploy key", secrets: [], works: () => ways.opensOverSsh(server, key_id, repository) };
  }
  await addDeployKey("acme/code");
  // It is older than anybody whom a test adds, even within the same second.
  await db.query("update deploy_key set created_unix = created_unix - 3600");

  return {
    folder: server.folder,
    url,
    database: db.url,
    sessions: server.sessions,
    ids: Object.fromEntries(accounts.map(({ name, id }) => [name, String(id)])),
    server,
    api,
    addDeployKey,
    async addPerson(name) {
      const { id } = await addUser(name);
      await settleIn(name);
      return String(id);
    },
    signIn: async (name) => [
      await ways.password(server, name),
      await ways.session(url, name),
      await ways.rememberMe(url, name),
      await ways.apiToken(url, name),
      ...(await ways.oauth(url, name, { client_id, client_secret })),
      await ways.sshKey(server, name),
      await ways.resetLink(server, name),
    ],
    async reEnable(name) {
      await api(`PATCH /admin/users/${name}`, { login_name: name, prohibit_login: false, active: true });
      await giveRights(name);
    },
    async inconsistencies() {
      const { stdout } = await cli(["doctor", "check", "--run", "check-db-consistency"]);
      if (!String(stdout).includes("All done")) throw new Error(`gitea doctor did not finish:\n${stdout}`);
      return [...(String(stdout).match(/\[[WEC]\].*/g) ?? []), ...(await wrongCounters(server))];
    },
    stop: server.stop,
  };
}

async function wrongCounters({ query }: GiteaServer): Promise<string[]> {
  const wrong = await query(`
    select lower_name from team t where num_members <> (select count(*) from team_user where team_id = t.id)
    union all select lower_name from "user" u where num_members <> (select count(*) from org_user where org_id = u.id)
    union all select lower_name from repository r
      where num_watches <> (select count(*) from watch where repo_id = r.id and mode <> 2)`);
  return wrong.map(({ lower_name }) => `the counter of ${lower_name}`);
}

function skipToId(db: GiteaServer["db"], id: number) {
  if (db.url.startsWith("postgres")) return db.query(`select setval('user_id_seq', ${id - 1})`);
  if (db.url.startsWith("mysql")) return db.query(`alter table user auto_increment = ${id}`);
  return db.query(`update sqlite_sequence set seq = ${id - 1} where name = 'user'`);
}
