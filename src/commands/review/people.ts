// Puts each person's accounts together, and finds the pairs that may be one person's but are not linked.
import { linkArgument } from "../../access/who/doubts.ts";
import { allNames, answersTo, fold, type Identity, isAddress, nameOf } from "../../model/account.ts";
import type { Link } from "../../model/journal.ts";
import { groupBy, unique } from "../../model/lists.ts";
import { quoted } from "../../model/shell.ts";
import type { Pair } from "./result.ts";

/** An account, or with no app a row of the roster. */
export interface Member extends Identity {
  readonly app?: string;
  /** The answers of `link` about it. */
  readonly links?: readonly Link[];
}

/** Nobody has this many accounts, so a name or address that does is no sign of one person. */
const MOST_SHARING = 50;

/** Members go together by a link, by an address, or by a login name where no two addresses contradict it. */
export class People<M extends Member> {
  readonly #members: readonly M[];
  /** Each member's leader, as in union-find. */
  readonly #leaders: Int32Array;
  /** The members that answer to each name, for the names that several do. */
  readonly #sharing = new Map<string, number[]>();
  readonly #first = new Map<string, number>();

  constructor(members: readonly M[]) {
    this.#members = members;
    this.#leaders = Int32Array.from(members, (_, index) => index);
    for (const [index, member] of members.entries()) {
      for (const name of new Set(namesFor(member).map(fold))) {
        const first = this.#first.get(name);
        if (first === undefined) this.#first.set(name, index);
        else if (this.#sharing.has(name)) this.#sharing.get(name)?.push(index);
        else this.#sharing.set(name, [first, index]);
      }
    }
    for (const [name, all] of this.#sharing) {
      const isOwner = (index: number): boolean => ownersOf(this.#at(index)).some((owner) => fold(owner) === name);
      if (all.length <= MOST_SHARING) this.#join(isAddress(name) ? all : all.filter(isOwner));
    }
    for (const [name, all] of this.#sharing) {
      if (isAddress(name) || all.length > MOST_SHARING) continue;
      const addressed = all.filter((index) => this.#at(index).emails.length > 0);
      if (new Set(addressed.map((index) => this.#leaderOf(index))).size <= 1) this.#join(all);
    }
  }

  /** The groups that have a wanted member. */
  groups(isWanted: (member: M) => boolean): M[][] {
    const groups = new Map<number, M[]>();
    for (const [index, member] of this.#members.entries()) if (isWanted(member)) groups.set(this.#leaderOf(index), []);
    for (const [index, member] of this.#members.entries()) {
      const leader = this.#leaderOf(index);
      const group = groups.get(leader);
      if (group) groups.set(leader, group.concat(member));
    }
    return [...groups.values()];
  }

  /** Those with a wanted side. All that concerns the same two groups is one pair. */
  pairs(isWanted: (member: M) => boolean): Pair[] {
    const found = new Map<string, { why: Pair["why"]; sides: Member[] }>();
    const consider = (one: number, other: number, why: Pair["why"]): void => {
      const [a, b] = [this.#at(one), this.#at(other)];
      const isAcrossApps = a.app !== undefined && b.app !== undefined && a.app !== b.app;
      if (!isAcrossApps || !(isWanted(a) || isWanted(b)) || areLinked(a, b) || areKeptApart(a, b)) return;
      const leaders = [this.#leaderOf(one), this.#leaderOf(other)].sort();
      // They are shown together, but closing one by its login name would leave the other.
      if (leaders[0] === leaders[1] && !(why === "same-address" && haveOtherLogins(a, b))) return;
      const earlier = found.get(leaders.join());
      found.set(leaders.join(), { why: earlier?.why ?? why, sides: unique([...(earlier?.sides ?? []), a, b]) });
    };
    for (const [name, all] of this.#sharing) {
      if (all.length > MOST_SHARING) continue;
      for (const [place, one] of all.entries()) {
        for (const other of all.slice(place + 1)) consider(one, other, isAddress(name) ? "same-address" : "same-name");
      }
    }
    for (const [index, member] of this.#members.entries()) {
      for (const name of allNames(member)) {
        const local = fold(name.slice(0, Math.max(0, name.lastIndexOf("@"))));
        if (local === "" || answersTo(member, local)) continue;
        const named = this.#sharing.get(local) ?? [this.#first.get(local) ?? []].flat();
        for (const other of named.slice(0, MOST_SHARING)) consider(other, index, "name-in-address");
      }
    }
    return [...found.values()].map(({ sides, why }) => pairOf(sides, why));
  }

  #join(indices: readonly number[]): void {
    const members = indices.map((index) => this.#at(index));
    const agreed = indices.filter((index) => !members.some((other) => isNotOf(this.#at(index), other)));
    for (const index of agreed) this.#leaders[this.#leaderOf(index)] = this.#leaderOf(agreed[0] ?? index);
  }

  #leaderOf(index: number): number {
    const leader = this.#leaders[index] ?? index;
    return leader === index ? index : this.#leaderOf(leader);
  }

  #at(index: number): M {
    return this.#members[index] as M;
  }
}

/** The roster's name for a group, else the name that `link` has, else an address, else a login name. */
export function personOf(group: readonly Member[]): string {
  const { rows = [], accounts = [] } = Object.fromEntries(groupBy(group, ({ app }) => (app ? "accounts" : "rows")));
  const names = [
    ...rows.map(({ id }) => id),
    ...accounts.flatMap(ownersOf),
    ...accounts.flatMap(({ emails }) => emails),
  ];
  return names[0] ?? accounts.map(nameOf)[0] ?? "";
}

/** Its own names, less those of a person whose it is not, and the names of the people whose it is. */
export function namesFor(member: Member): string[] {
  if (!member.links) return allNames(member);
  const denied = member.links.flatMap(({ same, person }) => (same ? [] : fold(person)));
  return [...allNames(member).filter((name) => !denied.includes(fold(name))), ...ownersOf(member)];
}

function ownersOf({ links = [] }: Member): string[] {
  return links.flatMap(({ same, person }) => (same ? person : []));
}

/** `link` has said that this member is not the person whose the other is. */
function isNotOf({ links = [] }: Member, other: Member): boolean {
  return links.some(({ same, person }) => !same && namesFor(other).some((name) => fold(name) === fold(person)));
}

function areKeptApart(a: Member, b: Member): boolean {
  return isNotOf(a, b) || isNotOf(b, a);
}

function areLinked(a: Member, b: Member): boolean {
  return ownersOf(a).some((person) => ownersOf(b).some((other) => fold(other) === fold(person)));
}

function haveOtherLogins(a: Member, b: Member): boolean {
  return a.names.length + b.names.length > 0 && !a.names.some((name) => answersTo(b, name));
}

function pairOf(sides: readonly Member[], why: Pair["why"]): Pair {
  const accounts = sides.map((each) => ({ app: each.app ?? "", id: each.id, name: nameOf(each) }));
  const named = sides.map((each) => linkArgument(each.app ?? "", each));
  const sharing = (side: Member): number =>
    sides.filter((each) => side.emails.some((email) => answersTo(each, email))).length;
  // The person is named by the commonest address, less any dash that would make it a flag.
  const person = personOf(sides.toSorted((a, b) => sharing(b) - sharing(a))).replace(/^-+/, "");
  return { accounts, why, link: `sessctl link ${quoted(person)} ${named.join(" ")}` };
}
