// A Proxmox cluster's users, as accounts.
import { type Account, type Accounts, answersTo } from "../../kit/index.ts";
import { type Acl, type Cluster, expiryOf, splitUserId, type User } from "./cluster.ts";

export const ROOT = "root@pam";

export function proxmoxAccounts(cluster: Cluster, now: () => number): Accounts {
  async function list(): Promise<Account[]> {
    const [users, acls] = await Promise.all([cluster.users(), cluster.acls()]);
    const administrators = acls.filter(({ path, roleid }) => path === "/" && roleid === "Administrator");
    return users.map((user) => ({
      id: user.userid,
      // Without its realm too, so that one name finds a person in every app.
      names: [user.userid, splitUserId(user.userid).name],
      emails: user.email ? [user.email] : [],
      enabled: user.enable === 1 && (expiryOf(user) ?? Infinity) >= now(),
      admin: user.userid === ROOT || administrators.some((acl) => appliesTo(acl, user)),
    }));
  }

  return {
    find: async (names) => (await list()).filter((account) => names.some((name) => answersTo(account, name))),
    withIds: async (ids) => (await list()).filter(({ id }) => ids.includes(id)),
    admins: async () => (await list()).filter(({ admin, enabled }) => admin && enabled),
    async *all() {
      yield* await list();
    },
  };
}

function appliesTo({ type, ugid }: Acl, user: User): boolean {
  return type === "group" ? user.groups.includes(ugid) : ugid === user.userid;
}
