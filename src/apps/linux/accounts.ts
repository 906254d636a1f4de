// The accounts of a host. Somebody who has a key in a shared account's file, and no account here, counts as one.
import { type Account, type Accounts, answersTo, uniqueBy } from "../../kit/index.ts";
import type { Fleet, Survey } from "./fleet.ts";
import type { Host } from "./host.ts";
import { ROOT_GROUPS } from "./rights.ts";
import type { User } from "./snapshot.ts";
import { EXPIRED, hasShell, type View } from "./view.ts";

export function linuxAccounts(fleet: Fleet, host: Host): Accounts {
  const list = async (): Promise<Account[]> => {
    const survey = await fleet.survey(host);
    return [...survey.view.snapshot.users.map((user) => accountOf(survey.view, user)), ...withKeysOnly(survey)];
  };
  return {
    searchesBy: "name",
    async find(names) {
      const isMissing = (name: string): boolean => !host.latest?.users.some((user) => user.name === name);
      if (names.some(isMissing)) await fleet.allAnswered();
      return (await list()).filter((account) => names.some((name) => answersTo(account, name)));
    },
    withIds: async (ids) => (await list()).filter(({ id }) => ids.includes(id)),
    admins: async () => (await list()).filter(({ admin, enabled }) => admin && enabled),
    async *all() {
      await fleet.allAnswered();
      const { view } = await fleet.survey(host);
      const isIdle = (user: User | undefined): boolean =>
        user !== undefined && view.isSystem(user) && !hasWayIn(view, user);
      yield* (await list()).filter(({ names }) => !isIdle(view.users.get(names[0] ?? "")));
    },
  };
}

function accountOf(view: View, user: User): Account {
  const { groups, maySudo } = view.snapshot;
  const isInRootGroup = groups.some(
    ({ name, gid, members }) => ROOT_GROUPS.includes(name) && (gid === user.gid || members.includes(user.name)),
  );
  return {
    id: user.id,
    names: [user.name],
    emails: [],
    enabled: !view.isExpired(user) && (!view.isSystem(user) || hasWayIn(view, user)),
    admin: user.uid === "0" || maySudo.includes(user.name) || (isInRootGroup && !view.isSystem(user)),
    protectedAs: protectionOf(view, user),
    doubt: view.isInUse(user) ? "sessctl itself is using this account. Run it through another one" : undefined,
    unmarked: user.isLocal && !bearsTraceOfClosure(view, user),
    hasNoFlag: !user.isLocal,
  };
}

function protectionOf(view: View, user: User): string | undefined {
  if (view.isSystem(user)) return "a system account";
  return view.isPerson(user) ? undefined : "a shared account (see the option sharedAccounts)";
}

function hasWayIn(view: View, user: User): boolean {
  return user.uid === "0" || view.keysOf(user).length > 0 || (user.hasPassword && hasShell(user));
}

/** A deleted account's name and uid are handed out again, so neither shows that this is the one that was closed. */
function bearsTraceOfClosure(view: View, user: User): boolean {
  const taken = view.recorded(user, "key");
  const hasOldKey = view.keysOf(user).some(({ type, base64 }) => taken.includes(`${type} ${base64}`));
  const hasOldStamp = user.stamp !== undefined && view.recorded(user, "stamp").includes(user.stamp);
  return user.expiry === EXPIRED || hasOldKey || hasOldStamp;
}

function withKeysOnly({ view, claims }: Survey): Account[] {
  const keys = view.ownFiles.flatMap((file) => file.keys);
  const present = keys.flatMap(({ fingerprint }) => claims.holderOf(view, fingerprint) ?? []);
  return uniqueBy([...view.holders, ...present], ({ id }) => id)
    .filter(({ uid }) => uid === undefined)
    .filter(({ name }) => !view.users.has(name))
    .map(({ id, name }) => ({
      id,
      names: [name],
      emails: [],
      enabled: present.some((holder) => holder.id === id),
      admin: false,
      hasNoFlag: true,
    }));
}
