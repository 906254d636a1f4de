// Performs one step of a checklist.
import { stripVTControlCharacters } from "node:util";
import { execa, execaNode } from "execa";
import { SECOND } from "../../model/time.ts";
import { endingOf } from "../../stores/command.ts";
import type { Step } from "./load.ts";
import type { StepOutcome } from "./result.ts";

/** What a sessctl command tells the checklist that started it. */
export interface StepReport {
  readonly verdict?: string;
  readonly run?: string;
  readonly error?: string;
  readonly cancelled?: boolean;
  readonly closedIn?: readonly ClosedApp[];
}

/** An app in which `offboard` has closed everybody whom it was given. */
export interface ClosedApp {
  readonly app: string;
  readonly profile: string;
}

export interface Surroundings {
  /** bin/sessctl.js. */
  readonly script: string;
  readonly env: Readonly<Record<string, string>>;
  readonly dryRun: boolean;
  readonly quiet: boolean;
  readonly signal: AbortSignal;
  /** The ids of manual steps that `--confirm` names. */
  readonly confirmed: readonly string[];
  /** The steps so far add to it. */
  readonly closedIn: ClosedApp[];
  /** Asks whether a manual step is done. Missing where nobody can be asked. */
  readonly ask?: (text: string) => Promise<StepOutcome>;
}

const GRACE = 2 * SECOND;

export async function perform(step: Step, around: Surroundings): Promise<StepOutcome> {
  if (around.dryRun && !(step.kind === "sessctl" && step.changes)) {
    return { status: "planned", detail: step.kind === "manual" ? "would ask" : "would run" };
  }
  if (step.kind === "sessctl") return runSessctl(step, around);
  if (step.kind === "run") return runProgram(step, around);
  if (around.confirmed.includes(step.id)) return { status: "passed", detail: "confirmed with --confirm" };
  const covering = around.closedIn.filter(({ profile }) => profile === step.coveredBy).map(({ app }) => app);
  if (covering.length > 0) return { status: "passed", detail: `sessctl closed the account in ${covering.join(", ")}` };
  return around.ask?.(step.text) ?? { status: "failed", detail: `needs a person, then --confirm ${step.id}` };
}

/** It shares the terminal, so that it shows its own plan and asks, and so that Ctrl-C stops it at a safe point. */
async function runSessctl(step: Step & { kind: "sessctl" }, around: Surroundings): Promise<StepOutcome> {
  const { script, env, dryRun } = around;
  const [command = "", ...rest] = step.args;
  const args = [command, ...step.handedDown, ...(dryRun ? ["--dry-run"] : []), ...rest];
  const child = await execaNode(script, args, { env, stdio: ["inherit", "pipe", "inherit"], reject: false });
  const { verdict, run, error, cancelled, closedIn = [] } = (child.ipcOutput.at(-1) ?? {}) as StepReport;
  const { exitCode } = child;
  const output = stripVTControlCharacters(child.stdout);
  // A command can be closed and still exit with 3, as after a --scrub that failed.
  const reached = exitCode === 3 ? "unknown" : verdict;
  const seen = error?.split("\n")[0] ?? reached ?? endingOf(child, 0);
  const expect = dryRun ? [0] : step.expect;
  const passed = !cancelled && expect.some((wanted) => wanted === exitCode || wanted === reached);
  if (passed && dryRun) return { status: "planned", detail: "its plan was made", output };
  if (passed) {
    around.closedIn.push(...closedIn);
    return { status: "passed", detail: seen, verdict, run, output };
  }
  const wanted = expect.map((each) => (typeof each === "number" ? `exit status ${each}` : each)).join(" or ");
  const detail = error ? seen : `${seen}; expected ${wanted}`;
  return {
    status: exitCode === 3 || exitCode === undefined ? "unknown" : "failed",
    detail,
    verdict,
    run,
    output,
    cancelled,
  };
}

/** Its output may hold secrets, so it goes to stderr and is kept nowhere. */
async function runProgram({ args, timeout }: Step & { kind: "run" }, around: Surroundings): Promise<StepOutcome> {
  const [program = "", ...rest] = args;
  // A process group of its own lets a time-out end whatever it started, too.
  const child = execa(program, rest, {
    env: around.env,
    stdio: ["ignore", around.quiet ? "ignore" : 2, "inherit"],
    detached: true,
    timeout,
    cancelSignal: around.signal,
    forceKillAfterDelay: GRACE,
    reject: false,
  });
  const result = await child;
  if (child.pid && (result.timedOut || result.isCanceled)) killGroup(child.pid);
  return { status: result.failed ? "failed" : "passed", detail: endingOf(result, timeout) };
}

function killGroup(leader: number): void {
  try {
    process.kill(-leader, "SIGKILL");
  } catch {
    // Nothing is left of it.
  }
}
