// The two of Gitea's rights that depend on others.
import { sql } from "kysely";
import type { Row, RowHooks } from "../../kit/index.ts";
import { idOf, type Tables } from "./tables.ts";

export async function rightsHooks(tables: Tables): Promise<Record<string, RowHooks>> {
  const hidden = sql`repo_id in (
    select r.id from ${await tables.ref("repository")} r join ${await tables.ref("user")} o on o.id = r.owner_id
    where r.owner_id <> user_id and (r.is_private = true or o.visibility > 0))`;
  return {
    "repository-access": { current: (row) => stillDue(tables, row) },
    // Only the watches of repositories that the person could not see without their rights.
    watches: { where: () => hidden },
  };
}

/** An `access` row opens a repository all by itself, so it gets no more than a team or collaboration still gives. */
async function stillDue(tables: Tables, access: Row): Promise<Row | undefined> {
  const [user, repository] = [idOf(access.user_id), idOf(access.repo_id)];
  const due = await tables.query<"mode">(sql`
    select mode from ${await tables.ref("collaboration")} where user_id = ${user} and repo_id = ${repository}
    union all select t.authorize from ${await tables.ref("team")} t
    join ${await tables.ref("team_user")} m on m.team_id = t.id and m.uid = ${user}
    join ${await tables.ref("team_repo")} r on r.team_id = t.id and r.repo_id = ${repository}`);
  const mode = Math.min(Number(access.mode), Math.max(0, ...due.map((row) => Number(row.mode))));
  return mode > 0 ? { ...access, mode } : undefined;
}
