// Active Directory: its people, the disabled bit, and the tickets and connections that outlive both.
import {
  type Exposures,
  fold,
  type LdapFilter,
  type LdapServer,
  listSource,
  MINUTE,
  matchingAny,
  type Parts,
  parseDuration,
  type Source,
} from "../../../kit/index.ts";
import { credentialSource } from "../attributes.ts";
import { moveSource } from "../move.ts";
import type { Options } from "../options.ts";
import { type Branches, People, type Person, required } from "../people.ts";
import { dnKey, timeOf } from "../values.ts";
import { groupSource } from "./groups.ts";
import { passwordSource } from "./password.ts";
import { mayWrite } from "./rights.ts";

const FLAGS = "userAccountControl";
const DISABLED = 2;
/** The sAMAccountType of a user. Computers and trusts have others. */
const USER = "805306368";
/** Matches through groups inside groups. */
const IN_CHAIN = "1.2.840.113556.1.4.1941";
const ADMINISTRATORS = "S-1-5-32-544";
/** Domain Admins and Enterprise Admins. */
const ADMIN_RIDS = ["512", "519"];
const FIRST_OWN_RID = 1000;
/** SSH keys where the schema was extended, mapped certificates, and Windows Hello keys. */
const KEYS = ["sshPublicKey", "altSecurityIdentities", "msDS-KeyCredentialLink"];
/** Kerberos accepts a ticket for this long after its end. */
const CLOCK_SKEW = 5 * MINUTE;

export async function openActiveDirectory(
  server: LdapServer,
  branches: Branches,
  schemaBranch: string,
  { bindDn, adminGroups, ticketLifetime }: Options,
  now: () => number,
): Promise<Parts> {
  async function admins(): Promise<LdapFilter> {
    const isAdminGroup = { or: [matchingAny(["objectSid"], [ADMINISTRATORS]), matchingAny(["cn"], adminGroups)] };
    const groups = await server.search(
      branches.root,
      { and: [matchingAny(["objectClass"], ["group"]), isAdminGroup] },
      [],
    );
    const members = groups.map(({ dn }) => ({ attribute: "memberOf", rule: IN_CHAIN, is: dn }));
    return { or: [matchingAny(["primaryGroupID"], ADMIN_RIDS), ...members] };
  }
  const namesOf = (person: Person): string[] => ["sAMAccountName", "userPrincipalName"].flatMap(person.values);
  const ownNames = [bindDn, bindDn.replace(/^.*\\|@.*$/g, "")].map(fold);
  const people = new People(server, branches, {
    isPerson: matchingAny(["sAMAccountType"], [USER]),
    idAttribute: "objectSid",
    namedBy: ["sAMAccountName", "userPrincipalName", "mail"],
    attributes: [FLAGS, "accountExpires", "primaryGroupID", "servicePrincipalName", "whenCreated"],
    idOf: (entry) => sidOf(required(server, entry, "objectSid")),
    isOwn: (person) =>
      dnKey(person.dn) === dnKey(bindDn) || namesOf(person).some((name) => ownNames.includes(fold(name))),
    admins,
    accountOf: (person) => ({
      names: namesOf(person),
      emails: person.values("mail"),
      createdAt: timeOf(person.values("whenCreated")[0]),
      enabled: (flagsOf(server, person) & DISABLED) === 0 && expiryOf(person) > now(),
      protectedAs: protectionOf(person),
    }),
  });
  const inSchema = await server.search(schemaBranch, matchingAny(["lDAPDisplayName"], KEYS), ["lDAPDisplayName"]);

  return {
    accounts: people.accounts,
    sources: [
      enabled(people),
      ...moveSource(people, {
        uniqueRdn: ({ id }) => `CN=${id}`,
        mayMove: ({ dn }) => mayWrite(server, dn, "name", "cn"),
      }),
      groupSource(people),
      passwordSource(people),
      credentialSource(people, {
        name: "keys",
        kind: "token",
        attributes: inSchema.flatMap((entry) => entry.values("lDAPDisplayName")),
        mayWrite: ({ dn }, attribute) => mayWrite(server, dn, attribute),
      }),
    ],
    exposures: outliving((parseDuration(ticketLifetime) ?? 0) + CLOCK_SKEW),
    newPassword: "From an administrator, who resets it in the domain.",
  };
}

function enabled(people: People): Source {
  const { server } = people;
  // The other bits are the account's own settings.
  const write = ({ dn }: Person, flags: number): Promise<number> =>
    server.modify(dn, [{ operation: "replace", attribute: FLAGS, values: [String(flags)] }]);
  return listSource({
    name: "enabled",
    kind: "grant",
    enables: true,
    store: server,
    list: async (query) =>
      (await people.of(query))
        .filter((person) => (flagsOf(server, person) & DISABLED) === 0)
        .map(({ id }) => ({ owner: id, key: "enabled", undo: true })),
    remove: (entries) => people.edit(entries, (person) => write(person, flagsOf(server, person) | DISABLED)),
    async putBack({ id }) {
      const person = await people.one(id);
      await write(person, flagsOf(server, person) & ~DISABLED);
    },
    async rehearse() {
      for (const { dn } of await people.samples()) await mayWrite(server, dn, FLAGS);
    },
  });
}

function outliving(ticketWindow: number): Exposures {
  const connections = {
    code: "connections",
    appWide: true,
    summary:
      "A connection that was already signed in stays open, with the old groups. The domain can neither list nor cut it.",
    remedy:
      "Restart the domain controllers and end the person's sessions on file servers and desktops, then accept this.",
  };
  const tickets = {
    code: "kerberos-tickets",
    summary: "Kerberos service tickets that were already issued work until they end, with the old groups.",
    remedy: "Wait, then run sessctl verify.",
  };
  return [
    { outlives: ["session"], find: () => [connections] },
    async (_who, revokedAt) => [
      { ...tickets, endsAt: revokedAt + ticketWindow },
      {
        note: "Ticket-granting tickets are refused while the account is disabled. Enabling it before they end revives them.",
        revivesUntil: revokedAt + ticketWindow,
      },
    ],
    {
      outlives: ["session"],
      whileDisabled: "ended",
      find: () => [
        {
          ...tickets,
          summary: "Kerberos tickets work, and can be renewed, while the account is enabled.",
          remedy: "Use sessctl contain.",
        },
      ],
    },
  ];
}

function protectionOf({ id, values }: Person): string | undefined {
  if (Number(id.split("-").at(-1)) < FIRST_OWN_RID) return "a built-in account";
  return values("servicePrincipalName").length > 0 ? "a service account, under which an app may run" : undefined;
}

function flagsOf(server: LdapServer, person: Person): number {
  return Number(required(server, person, FLAGS));
}

/** Tenths of a microsecond since 1601. Zero means never. */
function expiryOf(person: Person): number {
  const ticks = Number(person.values("accountExpires")[0] ?? 0);
  return ticks === 0 ? Number.POSITIVE_INFINITY : Date.UTC(1601, 0) + ticks / 10_000;
}

/** From its bytes, in hex, to S-1-5-21-…. */
function sidOf(hex: string): string {
  const bytes = Buffer.from(hex, "hex");
  const parts = Array.from({ length: bytes.readUInt8(1) }, (_, index) => bytes.readUInt32LE(8 + 4 * index));
  return ["S", bytes.readUInt8(0), bytes.readUIntBE(2, 6), ...parts].join("-");
}
