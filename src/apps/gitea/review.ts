// What Gitea's tables say about an account besides its holdings: where it signs in, and what it still owns.
import { sql } from "kysely";
import { askOnce, groupBy, type Remark, type Reviewer, rowsOf, type Subject, ssoExposure } from "../../kit/index.ts";
import { idOf, listed, type Tables } from "./tables.ts";

/** `login_type` beyond 0 and 1, which are local. */
const LOGIN_TYPES: Readonly<Record<string, string>> = {
  2: "LDAP",
  3: "SMTP",
  4: "PAM",
  5: "LDAP",
  6: "OAuth2",
  7: "SSPI",
};

export function giteaReviewers(tables: Tables): Reviewer[] {
  return [(who) => loginSource(tables, who), (who) => repositories(tables, who)];
}

async function loginSource(tables: Tables, who: Subject): Promise<Remark[]> {
  const byId = await askOnce(who, "login source", async (all) => {
    const found = await tables.query<"id" | "login_source" | "login_type" | "name">(sql`
      select u.id, u.login_source, u.login_type, s.name from ${await tables.ref("user")} u
      left join ${await tables.ref("login_source")} s on s.id = u.login_source
      where u.id in (${sql.join(all.map(({ id }) => idOf(id)))}) and u.login_type > 1`);
    return groupBy(found, ({ id }) => id);
  });
  const rows = byId.get(who.id) ?? [];
  return rows.map(({ login_source, login_type, name }) =>
    ssoExposure(
      name ? `${name} (${LOGIN_TYPES[login_type] ?? "external"})` : `authentication source ${login_source}`,
      "which keeps its own password and sessions.",
      login_source,
    ),
  );
}

async function repositories({ site }: Tables, who: Subject): Promise<Remark[]> {
  const names = await rowsOf(site, { table: "repository", owner: "owner_id", label: "name" }, who);
  const note = `The account still owns these repositories: ${listed(names)}.`;
  return names.length > 0 ? [{ note }] : [];
}
