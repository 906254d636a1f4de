// `review`: who has what in every app. It changes no app, and keeps a snapshot for `changes`.
import { answersTo, fold, isAddress, isSameAccount, nameOf } from "../../model/account.ts";
import type { AppHandle } from "../../model/app.ts";
import { type Env, exclusively } from "../../model/env.ts";
import { messageOf } from "../../model/errors.ts";
import { groupBy, unique } from "../../model/lists.ts";
import type { Held, Sort } from "../../model/snapshot.ts";
import { iso } from "../../model/time.ts";
import { type Member, namesFor, People, personOf } from "./people.ts";
import type { ReviewedAccount, ReviewedPerson, ReviewResult } from "./result.ts";
import { keepSnapshot } from "./snapshot.ts";
import { nameOfHeld, type Stocked, sortOf, takeStock } from "./stock.ts";
import { everybodysThings } from "./things.ts";

export interface ReviewOptions {
  /** Also the accounts that hold no right. */
  readonly all?: boolean;
  /** The names of each member of staff, the main one first. */
  readonly staff?: readonly (readonly string[])[];
}

interface Reviewed extends Member {
  readonly account?: ReviewedAccount;
  readonly isProtected?: boolean;
}

const CLOSED_AS = { offboard: "offboarded", contain: "contained" } as const;
const NO_RIGHTS: readonly string[] = [];

export async function review(env: Env, handles: readonly AppHandle[], options: ReviewOptions): Promise<ReviewResult> {
  const at = iso(env.now());
  const members: Reviewed[] = (options.staff ?? []).map((names) => ({
    id: names[0] ?? "",
    names: names.filter((name) => !isAddress(name)),
    emails: names.filter(isAddress),
  }));
  const apps: ReviewResult["apps"] = [];
  // One app at a time, so that only one stock is in memory.
  for (const handle of handles) apps.push(await reviewApp(env, handle, members));

  const staff = options.staff && new Set(options.staff.flat().map(fold));
  const isOnRoster = (member: Member): boolean => namesFor(member).some((name) => staff?.has(fold(name)));
  const isWanted = (member: Reviewed): boolean =>
    member.account !== undefined &&
    (options.all || member.account.admin || member.account.rights.length > 0 || isOnRoster(member));
  const rosterStatus = (group: readonly Reviewed[]): ReviewedPerson["roster"] =>
    group.some(isOnRoster) ? "listed" : group.every(({ isProtected }) => isProtected) ? "protected" : "nobody";

  const everybody = new People(members);
  const pairs = everybody.pairs(isWanted);
  const people: ReviewedPerson[] = [];
  let [notListed, nobodys] = [0, 0];
  for (const group of everybody.groups(({ account }) => account !== undefined)) {
    const accounts = group.filter(({ account }) => account).map(({ account }) => account as ReviewedAccount);
    const roster = staff && rosterStatus(group);
    if (roster === "nobody") nobodys += accounts.filter(({ state }) => state === "enabled").length;
    if (roster === "listed" || group.some(isWanted)) people.push({ person: personOf(group), roster, accounts });
    else notListed += accounts.length;
  }
  const { compare } = new Intl.Collator("en");
  people.sort((a, b) => urgencyOf(b) - urgencyOf(a) || compare(a.person, b.person));
  return { at, people, pairs, notListed, nobodys: staff && nobodys, apps };
}

/** What a reviewer should see first: accounts in use that belong to nobody, then administrators. */
function urgencyOf({ roster, accounts }: ReviewedPerson): number {
  const inUse = accounts.filter(({ state }) => state === "enabled");
  return (roster === "nobody" && inUse.length > 0 ? 2 : 0) + (inUse.some(({ admin }) => admin) ? 1 : 0);
}

/** Adds the app's accounts to `members`. */
async function reviewApp(env: Env, handle: AppHandle, members: Reviewed[]): Promise<ReviewResult["apps"][number]> {
  const { name } = handle;
  const before = members.length;
  try {
    env.progress(name, "connecting");
    const app = await handle.open();
    return await exclusively(env, `review ${name}`, async () => {
      const at = env.now();
      const stock = await takeStock(env, app, { withSessions: true });
      const errors = [...((await app.settingsDiffer?.()) ?? []), ...stock.errors];
      env.progress(name, "keeping the snapshot");
      // What a failed source holds would look removed now, and new the next time.
      const isWhole = app.sources.every((source) => !sortOf(source) || stock.read.includes(source));
      const things = await everybodysThings(app, stock);
      const differing = isWhole ? await keepSnapshot(env, name, at, stock, things) : undefined;
      const links = groupBy(await env.journal.links.list(name), ({ account }) => account.id);
      const rightsOf = rightNames();
      for (const account of stock.accounts.values()) {
        const { id, names, emails } = account;
        // Its place in memory goes to the result.
        stock.accounts.delete(id);
        members.push({
          app: name,
          id,
          names,
          emails,
          links: links.get(id)?.filter((link) => isSameAccount(link.account, account)),
          isProtected: handle.protect.some((each) => answersTo(account, each)),
          account: reviewed(name, account, rightsOf(account.held)),
        });
      }
      return { app: name, accounts: members.length - before, differing, errors };
    });
  } catch (error) {
    return { app: name, accounts: members.length - before, errors: [messageOf(error)] };
  }
}

function reviewed(app: string, account: Stocked, rights: readonly string[]): ReviewedAccount {
  const { id, emails, enabled, admin, closed, held, lastUsedAt } = account;
  const amountOf = (wanted: Sort): number => held.filter(({ sort }) => sort === wanted).length;
  return {
    app,
    id,
    name: nameOf(account),
    emails,
    state: closed ? CLOSED_AS[closed] : enabled ? "enabled" : "disabled",
    admin,
    rights,
    tokens: amountOf("token"),
    keys: amountOf("key"),
    secondFactors: amountOf("second-factor"),
    lastUsedAt: iso(lastUsedAt),
  };
}

/** Accounts with the same rights share one list. */
function rightNames(): (held: readonly Held[]) => readonly string[] {
  const lists = new Map([["", NO_RIGHTS]]);
  return (held) => {
    const names = unique(held.filter(({ sort }) => sort === "right").map(nameOfHeld));
    const key = names.join("\n");
    if (!lists.has(key)) lists.set(key, names);
    return lists.get(key) ?? names;
  };
}
