// OpenLDAP: its people, the lock of the ppolicy overlay, and the order of its edits.
import * as z from "zod";
import {
  type LdapEntry,
  type LdapServer,
  listSource,
  matchingAny,
  type Parts,
  type Remark,
  type Source,
  StoreError,
  type Subject,
} from "../../../kit/index.ts";
import { credentialSource, holdersOf, tryWriting } from "../attributes.ts";
import { moveSource } from "../move.ts";
import type { Options } from "../options.ts";
import { type Branches, People, type Person, required } from "../people.ts";
import { dnKey, timeOf } from "../values.ts";
import { connections } from "./connections.ts";
import { Groups } from "./groups.ts";
import { uniqueRdn } from "./owners.ts";

/** A new password lifts the first, and a policy without pwdLockout ignores it. The second came with OpenLDAP 2.5. */
const LOCKS = ["pwdAccountLockedTime", "pwdEndTime"];
const FOR_EVER = "000001010000Z";
const PASSWORDS = ["userPassword", "sambaNTPassword", "sambaLMPassword"];
const FIRST_HUMAN_UID = 1000;

const lockUndo = z.record(z.string(), z.array(z.string()));

export async function openOpenLdap(
  server: LdapServer,
  rootEntry: LdapEntry,
  branches: Branches,
  { bindDn, adminGroups }: Options,
  now: () => number,
): Promise<Parts> {
  const known = await attributeNames(server, rootEntry);
  const ofSchema = (names: readonly string[]): string[] => names.filter((name) => known.has(name.toLowerCase()));
  const locks = ofSchema(LOCKS);
  const groups = new Groups(server, branches.root, known);

  function isEnabled(person: Person): boolean {
    const hasEnded = (timeOf(person.values("pwdEndTime")[0]) ?? Number.POSITIVE_INFINITY) <= now();
    // A move by itself stops no bind.
    const isShelved = people.isMoved(person) && person.values("userPassword").length === 0;
    return !(hasEnded || isLocked(person, locks) || isShelved);
  }
  const people: People = new People(server, branches, {
    isPerson: { or: [{ has: "uid" }, matchingAny(["objectClass"], ["person"])] },
    idAttribute: "entryUUID",
    namedBy: ["uid", "cn", "mail"],
    attributes: ["objectClass", "createTimestamp", "uidNumber", "userPassword", "krbPrincipalName", ...locks],
    idOf: (entry) => required(server, entry, "entryUUID"),
    isOwn: ({ dn }) => dnKey(dn) === dnKey(bindDn),
    admins: () => groups.membersOf(adminGroups),
    accountOf: (person) => ({
      names: person.values(person.values("uid").length > 0 ? "uid" : "cn"),
      emails: person.values("mail"),
      createdAt: timeOf(person.values("createTimestamp")[0]),
      enabled: isEnabled(person),
      protectedAs: protectionOf(person),
    }),
  });

  const mayWrite = ({ dn }: Person, attribute: string): Promise<void> => tryWriting(server, dn, attribute, "absent");
  const keys = ofSchema(["sshPublicKey"]);
  const watched = connections(people, groups, rootEntry.values("monitorContext")[0], bindDn);
  return {
    accounts: people.accounts,
    // The move comes first, so that a bound connection cannot undo the other edits.
    sources: [
      ...moveSource(people, {
        uniqueRdn,
        follow: (from, to) => groups.follow(from, to),
        mayMove: ({ dn }, to) => server.move(dn, to, { onlyTry: true }),
      }),
      ...(locks.length > 0 ? [lock(people, locks)] : []),
      groups.source(people),
      credentialSource(people, {
        name: "password",
        kind: "password",
        attributes: ofSchema(PASSWORDS),
        leaves: watched.leaves,
        mayWrite,
      }),
      ...(keys.length > 0
        ? [credentialSource(people, { name: "keys", kind: "token", attributes: keys, mayWrite })]
        : []),
      ...watched.sources,
    ],
    exposures: [...watched.exposures, (who) => elsewhere(people, who)],
    newPassword: "From an administrator, with ldappasswd.",
  };
}

/** In lower case. An edit that names an attribute which the schema lacks fails as a whole. */
async function attributeNames(server: LdapServer, rootEntry: LdapEntry): Promise<Set<string>> {
  const schema = await server.read(required(server, rootEntry, "subschemaSubentry"), ["attributeTypes"]);
  const types = schema?.values("attributeTypes") ?? [];
  if (types.length === 0) throw new StoreError(`${server.name}: no right to read the schema`);
  return new Set(types.flatMap((type) => /NAME (?:\( )?'([^']+)'/.exec(type)?.[1]?.toLowerCase() ?? []));
}

function protectionOf({ values }: Person): string | undefined {
  if (Number(values("uidNumber")[0]) < FIRST_HUMAN_UID) return "a system account";
  const isSomebody = values("objectClass").some((name) => /person|posixAccount/i.test(name));
  return isSomebody ? undefined : "a service account, with which an app may sign in";
}

function isLocked(person: Person, locks: readonly string[]): boolean {
  return locks.length > 0 && locks.every((attribute) => person.values(attribute).includes(FOR_EVER));
}

function lock(people: People, locks: readonly string[]): Source {
  const { server } = people;
  const set = (dn: string, valuesOf: (attribute: string) => readonly string[]): Promise<number> =>
    server.modify(
      dn,
      locks.map((attribute) => ({ operation: "replace", attribute, values: valuesOf(attribute) })),
    );
  return listSource({
    name: "enabled",
    kind: "grant",
    enables: true,
    store: server,
    async list(query) {
      for (const attribute of locks) await holdersOf(people, query, attribute);
      const unlocked = (await people.of(query)).filter((person) => !isLocked(person, locks));
      return unlocked.map(({ id, values }) => ({
        owner: id,
        key: "enabled",
        undo: Object.fromEntries(locks.map((attribute) => [attribute, values(attribute)])),
      }));
    },
    remove: (entries) => people.edit(entries, ({ dn }) => set(dn, () => [FOR_EVER])),
    async putBack({ id }, undo) {
      await set((await people.one(id)).dn, (attribute) => lockUndo.parse(undo)[attribute] ?? []);
    },
    async rehearse() {
      for (const { dn } of await people.samples()) {
        for (const attribute of locks) await tryWriting(server, dn, attribute, "197001020304Z");
      }
    },
  });
}

/** What the entry points to, and the directory does not decide. */
async function elsewhere(people: People, { id }: Subject): Promise<Remark[]> {
  const [person] = await people.withIds([id]);
  const remarks: Remark[] = (person?.values("krbPrincipalName") ?? []).slice(0, 1).map((principal) => ({
    code: "kerberos-principal",
    summary: `The entry is also the Kerberos principal ${principal}, which has a password and tickets of its own.`,
    remedy: "Disable it with kadmin, wait until its tickets have ended, then accept this.",
  }));
  if (person?.values("uidNumber").length) {
    remarks.push({
      note: "Hosts still know this Unix account. Key files, jobs and shells there are the linux profile's.",
    });
  }
  return remarks;
}
