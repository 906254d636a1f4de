// The manual steps in the audit log, and whom each checklist was about.
import { fold } from "../../model/account.ts";
import type { Journal, LogEntry } from "../../model/journal.ts";
import { iso } from "../../model/time.ts";
import { STEP_EVENT } from "../checklist/history.ts";
import type { Closure } from "./closure.ts";
import { dataOf } from "./events.ts";
import type { ManualEvidence } from "./result.ts";

/** A run of a checklist, together with those that resumed it. */
interface Walk {
  readonly checklist: string;
  readonly startedAt: string;
  readonly steps: Map<string, ManualEvidence>;
}

/** The run of the first step that offboarded or contained somebody, in a checklist's run or in one that it resumed. */
export async function closingRunOf(journal: Journal, id: string): Promise<string | undefined> {
  let resumed: string | undefined;
  for await (const entry of journal.readLog({ run: id })) {
    const { checklist, run, ...data } = dataOf(entry);
    if (entry.event === "run.started" && checklist === undefined) return undefined;
    resumed ??= data.resumed;
    const [step] = entry.event === STEP_EVENT && run !== undefined ? await journal.runs.list(run) : [];
    if (step?.command === "offboard" || step?.command === "contain") return step.id;
  }
  return resumed === undefined ? undefined : closingRunOf(journal, resumed);
}

export class Checklists {
  readonly #byRun = new Map<string, { readonly walk: Walk; readonly operator?: string }>();
  /** By the run of one of their sessctl steps. */
  readonly #byStepRun = new Map<string, Walk>();
  /** By their variable `user`, in lower case. */
  readonly #byUser = new Map<string, Walk[]>();

  add(entry: LogEntry): void {
    const { run, event } = entry;
    const data = dataOf(entry);
    const at = iso(entry.at);
    if (event === "run.started" && data.checklist !== undefined) {
      const earlier = this.#byRun.get(data.resumed ?? "")?.walk;
      const walk = earlier ?? { checklist: data.checklist, startedAt: at, steps: new Map() };
      this.#byRun.set(run, { walk, operator: data.operator });
      const user = fold(data.vars?.user ?? "");
      if (!earlier) this.#byUser.set(user, [...(this.#byUser.get(user) ?? []), walk]);
    }
    const { walk, operator } = this.#byRun.get(run) ?? {};
    if (event !== STEP_EVENT || !walk) return;
    if (data.run !== undefined) this.#byStepRun.set(data.run, walk);
    const { id = "", name = "", detail = "", kind, status } = data;
    // A resumed run repeats the steps that had passed. The first record says who confirmed them.
    const repeats = walk.steps.get(id)?.done && detail.startsWith("already");
    if (kind !== "manual" || repeats) return;
    walk.steps.set(id, { checklist: walk.checklist, id, name, done: status === "passed", detail, at, run, operator });
  }

  /** Those of the checklists that closed these accounts, or that were run for the person while they were closed. */
  manualStepsOf(closures: readonly Closure[]): ManualEvidence[] | undefined {
    const walks = closures.flatMap(({ runs, names, startedAt, restoredAt }) => [
      ...[...runs].flatMap((run) => this.#byStepRun.get(run) ?? []),
      ...names
        .flatMap((name) => this.#byUser.get(name) ?? [])
        .filter((walk) => walk.startedAt >= startedAt && (!restoredAt || walk.startedAt <= restoredAt)),
    ]);
    const steps = [...new Set(walks)].flatMap((walk) => [...walk.steps.values()]);
    return steps.length > 0 ? steps : undefined;
  }
}
