// Turns the flags of `revoke` into targets: whose credentials go, of which kinds, and from when.

import { type Account, accountsOwning, describe, type Identity, type Subject, Subjects } from "../../model/account.ts";
import type { App } from "../../model/app.ts";
import type { Env } from "../../model/env.ts";
import type { Revocable } from "../../model/exposures.ts";
import { afterRevoke } from "../../model/exposures.ts";
import { beganBefore, type Exposure, type Holding, isNote, keyOfRemark, type Remark } from "../../model/holding.ts";
import type { Person, Revocation } from "../../model/journal.ts";
import type { AppPlan } from "../who/plan.ts";
import type { Found, Target } from "../who/target.ts";
import { isAnonymous, revokedAmong, revokedScope, sparing } from "./came-back.ts";
import { type AppWork, workOn } from "./pass.ts";

/** Begins the code of the exposure that a revocation has until it has run to its end. */
export const UNFINISHED_REVOKE = "unfinished-revoke/";

/** There is no empty selector: "everyone" has to be said. */
export type Selector =
  | { readonly user: Person }
  | { readonly all: true; readonly except: readonly Person[] }
  /** One fingerprint, in whichever app has it, or several for each app. */
  | { readonly fingerprint: string | Readonly<Record<string, readonly string[]>> };

export interface Selection {
  readonly kinds: readonly Revocable[];
  readonly before?: number;
  /** For `--all`: what stays in place in one app. */
  readonly spared?: Revocation["spared"];
}

/** With `--all`, the plan matches the excepted accounts. */
export function select(env: Env, plan: AppPlan, selector: Selector, { kinds, before, spared }: Selection): AppWork {
  const { matches, refused } = plan;
  return workOn(plan, (app): Target[] => {
    const target = (person: string, choose: Target["choose"], subject?: Subject): Target => ({
      person,
      subject,
      choose,
      scope: revokedScope(app.name),
      ownScope: subject && ownScope(app, subject),
      remarks: warnings(app, kinds, selector),
      takes: ({ kind }) => kinds.some((each) => each === kind),
      review: (found) =>
        "fingerprint" in selector
          ? outliving(
              env,
              app,
              kinds.filter((kind) => found.includes(kind)),
              undefined,
              true,
            )
          : outliving(env, app, kinds, subject),
    });
    if ("fingerprint" in selector) {
      const { fingerprint } = selector;
      const wanted = typeof fingerprint === "string" ? [fingerprint] : (fingerprint[app.name] ?? []);
      const owners = new Map<string, Account>();
      const name = wanted.length === 1 ? `fingerprint ${wanted[0]}` : `${wanted.length} fingerprints`;
      return [{ ...target(name, byFingerprint(app, wanted, owners)), owners }];
    }
    if ("user" in selector)
      return matches.map(({ person, subject }) => target(person, byTime(env, app, before), subject));
    const except = Subjects.of(matches.map(({ subject }) => subject));
    return refused.length > 0 ? [] : [target("everyone", unlessSpared(spared, except, byTime(env, app, before)))];
  });
}

type Choose = NonNullable<Target["choose"]>;

const PUBLIC_KEYS = { note: "Public keys stay, since a leak does not give them away. To remove them too, add --keys." };

function unlessSpared(spared: Selection["spared"], except: Subjects | undefined, choose: Choose): Choose {
  const spares = sparing(spared);
  const guarded = Subjects.of(spared?.tokensOf ?? []);
  return async (offer, source, isFirstSweep) => {
    const { taken, remarks = [] } = await choose(
      offer.filter(({ holding }) => !except?.owns(holding.owners)),
      source,
      isFirstSweep,
    );
    const left = (why: string): Holding[] =>
      taken.map(({ holding }) => holding).filter((holding) => spares(holding, source) === why);
    const owners = guarded?.owning(left("protected").flatMap(({ owners }) => owners)) ?? [];
    return {
      taken: taken.filter(({ holding }) => !spares(holding, source)),
      remarks: [...remarks, ...owners.map(protectedTokens), ...(left("public-key").length > 0 ? [PUBLIC_KEYS] : [])],
    };
  };
}

