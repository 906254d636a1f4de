// Connections that are still bound. OpenLDAP lists them in its monitor database, and has no way to cut one.
import {
  byLastDigits,
  type ExposureRule,
  type Exposures,
  type LdapEntry,
  type Listed,
  listSource,
  type Query,
  type Remark,
  type Source,
  StoreError,
  Subjects,
} from "../../../kit/index.ts";
import type { People, Person } from "../people.ts";
import { dnKey, timeOf } from "../values.ts";
import type { Groups } from "./groups.ts";
import { dnOwners } from "./owners.ts";

const BOUND_AS = "monitorConnectionAuthzDN";
const ATTRIBUTES = ["Number", "PeerAddress", "StartTime", "ActivityTime"].map((name) => `monitorConnection${name}`);
const POWERS = "can set a password or add a key for as long as it stays open";
const REVIVAL = "Moving the entry back, or giving its DN to somebody else, lets it edit the entry again.";

interface Connection extends Listed {
  /** It is bound under a DN that no entry has, and that no group names. */
  readonly isDisarmed: boolean;
}

interface Watched {
  readonly sources: readonly Source[];
  readonly exposures: Exposures;
  /** What outlives this person's password. */
  leaves?(person: Person): Remark | undefined;
}

/** `monitor` is the DN of the monitor database, if the server has one. */
export function connections(people: People, groups: Groups, monitor: string | undefined, bindDn: string): Watched {
  const { server, branches } = people;
  const remedy = branches.moveTo
    ? "Restart slapd, which ends every connection"
    : "Set the option moveTo and run this again, or restart slapd, which ends every connection";
  if (monitor === undefined) return unlisted(people, remedy);

  async function* list(query: Query): AsyncIterable<Connection> {
    const isOwn = (entry: LdapEntry): boolean => dnKey(entry.values(BOUND_AS)[0] ?? "") === dnKey(bindDn);
    const branch = `cn=Connections,${monitor}`;
    const all = (await server.read(branch, []))
      ? await server.search(branch, { has: "monitorConnectionNumber" }, [BOUND_AS, ...ATTRIBUTES], {
          share: byLastDigits(),
        })
      : [];
    if (!all.some(isOwn)) throw new StoreError(`${server.name}: no right to read the connections in ${branch}`);
    const ownersOf = dnOwners(people, await people.of(query));
    for (const entry of all.filter((each) => !isOwn(each))) {
      const [dn = ""] = entry.values(BOUND_AS);
      const [number, peer = "", started, used] = ATTRIBUTES.map((attribute) => entry.values(attribute)[0]);
      const client = peer.replace(/^IP=/, "");
      for (const { person, isFormer } of await ownersOf(dn)) {
        yield {
          owner: person.id,
          key: `${number} ${started}`,
          label: `connection ${number} from ${client}`,
          startedAt: timeOf(started),
          lastUsedAt: timeOf(used),
          isDisarmed: isFormer && (await groups.naming(dn)).length === 0,
          kept: {
            code: `connection/${number}-${started?.slice(0, 14)}`,
            summary: `Connection ${number} from ${client} is bound as ${dn}. It cannot be cut, and ${POWERS}.`,
            remedy: `${remedy}. Then run: sessctl verify --fix`,
          },
        };
      }
    }
  }

  async function disarmed({ who }: Parameters<ExposureRule["find"]>[0]): Promise<Remark[]> {
    const query = who && Subjects.of([who]);
    const notes: Remark[] = [];
    for await (const { label, isDisarmed } of query ? list(query) : []) {
      const note = `The ${label} is still open. It can read what any user may, and edit nothing. ${REVIVAL}`;
      if (isDisarmed) notes.push({ note, revivesUntil: Number.POSITIVE_INFINITY });
    }
    return notes;
  }

  const source = listSource<Connection>({
    name: "connections",
    kind: "session",
    store: server,
    async *list(query) {
      for await (const connection of list(query)) if (!connection.isDisarmed) yield connection;
    },
    remove: () => Promise.reject(new StoreError(`${server.name}: a connection cannot be cut`)),
  });
  return { sources: [source], exposures: [{ find: disarmed }] };
}

function unlisted(people: People, remedy: string): Watched {
  const { moveTo } = people.branches;
  const unseen = "The server has no monitor database, so its connections cannot be listed.";
  const exposure = {
    code: "connections",
    summary: `${unseen} One that is still bound ${POWERS}.`,
    remedy: `${remedy}. Then run sessctl verify --fix, and accept this.`,
  };
  const note = {
    note: `${unseen} One that is still bound can read what any user may, and edit nothing. ${REVIVAL} Restarting slapd ends it.`,
    revivesUntil: Number.POSITIVE_INFINITY,
  };
  const exposures: Exposures = [
    { outlives: ["session"], whileDisabled: moveTo ? "ended" : "works", find: () => [exposure] },
    async () => (moveTo ? [note] : []),
  ];
  // An entry that had a password after its move may be bound under the DN that it has now.
  return { sources: [], exposures, leaves: (person) => (people.isMoved(person) ? exposure : undefined) };
}
