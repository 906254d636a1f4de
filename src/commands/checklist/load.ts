// Reads and checks a checklist's file.
import { parse } from "node:path";
import { checklistSchema, type Expectation, type StepConfig } from "../../config/checklist.ts";
import { YamlFile } from "../../config/file.ts";
import type { Problem } from "../../config/problems.ts";
import { Refusal } from "../../model/errors.ts";
import { MINUTE, parseDuration } from "../../model/time.ts";
import { fill, fillArguments, refuseShellWords, type Variables, variablesIn } from "./variables.ts";

/** A sessctl command line that has been checked. */
export interface Invocation {
  /** What the checklist hands down, such as --yes and --ticket. */
  readonly handedDown: readonly string[];
  /** It changes something, and so has a --dry-run. */
  readonly changes: boolean;
}

export type Action =
  | ({
      readonly kind: "sessctl";
      readonly args: readonly string[];
      readonly expect: readonly Expectation[];
    } & Invocation)
  | { readonly kind: "run"; readonly args: readonly string[]; readonly timeout: number }
  | { readonly kind: "manual"; readonly text: string; readonly coveredBy?: string };

export type Step = Action & { readonly id: string; readonly name: string; readonly stopOnFailure: boolean };

export interface Checklist {
  readonly name: string;
  readonly variables: Variables;
  readonly steps: readonly Step[];
}

/** Throws a Refusal if sessctl would not accept the arguments. */
export type CheckCommand = (args: readonly string[]) => Promise<Invocation>;

/** Reads the file and checks every step, so that a mistake in the last one is known before the first one runs. */
export async function loadChecklist(path: string, given: Variables, check: CheckCommand): Promise<Checklist> {
  const file = new YamlFile(path);
  const content = file.read([], checklistSchema, "all");
  const { name = parse(path).name, vars = {}, steps: configs } = Array.isArray(content) ? { steps: content } : content;
  const known = new Set([...Object.keys(vars), ...variablesIn(JSON.stringify(configs))]);
  const stranger = [...given.keys()].find((variable) => !known.has(variable));
  if (stranger !== undefined) {
    throw new Refusal(`${name} has no variable "${stranger}"; it has ${[...known].join(", ") || "none"}`);
  }
  const variables = new Map([...Object.entries(vars), ...given]);
  const missing = [...known].filter((variable) => !variables.get(variable)?.trim());
  if (missing.length > 0) throw new Refusal(`${name} needs ${missing.map((each) => `--var ${each}=VALUE`).join(" ")}`);

  const steps: Step[] = [];
  const problems: Problem[] = [];
  for (const [index, config] of configs.entries()) {
    const { id = String(index + 1), stopOnFailure } = config;
    try {
      if (steps.some((step) => step.id === id)) throw new Refusal(`an earlier step has the id ${id}`);
      const action = await actionOf(config, variables, check);
      steps.push({ ...action, id, name: config.name ? fill(config.name, variables) : nameOf(action), stopOnFailure });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      problems.push({ path: Array.isArray(content) ? [index] : ["steps", index], message: error.message });
    }
  }
  if (problems.length > 0) throw file.refusal(problems);
  return { name, variables, steps };
}

async function actionOf(config: StepConfig, variables: Variables, check: CheckCommand): Promise<Action> {
  const { sessctl, expect = 0, run, timeout = "", manual = "", coveredBy } = config;
  if (sessctl) {
    const args = fillArguments(sessctl, variables);
    return { kind: "sessctl", args, expect: [expect].flat(), ...(await check(args)) };
  }
  if (!run) return { kind: "manual", text: fill(manual, variables).trim(), coveredBy };
  const args = fillArguments(run, variables);
  refuseShellWords(run, variables);
  const limit = parseDuration(timeout) ?? 5 * MINUTE;
  if (limit === 0 || limit > 24 * 60 * MINUTE) throw new Refusal("expected a timeout above 0 and of at most 24h");
  return { kind: "run", args, timeout: limit };
}

/** Names go into the journal, so a program's arguments, which may hold a secret, are left out. */
function nameOf(action: Action): string {
  if (action.kind === "manual") return action.text;
  return action.kind === "run" ? (action.args[0] ?? "") : `sessctl ${action.args.join(" ")}`;
}
