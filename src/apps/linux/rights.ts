// The sources that live in /etc: the expiry and shell, groups, sudo rules and the password.
import * as z from "zod";
import { type Exposure, nameOf, type Subject } from "../../kit/index.ts";
import type { Host, Step } from "./host.ts";
import { planEndOfAll } from "./sessions.ts";
import type { User } from "./snapshot.ts";
import type { HostMapping, Planned } from "./source.ts";
import { EXPIRED, hasShell, recordOf, remember, type View } from "./view.ts";

/** Their members can become root without sudo. */
export const ROOT_GROUPS = ["root", "docker", "lxd", "disk"];
const PRIVILEGED_GROUPS = [...ROOT_GROUPS, "sudo", "wheel", "admin", "adm", "shadow"];
const NO_GROUP = "65534";

type OwnRight = Omit<Planned, "owner">;

const accessUndo = z.union([z.object({ expiry: z.string() }), z.object({ shell: z.string() })]);
const groupUndo = z.object({ group: z.string(), isPrimary: z.boolean() });
const ruleUndo = z.object({ file: z.string(), rule: z.string() });

export function rightsOn(host: Host): HostMapping[] {
  const holderOf = (who: Subject) => ({ id: who.id, name: nameOf(who), uid: String(Number.parseInt(who.id, 10)) });
  const modify = (who: Subject, ...flags: string[]): Step => ["modify", nameOf(who), holderOf(who).uid, ...flags];
  return [
    {
      name: "enabled",
      kind: "grant",
      enables: true,
      entriesOf: ofUsers(access),
      async putBack(who, undo) {
        const was = accessUndo.parse(undo);
        const holder = holderOf(who);
        if ("shell" in was) return host.plan("edit", modify(who, "-s", was.shell));
        host.plan(
          "edit",
          ["allow_keys", holder.name, holder.uid],
          ["forget", recordOf(holder), "changed|in|login|shared"],
          modify(who, "-e", was.expiry),
        );
      },
    },
    {
      name: "groups",
      kind: "grant",
      entriesOf: ofUsers(groups),
      async putBack(who, undo) {
        const { group, isPrimary } = groupUndo.parse(undo);
        host.plan("edit", modify(who, ...(isPrimary ? ["-g"] : ["-a", "-G"]), group));
      },
    },
    {
      name: "sudo",
      kind: "grant",
      entriesOf: ofUsers(sudoRules),
      async putBack(_who, undo) {
        const { file, rule } = ruleUndo.parse(undo);
        host.plan("edit", ["restore_rule", file, rule]);
      },
    },
    { name: "password", kind: "password", entriesOf: ofUsers(password) },
  ];
}

function ofUsers(rightsOf: (view: View, user: User) => OwnRight[]): HostMapping["entriesOf"] {
  return ({ view }) =>
    view.snapshot.users.flatMap((user) =>
      rightsOf(view, user).map((right) => ({ kept: view.keptIfInUse(user), ...right, owner: user.id })),
    );
}

/** Only the expiry stops keys, certificates and port forwards. One that has passed is moved too, as a mark. */
function access(view: View, user: User): OwnRight[] {
  const { host } = view;
  const { name, uid, expiry, shell, stamp } = user;
  const lock = (): void => {
    const expire = ["modify", name, uid, "-e", EXPIRED];
    host.plan("remember", remember(user, `stamp ${stamp ?? "none"}`));
    host.plan("lock", expire);
    planEndOfAll(view, user);
    host.plan("edit", expire, ["forget_sudo", name, uid]);
  };
  const dropShell = (): void => host.plan("edit", ["no_shell", name, uid]);
  if (!user.isLocal) return [];
  return [
    ...(expiry === EXPIRED ? [] : [{ key: "expiry", label: "login", undo: { expiry }, plan: lock }]),
    ...(hasShell(user) ? [{ key: "shell", label: `shell ${shell}`, undo: { shell }, plan: dropShell }] : []),
  ];
}

/** A primary group is not listed in /etc/group, and goes only if it gives rights. */
function groups(view: View, user: User): OwnRight[] {
  const { name, uid } = user;
  const all = view.snapshot.groups;
  const rights = all
    .filter(({ members }) => members.includes(name))
    .map(({ name: group }) => ({ group, isPrimary: false, step: ["leave_group", name, uid, group] }));
  const primary = all.find(({ gid }) => gid === user.gid)?.name;
  const givesRights =
    primary !== undefined && (PRIVILEGED_GROUPS.includes(primary) || isInSudoers(view, `%${primary}`));
  if (givesRights && primary !== name && user.isLocal && !view.isSystem(user)) {
    const harmless = all.find((group) => group.name === name)?.gid ?? NO_GROUP;
    rights.push({ group: primary, isPrimary: true, step: ["modify", name, uid, "-g", harmless] });
  }
  return rights.map(({ group, isPrimary, step }) => ({
    key: `${isPrimary ? "primary" : "member"} ${group}`,
    label: isPrimary ? `${group} (primary)` : group,
    undo: { group, isPrimary },
    plan: () => view.host.plan("edit", step),
  }));
}

/** A rule for this account alone is commented out, in whichever file. One that others share is reported. */
function sudoRules(view: View, user: User): OwnRight[] {
  const { sudoers, maySudo } = view.snapshot;
  if (user.uid === "0") return [];
  const own = sudoers.filter(([, rule], index) => {
    const isWholeLine = !rule.endsWith("\\") && !sudoers[index - 1]?.[1].endsWith("\\");
    const [, who] = /^\s*([^\s,]+)\s+[^\s,]/.exec(rule) ?? [];
    return isWholeLine && (who === user.name || who === `#${user.uid}`);
  });
  const rights = own.map(([file, rule]) => ({
    key: `${file} ${rule}`,
    label: `${rule.trim()} (${file})`,
    undo: { file, rule },
    plan: () => view.host.plan("edit", ["drop_rule", file, rule]),
  }));
  const hasSudoGroup = groups(view, user).some(({ undo }) => isInSudoers(view, `%${groupUndo.parse(undo).group}`));
  const isUnexplained = maySudo.includes(user.name) && own.length === 0 && !hasSudoGroup;
  return isUnexplained ? [{ key: "shared", label: "a shared rule", kept: sharedRule(user), plan() {} }] : rights;
}

function isInSudoers({ snapshot }: View, word: string): boolean {
  return snapshot.sudoers.some(([, rule]) => rule.split(/[\s,=!"]+/).includes(word));
}

function sharedRule({ name }: User): Exposure {
  return {
    code: "shared-sudo-rule",
    summary: `A sudo rule that ${name} shares with others still gives them rights, which work once the account is enabled.`,
    remedy: `Take the name out with visudo. To see the rule, run: sudo -ll -U ${name}`,
  };
}

/** Locking only prefixes the hash, and deleting it lets anybody in, so it is replaced. */
function password({ host }: View, { name, uid, isLocal, hasPassword }: User): OwnRight[] {
  const plan = (): void => host.plan("edit", ["modify", name, uid, "-p", "!"]);
  return isLocal && hasPassword ? [{ key: "password", keys: "fixed", plan }] : [];
}
