import { sql } from "kysely";
import type { Subject } from "../../model/account.ts";
import type { Exposure, Remark } from "../../model/holding.ts";
import { groupBy } from "../../model/lists.ts";
import type { Sql } from "../../stores/sql/database.ts";
import { ADMIN_MODE, idOf, listed, type Tables } from "./tables.ts";

/** A deploy key works whatever becomes of the person who added it, and Gitea does not record who did. */
export async function reviewDeployKeys(tables: Tables, who: Subject): Promise<Remark[]> {
  const [user, admin] = [idOf(who.id), sql.lit(ADMIN_MODE)];
  const teams = sql`select team_id from ${await tables.ref("team_user")} where uid = ${user}`;
  const managed = sql`(r.owner_id = ${user} or ${await managedBy(tables, teams)} or r.id in (
    select repo_id from ${await tables.ref("access")} where user_id = ${user} and mode >= ${admin}))`;
  const others = (await keysOn(tables, sql`not ${managed}`)).map(({ repository }) => repository);
  const note = `Review the deploy keys of any of these repositories that this person once managed: ${listed(others)}.`;
  return [...(await deployKeysOn(tables, managed)), ...(others.length > 0 ? [{ note }] : [])];
}

/** Whether one of the teams manages the repository `r`. A team's members do not always get a row in `access`. */
export async function managedBy(tables: Tables, teams: Sql): Promise<Sql> {
  return sql`r.id in (
    select x.repo_id from ${await tables.ref("team_repo")} x join ${await tables.ref("team")} t on t.id = x.team_id
    where t.authorize >= ${sql.lit(ADMIN_MODE)} and t.id in (${teams}))`;
}

/** One exposure for each repository `r` that meets the condition and has deploy keys. */
export async function deployKeysOn(tables: Tables, condition: Sql): Promise<Exposure[]> {
  return (await keysOn(tables, condition)).map(({ id, repository, keys }) => ({
    code: `deploy-keys-${id}`,
    summary: `This person could add deploy keys to ${repository}, and such a key keeps working. It has: ${listed(keys)}.`,
    remedy: `Delete any that they hold under ${repository}/settings/keys, and accept this for the rest.`,
  }));
}

async function keysOn(tables: Tables, condition: Sql): Promise<{ id: string; repository: string; keys: string[] }[]> {
  const rows = await tables.query<"id" | "owner_name" | "name" | "title" | "fingerprint" | "mode">(sql`
    select r.id, r.owner_name, r.name, k.name as title, k.fingerprint, k.mode from ${await tables.ref("deploy_key")} k
    join ${await tables.ref("repository")} r on r.id = k.repo_id where ${condition} order by k.id`);
  return [...groupBy(rows, ({ id }) => id)].map(([id, keys]) => ({
    id,
    repository: `${keys[0]?.owner_name}/${keys[0]?.name}`,
    keys: keys.map(
      ({ title, fingerprint, mode }) => `${title} (${Number(mode) > 1 ? "write" : "read"}, ${fingerprint})`,
    ),
  }));
}
