// The list of commands, and the flags that all of them take.
import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };

/** For a command that has to know the others. */
export interface Commands {
  readonly names: readonly string[];
  build(names: readonly string[]): Promise<Command>;
}

/** In the order of the help. */
const commands: Readonly<Record<string, () => Promise<{ register(program: Command, all: Commands): void }>>> = {
  init: () => import("./init.ts"),

  doctor: () => import("./doctor.ts"),

  inspect: () => import("./inspect.ts"),

  offboard: () => import("./offboard.ts"),

  contain: () => import("./contain.ts"),

  revoke: () => import("./revoke.ts"),

  whose: () => import("./whose.ts"),

  verify: () => import("./verify.ts"),

  restore: () => import("./restore.ts"),

  link: () => import("./link.ts"),

  accept: () => import("./accept.ts"),

  purge: () => import("./purge.ts"),

  clock: () => import("./clock.ts"),

  audit: () => import("./audit.ts"),

  review: () => import("./review.ts"),

  changes: () => import("./changes.ts"),

  probe: () => import("./probe.ts"),

  checklist: () => import("./checklist.ts"),

  log: () => import("./log.ts"),

  report: () => import("./report.ts"),

  profile: () => import("./profile.ts"),

  demo: () => import("./demo.ts"),

  completion: () => import("./completion.ts"),
};

export const commandNames: readonly string[] = Object.keys(commands);

export async function buildProgram(names: readonly string[]): Promise<Command> {
  const program = new Command("sessctl")
    .description(manifest.description)
    .version(manifest.version)
    .option("--config <file>", "the config (default: $SESSCTL_CONFIG, else ./sessctl.yaml)")
    .option("--app <name>", "only this app; may be repeated", (name, earlier: string[] = []) => [...earlier, name])
    .option("--json", "print one JSON object on stdout, failures too")
    .option("--quiet", "print nothing unless something is wrong")
    .option("--verbose", "show every source, also where nothing was found")
    .option("--debug", "print statements without their values, timings and stack traces on stderr")
    .configureHelp({ showGlobalOptions: true })
    .exitOverride()
    .addHelpText(
      "after",
      `
Examples:
  sessctl demo
  sessctl offboard alice --ticket HR-1042

Exit status:
  0  closed, or no finding
  1  open or still closing, or a finding
  2  bad usage, bad config or a refusal; nothing was changed
  3  unknown: a store could not be reached or read`,
    );
  const all: Commands = { names: commandNames, build: buildProgram };
  for (const module of await Promise.all(names.map((name) => commands[name]?.()))) module?.register(program, all);
  return program;
}
