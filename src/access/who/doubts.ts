// Accounts that may be the person's and are left alone, and apps that could not be asked: what each says, and what settles it.

import { findingId } from "../../model/acceptance.ts";
import { type Account, describeFully, type Identity, isAddress, nameOf } from "../../model/account.ts";
import type { App } from "../../model/app.ts";
import type { Exposure } from "../../model/holding.ts";
import { quoted } from "../../model/shell.ts";

/** Why nothing, or not everything, was done for a person in one app. */
export interface Doubt {
  readonly person: string;
  /** A candidate is settled by the answer to "same person?". */
  readonly kind: "candidate" | "skipped" | "not-asked" | "not-closed";
  readonly account?: Account;
  readonly summary: string;
  /** Missing where it is certain that leaving the account alone is right. */
  readonly exposure?: Exposure;
  /** An acceptance from before this time does not cover it. Missing means now. */
  readonly since?: number;
}

/** How `link` is told of an account. People choose their own names, so only a harmless one goes into a command. */
export function linkArgument(app: string, account: Identity): string {
  const name = nameOf(account);
  return quoted(`${app}=${/^[\p{L}\p{N}_][\p{L}\p{N}_.@+-]*$/u.test(name) ? name : `id:${account.id}`}`);
}

export function candidate(
  app: string,
  person: string,
  account: Account,
  code: "same-address" | "same-name",
  because: string,
): Doubt {
  const summary = `${describeFully(account)} ${because}, and is left alone.`;
  const [link, which] = [`sessctl link ${quoted(person)}`, linkArgument(app, account)];
  const remedy = `If it is the same person, link it and repeat the command (if not, link it with --not): ${link} ${which}`;
  const exposure = { code: `${code}/${account.id}`, appWide: true, summary, remedy };
  return { person, kind: "candidate", account, summary, exposure };
}

/** The ids under which an account can have been reported as perhaps, or certainly, somebody's. */
export function candidateIds(app: string, accountId: string): string[] {
  return ["same-address", "same-name", "not-closed"].map((code) => findingId(app, code, accountId));
}

export function notClosed(person: string, account: Account): Doubt {
  const summary = `${describeFully(account)} is linked to ${person}, and has not been closed.`;
  const remedy = `Run: sessctl offboard ${quoted(person)}`;
  const exposure = { code: `not-closed/${account.id}`, appWide: true, summary, remedy };
  return { person, kind: "not-closed", account, summary, exposure };
}

export function notAsked(
  app: string,
  person: string,
  searchesBy: "name" | "address",
  logins: readonly string[],
): Doubt {
  const summary = `${app} ${cannotSearch(searchesBy)}, so it has not been asked about ${person}.`;
  const ask = logins[0] === undefined ? "" : ` To ask by login name: sessctl verify ${quoted(logins[0])}.`;
  const remedy = `If they have an account there: sessctl link ${quoted(person)} ${app}=NAME.${ask} If they have none, accept this id.`;
  const exposure = { code: `not-asked/${person}`, appWide: true, summary, remedy };
  return { person, kind: "not-asked", summary, exposure };
}

/** Says which apps could not have found one of these names. */
export function unsearchable(plans: readonly { readonly app?: App }[], names: readonly string[]): string[] {
  return plans.flatMap(({ app }) => {
    const searchesBy = app?.accounts.searchesBy;
    const misses = searchesBy && names.some((name) => isAddress(name) === (searchesBy === "name"));
    return misses
      ? `${app.name} ${cannotSearch(searchesBy)}; give the person's ${searchesBy === "name" ? "login name" : "address"}.`
      : [];
  });
}

function cannotSearch(searchesBy: "name" | "address"): string {
  return `cannot be searched by ${searchesBy === "name" ? "address" : "login name"}`;
}
