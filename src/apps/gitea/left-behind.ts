// What people make in Gitea that works without their account. Gitea seldom records who did, so their rights decide.
import type { LeftBehindMapping, Route } from "../../kit/index.ts";

type Through = NonNullable<Route["through"]>;

/** The values of `access.mode`, `collaboration.mode` and `team.authorize` for an administrator and for an owner. */
const ADMIN = 3;
const OWNER = 4;

const members = { table: "team_user", key: "team_id", owner: "uid" };
const toOwners: Through = [{ table: "team", key: "org_id", owner: "id", where: { authorize: OWNER } }, members];
const toManagers: Through[] = [
  [{ table: "repository", key: "id", owner: "owner_id" }],
  [{ table: "access", key: "repo_id", owner: "user_id", where: { mode: [ADMIN, OWNER] } }],
  // A team's members do not always get a row in `access`.
  [
    { table: "team_repo", key: "repo_id", owner: "team_id" },
    { table: "team", key: "id", owner: "id", where: { authorize: [ADMIN, OWNER] } },
    members,
  ],
];

const seconds = (field: string) => ({ field, as: "seconds" }) as const;
const created = seconds("created_unix");
const changed = seconds("updated_unix");
const onAccount = (field: string) => ({ field, table: "user", key: "id", names: ["name"] });

const ofRepository = {
  admins: true,
  managers: toManagers.map((through) => ({ field: "repo_id", through })),
  on: [{ field: "repo_id", table: "repository", key: "id", names: ["owner_name", "name"] }],
};

/** It belongs to a repository, a person, an organisation, or the whole site. */
const ofAnyOwner = {
  admins: true,
  managers: [...ofRepository.managers, { field: "owner_id" }, { field: "owner_id", through: toOwners }],
  on: [...ofRepository.on, onAccount("owner_id")],
};

const notDeleted = { deleted: [null, 0] };

const application = {
  table: "oauth2_application",
  what: "OAuth2 application",
  label: "name",
  created,
  changed,
  risk: "Whoever runs it can act as the users who authorise it.",
  remedy:
    "Delete it under its owner's Settings, Applications. If a colleague runs it, renew its secret and accept this.",
};

/** Gitea adds these itself, for git-credential-oauth, Git Credential Manager and tea. */
const BUILT_IN_CLIENTS = [
  "a4792ccc-144e-407e-86c9-5e7d8d9c3269",
  "e90ee53c-94e2-48ac-9358-a874fb9e0662",
  "d57cb8c4-630c-4168-8324-ec79935e18d4",
];

export const LEFT_BEHIND: Readonly<Record<string, LeftBehindMapping>> = {
  "deploy-key": {
    ...ofRepository,
    table: "deploy_key",
    what: "deploy key",
    label: "name",
    created,
    // A key cannot be edited, and `updated_unix` is its last use.
    changed: created,
    remedy: "Delete it under the repository's Settings, Deploy Keys. If they do not hold it, accept this.",
  },
  runner: {
    ...ofAnyOwner,
    table: "action_runner",
    optional: true,
    where: notDeleted,
    what: "Actions runner",
    label: "name",
    created: seconds("created"),
    changed: seconds("created"),
    madeWith: { table: "action_runner_token", same: ["repo_id", "owner_id"], created: seconds("created") },
    risk: "It is handed jobs, with their secrets and code.",
    remedy: "Delete it under Settings, Actions, Runners. If the machine is not theirs, accept this.",
  },
  // An older token counts too, since the runners' page shows it to every manager.
  "runner-token": {
    ...ofAnyOwner,
    table: "action_runner_token",
    optional: true,
    where: { ...notDeleted, is_active: true },
    what: "runner registration token",
    created: seconds("created"),
    risk: "A copy of it registers new runners.",
    remedy: "Reset it under Settings, Actions, Runners.",
  },
  webhook: {
    ...ofAnyOwner,
    table: "webhook",
    optional: true,
    where: { is_active: true },
    what: "webhook",
    label: "url",
    created,
    changed,
    risk: "It goes on sending commits, issues and comments.",
    remedy: "Delete it under Settings, Webhooks. If the address is not theirs, accept this.",
  },
  "push-mirror": {
    ...ofRepository,
    table: "push_mirror",
    optional: true,
    what: "push mirror",
    label: "remote_address",
    created,
    changed: created,
    risk: "It goes on copying the repository.",
    remedy: "Remove it under the repository's Settings. If the address is not theirs, accept this.",
  },
  "oauth-application": {
    ...application,
    maker: "uid",
    managers: [{ field: "uid", through: toOwners }],
    on: [onAccount("uid")],
  },
  "site-oauth-application": {
    ...application,
    where: { uid: 0 },
    except: { client_id: BUILT_IN_CLIENTS },
    admins: true,
  },
  "authentication-source": {
    table: "login_source",
    where: { is_active: true },
    what: "authentication source",
    label: "name",
    created,
    changed,
    admins: true,
    risk: "Whoever controls its server can sign in.",
    remedy: "Check its address under Site Administration, Authentication Sources, then accept this.",
  },
  invitation: {
    table: "team_invite",
    optional: true,
    what: "team invitation for",
    label: "email",
    on: [onAccount("org_id")],
    created,
    maker: "inviter_id",
    risk: "Whoever has its link can join the team.",
    remedy: "Withdraw it on the team's page. If the address is not theirs, accept this.",
  },
  // Gitea refuses to remove a last owner. sessctl removes the right all the same: site administrators keep control.
  "only-owner": {
    table: "user",
    what: "organisation",
    label: "name",
    onlyOwner: { field: "id", through: toOwners },
    risk: "Only site administrators can manage it.",
    remedy: "Add somebody to its Owners team.",
  },
};
