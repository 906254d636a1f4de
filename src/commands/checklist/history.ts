// What an earlier run of a checklist has passed, for `--resume`.
import { Refusal } from "../../model/errors.ts";
import type { Journal } from "../../model/journal.ts";
import { Secret } from "../../model/secret.ts";
import type { Step } from "./load.ts";
import type { Scope } from "./result.ts";
import type { Variables } from "./variables.ts";

/** An earlier run, read from the audit log. */
export interface History extends Scope {
  readonly run: string;
  readonly reason?: string;
  readonly ticket?: string;
  /** The digests of the steps that passed. */
  readonly passed: ReadonlySet<string>;
}

export const STEP_EVENT = "checklist.step";

/** Changes with whatever changes the step's effect, so that an edited step is run again. */
export function digestOf(journal: Journal, step: Step): string {
  const what = step.kind === "manual" ? step.text : [step.args, step.kind === "sessctl" && step.expect];
  return journal.fingerprint(new Secret(JSON.stringify([step.id, step.kind, what])));
}

export async function readHistory(journal: Journal, run: string): Promise<History> {
  let start: Omit<History, "run" | "passed"> | undefined;
  const passed = new Set<string>();
  for await (const { event, data } of journal.readLog({ run })) {
    if (event === "run.started" && "checklist" in data) start = data as Scope;
    if (event === STEP_EVENT && "status" in data && data.status === "passed" && "digest" in data) {
      passed.add(String(data.digest));
    }
  }
  if (!start) throw new Refusal(`${journal.name} has no checklist run ${run}; sessctl log lists the runs`);
  return { ...start, run, passed };
}

/** What passed for one person, or in one app, says nothing about another. */
export function refuseOtherScope(history: History, given: Variables, apps: readonly string[] | undefined): void {
  for (const [name, value] of given) {
    const earlier = new Map(Object.entries(history.vars)).get(name) ?? value;
    if (earlier !== value) throw new Refusal(`run ${history.run} had ${name}=${earlier}; start a new run for ${value}`);
  }
  if (apps && apps.toSorted().join() !== history.onlyApps.toSorted().join()) {
    throw new Refusal(`run ${history.run} was for ${history.onlyApps.join(", ") || "all apps"}; leave --app out`);
  }
}
