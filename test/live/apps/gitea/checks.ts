import { passwordOf } from "../../../support/app.ts";
import { HttpClient } from "../../../support/http.ts";
import { initConfig } from "../../../support/init.ts";
import { run } from "../../support/prove.ts";
import type { LiveGitea } from "../gitea.ts";
import { basic } from "./credentials.ts";

export const configOf = ({ folder }: LiveGitea) => initConfig([folder, "--name", "git"]);

/** Runs a command that changes access. */
export const change = (config: string, ...args: string[]) => run(config, ...args, "--yes", "--settle", "0s");

export const targetOf = ({ json }) => json.apps[0].targets[0];

/** As an administrator would after `restore`. */
export function givePassword(gitea: LiveGitea, name: string) {
  return gitea.api(`PATCH /admin/users/${name}`, { login_name: name, password: passwordOf(name) });
}

/** Which of the private repositories that are shared with people this one can read. */
export async function readable({ url }: LiveGitea, name: string): Promise<string[]> {
  const names: string[] = [];
  for (const repository of ["acme/code", "admin/shared"]) {
    const reply = await new HttpClient(url).get(`/api/v1/repos/${repository}`, { headers: basic(name) });
    if (reply.status === 200) names.push(repository);
  }
  return names;
}

/** Everybody's rights and the counters that go with them, without the rows' own ids. */
export async function rights({ server }: LiveGitea) {
  const selections = [
    'id, email, prohibit_login, is_active, is_admin, allow_create_organization, num_members from "user"',
    "id, num_members from team",
    "id, num_watches from repository",
    "uid, team_id, org_id from team_user",
    "uid, org_id, is_public from org_user",
    "user_id, repo_id, mode from collaboration",
    "user_id, repo_id, mode from access",
    "user_id, repo_id, mode from watch",
  ];
  return Promise.all(selections.map((selection) => server.query(`select ${selection} order by 1, 2`)));
}