function protectedTokens(account: Identity): Exposure {
  return {
    code: `protected-tokens/${account.id}`,
    appWide: true,
    summary: `${describe(account)} is listed under protect, so its tokens were left.`,
    remedy: "Replace them in the app and accept this, or add --force to revoke them.",
  };
}

function ownScope(app: App, { id }: Subject): string {
  return `${revokedScope(app.name)}/${id}`;
}

/** With no source for sessions, finding none proves nothing. An app may well have no tokens. */
function noSource(app: App, kind: Revocable): Remark {
  const summary = `${app.name} has no source of ${kind}s, so none was ended.`;
  const remedy = "Map the place where the app keeps them, or end them in the app and accept this.";
  return kind === "session" ? { code: "no-source/session", appWide: true, summary, remedy } : { note: summary };
}

function byFingerprint(app: App, wanted: readonly string[], owners: Map<string, Account>): Choose {
  return async (offer, source) => {
    const taken = offer.filter(
      ({ fingerprint, holding }) => wanted.includes(fingerprint) && !isAnonymous(holding, source),
    );
    // An account table that cannot be read must not keep a leaked token alive.
    const found = await accountsOwning(
      app.accounts,
      taken.flatMap(({ holding }) => holding.owners),
    ).catch(() => []);
    for (const account of found) owners.set(account.id, account);
    return { taken };
  };
}

function byTime(env: Env, app: App, before: number | undefined): Choose {
  /** Whose revoked credential came back. What they hold by now may have been minted with it. */
  const tainted = new Set<string>();
  const ownersOf = ({ holding }: Found): string[] => holding.owners.map(({ by, value }) => `${by}:${value}`);
  return async (offer, source, isFirstSweep) => {
    const batch = offer.filter(({ holding }) => !isAnonymous(holding, source));
    if (before === undefined) return { taken: batch };
    const returned = isFirstSweep ? new Set<Found>() : (await revokedAmong(env, app.name, source, batch)).back;
    for (const owner of [...returned].flatMap(ownersOf)) tainted.add(owner);
    const isUndated = ({ holding }: Found): boolean => isFirstSweep && beganBefore(holding, before) === undefined;
    const isTainted = (found: Found): boolean =>
      returned.has(found) || ownersOf(found).some((owner) => tainted.has(owner));
    const note = `${source.name} has entries with no start time. They are revoked whenever they began.`;
    return {
      taken: batch.filter((found) => beganBefore(found.holding, before) || isUndated(found) || isTainted(found)),
      remarks: batch.some(isUndated) ? [{ note }] : [],
    };
  };
}

/** What outlives the revocation: what no source holds, and what deleted credentials have left behind. */
async function outliving(
  env: Env,
  app: App,
  kinds: readonly Revocable[],
  who?: Subject,
  isOne = false,
): Promise<Remark[]> {
  const remarks = await env.journal.remarks.list(who ? ownScope(app, who) : revokedScope(app.name));
  for (const kind of kinds) {
    const own = await afterRevoke(app.exposures, kind, { who, revokedAt: env.now() });
    const isAccountedFor = app.sources.some((source) => source.kind === kind) || own.some((remark) => !isNote(remark));
    // Notes on the other credentials of an account have nothing to do with a single one.
    remarks.push(
      ...own.filter((remark) => !isOne || !isNote(remark)),
      ...(isAccountedFor ? [] : [noSource(app, kind)]),
    );
  }
  return remarks.filter((remark) => !keyOfRemark(remark).startsWith(UNFINISHED_REVOKE));
}

function warnings(app: App, kinds: readonly Revocable[], selector: Selector): Remark[] {
  const names = app.sources.filter(({ signsIn }) => signsIn).map(({ name }) => name);
  if (kinds.includes("token") || names.length === 0 || "fingerprint" in selector) return [];
  return [
    {
      note: `Remember-me tokens (${names.join(", ")}) will sign people straight back in. Add --tokens to end them too.`,
    },
  ];
}
