// What a Proxmox user holds: the enabled flag, groups, ACLs, a password and API tokens.
import { groupBy, type Listed, listSource, type Source, StoreError } from "../../kit/index.ts";
import { type Acl, aclSchema, type Cluster, expiryOf, type User } from "./cluster.ts";
import { destroyPassword, hasLivePassword, keepsPassword, scramblePassword, withoutMark } from "./password.ts";

interface Held extends Listed {
  readonly owner: string;
  /** The name of the group or token. */
  readonly label: string;
}

/** In this order: a user's own ACL can be what narrows a group's rights, so the groups go first. */
export function proxmoxSources(cluster: Cluster): Source[] {
  const missingAcls = new Set<string>();
  return [
    enabled(cluster, missingAcls),
    groups(cluster),
    acls(cluster, missingAcls),
    password(cluster),
    tokens(cluster),
  ];
}

/** `missingAcls` names the users for whom this run could not restore an ACL. */
function enabled(cluster: Cluster, missingAcls: ReadonlySet<string>): Source {
  return listSource({
    name: "enabled",
    kind: "grant",
    enables: true,
    ...ofUsers(cluster, (user) => (user.enable === 1 ? [{ ...held(user.userid, "enabled"), undo: true }] : [])),
    remove: (batch) =>
      eachUser(cluster, batch, (user) => cluster.modifyUser(user.userid, { enable: "0", ...withoutMark(user) })),
    async putBack({ id }) {
      const user = await cluster.user(id);
      if (!user) throw new StoreError(`${cluster.store.name}: ${id} no longer exists`);
      if (user.enable === 1) return;
      if (missingAcls.has(id)) {
        throw new StoreError(
          "left disabled, since a missing ACL may be what narrows its other rights. Run restore again, with --no-rights to do without it",
        );
      }
      // A password set since the offboarding cannot be seen, and must not come back with the account.
      if (keepsPassword(id)) await scramblePassword(cluster, id);
      await cluster.modifyUser(id, { enable: "1", ...withoutMark(user) });
    },
  });
}

function groups(cluster: Cluster): Source {
  return listSource({
    name: "groups",
    kind: "grant",
    ...ofUsers(cluster, (user) => user.groups.map((group) => ({ ...held(user.userid, group), undo: group }))),
    remove: (batch) =>
      eachUser(cluster, batch, (user, left) => {
        const kept = user.groups.filter((group) => !left.includes(group));
        return cluster.modifyUser(user.userid, { groups: kept.join(",") });
      }),
    putBack: ({ id }, group) => cluster.modifyUser(id, { groups: String(group), append: "1" }),
  });
}

function acls(cluster: Cluster, missingAcls: Set<string>): Source {
  return listSource({
    name: "acls",
    kind: "grant",
    store: cluster.store,
    list: async () =>
      (await cluster.acls())
        .filter(({ type }) => type === "user")
        .map((acl) => ({ ...held(acl.ugid, `${acl.roleid} on ${acl.path}`), acl, undo: acl })),
    remove: (batch) =>
      eachUser(cluster, batch, async ({ userid, groups }) => {
        if (groups.length > 0) throw new StoreError(`${userid} keeps its ACLs until it has left its groups`);
        await deleteAcls(
          cluster,
          batch.flatMap(({ acl }) => (acl.ugid === userid ? acl : [])),
        );
      }),
    async putBack({ id }, undo) {
      const { path, roleid, propagate } = aclSchema.parse(undo);
      const options = { users: id, roles: roleid, propagate: String(propagate) };
      await cluster.edit({ command: "acl modify", args: [path], options }).catch((error: unknown) => {
        missingAcls.add(id);
        throw error;
      });
    },
  });
}

function password(cluster: Cluster): Source {
  return listSource({
    name: "password",
    kind: "password",
    ...ofUsers(cluster, (user) => (hasLivePassword(user) ? [{ ...held(user.userid, "password"), keys: "fixed" }] : [])),
    remove: (batch) => eachUser(cluster, batch, (user) => destroyPassword(cluster, user)),
  });
}

function tokens(cluster: Cluster): Source {
  return listSource({
    name: "api-tokens",
    kind: "token",
    ...ofUsers(cluster, (user) =>
      user.tokens.map((token) => ({
        ...held(user.userid, token.tokenid),
        keys: "reusable",
        expiresAt: expiryOf(token),
      })),
    ),
    remove: (batch) =>
      eachUser(cluster, batch, async ({ userid, tokens }, names) => {
        // Removing a missing token is an error, and its ACLs can be named only while it exists.
        for (const { tokenid } of tokens.filter((token) => names.includes(token.tokenid))) {
          const own = (await cluster.acls()).filter(
            (acl) => acl.type === "token" && acl.ugid === `${userid}!${tokenid}`,
          );
          await deleteAcls(cluster, own);
          await cluster.edit({ command: "user token remove", args: [userid, tokenid] });
        }
      }),
  });
}

/** A deeper ACL overrides what is inherited and NoAccess overrides all, so in this order no step widens access. */
async function deleteAcls(cluster: Cluster, list: readonly Acl[]): Promise<void> {
  const denies = (acl: Acl): number => Number(acl.roleid === "NoAccess");
  const inOrder = [...list].sort((a, b) => a.path.length - b.path.length || denies(a) - denies(b));
  for (const { path, type, ugid, roleid } of inOrder) {
    await cluster.edit({ command: "acl delete", args: [path], options: { [`${type}s`]: ugid, roles: roleid } });
  }
}

function held(owner: string, label: string): Held {
  return { owner, label, key: label };
}

/** What the sources that live in the user listing have in common. */
function ofUsers(cluster: Cluster, holdingsOf: (user: User) => Held[]) {
  return { store: cluster.store, list: async () => (await cluster.users()).flatMap(holdingsOf) };
}

/** Edits each owner that still exists, given the labels of its holdings in the batch. */
async function eachUser(
  cluster: Cluster,
  batch: readonly Held[],
  edit: (user: User, labels: string[]) => Promise<void>,
): Promise<void> {
  const byUser = groupBy(batch, ({ owner }) => owner);
  for (const user of await cluster.users()) {
    const labels = byUser.get(user.userid)?.map(({ label }) => label);
    if (labels) await edit(user, labels);
  }
}
