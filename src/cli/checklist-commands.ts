// Checks a checklist's sessctl steps before any of them runs.
import { type Command, CommanderError } from "commander";
import type { Invocation } from "../commands/checklist/load.ts";
import { refuseUnknownApps } from "../config/apps.ts";
import type { Config } from "../config/config.ts";
import { Refusal } from "../model/errors.ts";
import type { ChangeFlags, GlobalFlags } from "./flags.ts";
import type { Commands } from "./program.ts";

/** Parses a step's arguments as sessctl itself would, and works out which of the checklist's flags it is to get. */
export async function checkCommand(
  commands: Commands,
  args: readonly string[],
  flags: ChangeFlags & GlobalFlags,
  config: Config,
): Promise<Invocation> {
  const command = await parse(commands, args);
  const own: GlobalFlags & { fix?: boolean } = command.optsWithGlobals();
  if (!own.config) refuseUnknownApps(config, own.app ?? []);

  const takes = (key: string): boolean => command.options.some((option) => option.attributeName() === key);
  const lacks = (key: string): boolean => takes(key) && command.getOptionValueSource(key) !== "cli";
  const { yes, reason, ticket, settle, app = [] } = flags;
  const outside = own.app?.find((name) => app.length > 0 && !app.includes(name));
  if (outside !== undefined) throw new Refusal(`this step is for the app ${outside}, which --app leaves out`);
  const values = Object.entries({ reason, ticket, settle: settle === undefined ? undefined : `${settle}ms` });
  return {
    changes: takes("dryRun") && (own.fix === true || !takes("fix")),
    handedDown: [
      ...(flags.debug ? ["--debug"] : []),
      ...(yes && lacks("yes") ? ["--yes"] : []),
      ...values.flatMap(([key, value]) => (value !== undefined && lacks(key) ? `--${key}=${value}` : [])),
      ...(own.app ? [] : app.map((name) => `--app=${name}`)),
    ],
  };
}

async function parse(commands: Commands, args: readonly string[]): Promise<Command> {
  const allowed = commands.names.filter((name) => name !== "checklist");
  const [name = ""] = args;
  if (!allowed.includes(name)) throw new Refusal(`expected a sessctl command first: ${allowed.join(", ")}`);
  const program = await commands.build([name]);
  let chosen = program;
  const disarm = (command: Command): void => {
    command.configureOutput({ writeOut: () => undefined, writeErr: () => undefined }).action(() => {
      chosen = command;
    });
    command.commands.forEach(disarm);
  };
  disarm(program);
  try {
    program.parse(args, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    const cause = error.exitCode === 0 ? "--help and --version are not steps" : error.message.replace(/^error: /, "");
    throw new Refusal(`sessctl ${name}: ${cause.replaceAll("\n", " ")}`);
  }
  return chosen;
}
