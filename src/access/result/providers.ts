// Settles the exposure for an identity provider where the config names its app, and this run has read the person back
// there as closed.
import { findingId } from "../../model/acceptance.ts";
import { fold } from "../../model/account.ts";
import type { App } from "../../model/app.ts";
import type { AppResult, ExposureResult, TargetResult } from "../../model/result.ts";
import { judgeCoverage, judgeTarget, rejudgeApp } from "./verdict.ts";

export function settleProviders(results: readonly AppResult[], apps: readonly (App | undefined)[]): AppResult[] {
  const closed = new Map(results.map((result) => [result.app, closedIn(result)]));
  return results.map((app, index) => {
    const providers = Object.entries(apps[index]?.providers ?? {});
    if (providers.length === 0) return app;
    const coverage = judgeCoverage(app.errors, app.unreadable);
    const targets = app.targets.map((target): TargetResult => {
      const done = providers.filter(([, other]) => closed.get(other)?.has(fold(target.person)));
      const isFor = (provider: string, { id }: ExposureResult): boolean =>
        [target.account?.id, undefined].some(
          (about) => fold(id) === fold(findingId(app.app, `sso/${provider}`, about)),
        );
      const settled = done.filter(([provider]) => target.exposures.some((each) => isFor(provider, each)));
      const exposures = target.exposures.filter((each) => !settled.some(([provider]) => isFor(provider, each)));
      const notes = settled.map(([, other]) => `The account signs in through ${other}, where this person is closed.`);
      const judged = judgeTarget(coverage, target.steps, exposures);
      return { ...target, ...judged, exposures, notes: [...target.notes, ...notes] };
    });
    return rejudgeApp({ ...app, targets });
  });
}

/** The names of the people who can no longer sign in there. What that app itself leaves open stays in its own verdict. */
function closedIn({ targets, errors, unreadable }: AppResult): Set<string> {
  if (judgeCoverage(errors, unreadable).verdict !== "closed") return new Set();
  const holdsNothing = ({ steps }: TargetResult): boolean =>
    steps.some(({ kind }) => kind === "password") && steps.every(({ remaining }) => remaining === 0);
  const namesOf = ({ person, account }: TargetResult): string[] =>
    (account ? [person, account.name, ...account.emails] : []).map(fold);
  const open = new Set(targets.filter((target) => !holdsNothing(target)).flatMap(namesOf));
  return new Set(targets.flatMap(namesOf).filter((name) => !open.has(name)));
}
