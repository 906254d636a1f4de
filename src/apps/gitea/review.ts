import { sql } from "kysely";
import type { Subject } from "../../model/account.ts";
import type { Reviewer } from "../../model/app.ts";
import type { Remark } from "../../model/holding.ts";
import { rowsOf } from "../../sources/accounts/evidence.ts";
import { externalLogin } from "./credentials.ts";
import { reviewDeployKeys } from "./deploy-keys.ts";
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

/** What a person leaves behind that others may depend on, so that it is not sessctl's to delete. */
export function giteaReviewers(tables: Tables): Reviewer[] {
  return [loginSource, reviewDeployKeys, applications, invitations, repositories, ownerless].map(
    (review) => (who) => review(tables, who),
  );
}

async function loginSource(tables: Tables, who: Subject): Promise<Remark[]> {
  const rows = await tables.query<"login_source" | "login_type" | "name">(sql`
    select u.login_source, u.login_type, s.name from ${await tables.ref("user")} u
    left join ${await tables.ref("login_source")} s on s.id = u.login_source
    where u.id = ${idOf(who.id)} and u.login_type > 1`);
  return rows.map(({ login_source, login_type, name }) =>
    externalLogin(login_source, name && `${name} (${LOGIN_TYPES[login_type] ?? "external"})`),
  );
}

/** Whoever runs an application holds tokens of everybody who has authorised it. */
async function applications(tables: Tables, who: Subject): Promise<Remark[]> {
  const rows = await tables.query<"id" | "name">(sql`
    select a.id, a.name from ${await tables.ref("oauth2_application")} a where a.uid = ${idOf(who.id)} and exists (
      select 1 from ${await tables.ref("oauth2_grant")} g where g.application_id = a.id and g.user_id <> a.uid)`);
  return rows.map(({ id, name }) => ({
    code: `oauth-application-${id}`,
    summary: `This person owns the OAuth2 application ${name}, which can act as the other users who have authorised it.`,
    remedy: "Have those users revoke it under Settings, Applications. If somebody else runs it, accept this.",
  }));
}

async function invitations({ site }: Tables, who: Subject): Promise<Remark[]> {
  if (!(await site.has("team_invite"))) return [];
  const addresses = await rowsOf(site, { table: "team_invite", owner: "inviter_id", label: "email" }, who);
  const exposure = {
    code: "sent-invitations",
    summary: `This person's invitations to join a team are still open: ${listed(addresses)}.`,
    remedy: "Withdraw them on the team's page, or accept this if none of the addresses is theirs.",
  };
  return addresses.length > 0 ? [exposure] : [];
}

async function repositories({ site }: Tables, who: Subject): Promise<Remark[]> {
  const names = await rowsOf(site, { table: "repository", owner: "owner_id", label: "name" }, who);
  const note = `The account still owns these repositories, with their webhooks, mirrors and runners: ${listed(names)}.`;
  return names.length > 0 ? [{ note }] : [];
}

/** Gitea refuses to remove a last owner. sessctl removes the right all the same: site administrators keep control. */
async function ownerless(tables: Tables, who: Subject): Promise<Remark[]> {
  const rows = await tables.query<"name">(sql`
    select o.name from ${await tables.ref("team")} t join ${await tables.ref("user")} o on o.id = t.org_id
    where t.lower_name = 'owners' and not exists (
      select 1 from ${await tables.ref("team_user")} m where m.team_id = t.id and m.uid <> ${idOf(who.id)})`);
  const names = listed(rows.map(({ name }) => name));
  const note = `Without this account, these organisations have no owner: ${names}. A site administrator can appoint one.`;
  return rows.length > 0 ? [{ note }] : [];
}
