// The command line of `checklist`.
import { existsSync, readdirSync } from "node:fs";
import { parse } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { type History, readHistory, refuseOtherScope } from "../commands/checklist/history.ts";
import { type Checklist, loadChecklist, type Step } from "../commands/checklist/load.ts";
import type { Surroundings } from "../commands/checklist/perform.ts";
import type { StepOutcome } from "../commands/checklist/result.ts";
import { hasFailed, runChecklist } from "../commands/checklist/run.ts";
import { environmentOf, type Variables } from "../commands/checklist/variables.ts";
import { Cancelled, Refusal } from "../model/errors.ts";
import { checklistText, stepHeading, stepsText } from "../output/checklist.ts";
import { plain, plainLines } from "../output/text.ts";
import { packagePath, sessctlScript } from "../package.ts";
import { checkCommand } from "./checklist-commands.ts";
import { reserveJunit, writeReports } from "./checklist-reports.ts";
import type { Context } from "./context.ts";
import { type ChangeFlags, type GlobalFlags, repeated, withChangeFlags, withHelp } from "./flags.ts";
import type { Commands } from "./program.ts";
import { action, CHECK_STATUS, type Outcome } from "./run.ts";
import type { Terminal } from "./terminal.ts";

interface ChecklistFlags extends ChangeFlags, GlobalFlags {
  readonly var?: Variables;
  readonly confirm?: readonly string[];
  readonly resume?: string;
  readonly junit?: string;
}

export function register(program: Command, commands: Commands): void {
  const command = program
    .command("checklist")
    .description("run an incident checklist, with JUnit output for CI")
    .argument("<file>", "a YAML file, or leaver, stolen-laptop, leaked-token, leaked-session-store or after-restore")
    .option("--var <name=value>", "a value for {{name}}; may be repeated", variable)
    .option("--confirm <id>", "this manual step has been done; may be repeated", repeated)
    .option("--resume <run>", "leave out the steps that passed in that run")
    .option("--junit <file>", "also write the result as JUnit XML");
  withChangeFlags(command).action(
    action((context, flags: ChecklistFlags, file: string) => run(context, commands, flags, file)),
  );
  withHelp(
    command,
    ["sessctl checklist leaver --var user=alice", "sessctl checklist incident.yaml --yes --junit checklist.xml"],
    { 0: "every step passed", 1: "a step failed", 3: "a step could not look everywhere, or the run was interrupted" },
  );
}

async function run(context: Context, commands: Commands, given: ChecklistFlags, file: string): Promise<Outcome> {
  const { terminal, config, signal } = context;
  const { dryRun = false, quiet = false, confirm: confirmed = [], junit, resume } = given;
  const history = resume === undefined ? undefined : await readHistory((await context.env("read")).journal, resume);
  const apps = history?.onlyApps ?? given.app ?? [];
  const flags = { reason: history?.reason, ticket: history?.ticket, ...given, app: apps };
  await context.apps(apps);
  const checklist = await load(context, commands, flags, file, history);
  if (!dryRun) await agree(terminal, flags, checklist);
  const env = await context.env(dryRun ? "read" : "write", flags);
  if (junit !== undefined) reserveJunit(junit);

  const { perform } = await import("../commands/checklist/perform.ts");
  const variables = { ...environmentOf(checklist.variables), SESSCTL_CONFIG: config.file.path };
  // Some CI runners have a terminal that nobody is at.
  const ask = terminal.canPrompt && !process.env.CI ? (text: string) => askIfDone(terminal, text) : undefined;
  const around: Surroundings = {
    script: sessctlScript,
    env: variables,
    dryRun,
    quiet,
    signal,
    confirmed,
    ask,
    closedIn: [],
  };
  const performAloud = async (step: Step): Promise<StepOutcome> => {
    if (!quiet) terminal.show(stepHeading(step, checklist));
    const ending = await perform(step, around);
    if (ending.output && (!quiet || hasFailed(ending))) terminal.show(plainLines(ending.output));
    return ending;
  };
  const result = await runChecklist(env, checklist, { apps, dryRun, history, perform: performAloud });

  const problems = writeReports(result, junit);
  for (const problem of problems) terminal.show(`sessctl: ${plain(problem)}`);
  const status = problems.length > 0 ? 3 : CHECK_STATUS[result.verdict];
  const again = [file, ...(flags.config === undefined ? [] : ["--config", flags.config])];
  return { result, text: () => checklistText(result, again), status };
}

async function load(
  context: Context,
  commands: Commands,
  flags: ChecklistFlags,
  file: string,
  history?: History,
): Promise<Checklist> {
  const given = flags.var ?? new Map();
  if (history) refuseOtherScope(history, given, context.flags.app);
  const variables = new Map([...Object.entries(history?.vars ?? {}), ...given]);
  const checklist = await loadChecklist(pathOf(file), variables, (args) =>
    checkCommand(commands, args, flags, context.config),
  );
  if (history && history.checklist !== checklist.name) {
    throw new Refusal(`run ${history.run} was of the checklist ${history.checklist}, not ${checklist.name}`);
  }
  const manual = checklist.steps.flatMap(({ kind, id }) => (kind === "manual" ? id : []));
  const stranger = flags.confirm?.find((id) => !manual.includes(id));
  if (stranger !== undefined) {
    throw new Refusal(`--confirm: "${stranger}" is not a manual step; those are: ${manual.join(", ") || "none"}`);
  }
  return checklist;
}

/** A shipped name always means the shipped checklist, whatever lies in the current folder. */
function pathOf(file: string): string {
  const folder = packagePath("checklists");
  const names = readdirSync(folder).map((entry) => parse(entry).name);
  if (names.includes(file)) return `${folder}/${file}.yaml`;
  if (!existsSync(file)) throw new Refusal(`there is no file ${file}; the shipped checklists are ${names.join(", ")}`);
  return file;
}

/** sessctl's own steps show their plans and ask for themselves. Other programs do not. */
async function agree(terminal: Terminal, flags: ChecklistFlags, checklist: Checklist): Promise<void> {
  const runsPrograms = checklist.steps.some(({ kind }) => kind === "run");
  const changes = runsPrograms || checklist.steps.some((step) => step.kind === "sessctl" && step.changes);
  if (!changes || !terminal.mustAsk(flags)) return;
  terminal.show(stepsText(checklist));
  if (runsPrograms) await terminal.confirm("Run these steps?");
}

async function askIfDone(terminal: Terminal, text: string): Promise<StepOutcome> {
  try {
    const message = `${plainLines(text)}\n  Has this been done?`;
    const done = await terminal.ask(({ confirm }, output) => confirm({ message, default: false }, output));
    return done ? { status: "passed", detail: "confirmed on the terminal" } : { status: "failed", detail: "not done" };
  } catch (error) {
    if (error instanceof Cancelled) return { status: "failed", detail: "cancelled", cancelled: true };
    throw error;
  }
}

function variable(text: string, earlier: Variables = new Map()): Variables {
  const [, name, value] = /^(\w+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined)
    throw new InvalidArgumentError("Expected NAME=VALUE, as in user=alice.");
  // Keeping the last would leave the first person out without a word.
  if (earlier.has(name)) throw new InvalidArgumentError(`${name} can be given only once.`);
  return new Map([...earlier, [name, value]]);
}
