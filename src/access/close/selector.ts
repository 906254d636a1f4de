import { type Subject, Subjects } from "../../model/account.ts";
import type { App, Revocable } from "../../model/app.ts";
import { beganBefore, type Kind, type Remark } from "../../model/holding.ts";
import type { Job } from "../../model/job.ts";
import type { Person } from "../../model/journal.ts";
import type { AppWork } from "../result/conclude.ts";
import type { AppPlan } from "../who/plan.ts";
import type { Target } from "../who/target.ts";
import { isAnonymous, revokedAmong, revokedScope } from "./came-back.ts";
import { Search } from "./search.ts";

/** There is no empty selector: "everyone" has to be said. */
export type Selector =
  | { readonly user: Person }
  | { readonly all: true; readonly except: readonly Person[] }
  | { readonly fingerprint: string };

/** A search, not yet begun, for what `revoke` is to take. With `--all`, the plan matches the excepted accounts. */
export function select(
  job: Job,
  plan: AppPlan,
  selector: Selector,
  options: { readonly kinds: readonly Revocable[]; readonly before?: number },
): AppWork {
  const { app, matches, refused } = plan;
  if (!app) return { plan, accounts: [] };
  const base = (): Omit<Target, "person"> => ({
    scope: revokedScope(app.name),
    remarks: warnings(app, options.kinds, selector),
    takes: ({ kind }) => (options.kinds as readonly Kind[]).includes(kind),
  });
  const byTime = (person: string, subject?: Subject, except?: Subjects): Target => {
    const target = { ...base(), person, subject };
    return { ...target, narrow: chooseByTime(job, app, target.remarks, options.before, except) };
  };
  let targets: Target[];
  if ("user" in selector) targets = matches.map(({ person, subject }) => byTime(person, subject));
  else if ("all" in selector) {
    const except = Subjects.of(matches.map(({ subject }) => subject));
    targets = refused.length > 0 ? [] : [byTime("everyone", undefined, except)];
  } else {
    const narrow: Target["narrow"] = async (batch, source) =>
      batch.filter(({ fingerprint, holding }) => fingerprint === selector.fingerprint && !isAnonymous(holding, source));
    targets = [{ ...base(), person: `fingerprint ${selector.fingerprint}`, narrow }];
  }
  return { plan, accounts: [], search: new Search(job, app, targets) };
}

function chooseByTime(
  job: Job,
  app: App,
  remarks: Remark[],
  before: number | undefined,
  except?: Subjects,
): Target["narrow"] {
  const undated = new Set<string>();
  /** Whose revoked credential came back. What they hold by now may have been minted with it. */
  const tainted = new Set<string>();
  return async (offer, source, isFirstSweep) => {
    const batch = offer.filter(({ holding }) => !isAnonymous(holding, source) && !except?.owns(holding.owners));
    if (before === undefined) return batch;
    const returned = isFirstSweep ? new Set() : await revokedAmong(job, app.name, batch);
    return batch.filter((found) => {
      const owners = found.holding.owners.map(({ by, value }) => `${by}:${value}`);
      if (returned.has(found)) for (const owner of owners) tainted.add(owner);
      const early = beganBefore(found.holding, before);
      if (early || returned.has(found) || owners.some((owner) => tainted.has(owner))) return true;
      if (early === false || !isFirstSweep) return false;
      if (!undated.has(source.name)) {
        undated.add(source.name);
        remarks.push({ note: `${source.name} has entries with no start time. They are revoked whenever they began.` });
      }
      return true;
    });
  };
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
