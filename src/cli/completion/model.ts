// The commands and flags that a shell can complete.
import type { Argument, Command } from "commander";

/** What may be typed in one place. */
export interface Choices {
  readonly words: readonly string[];
  readonly files: boolean;
}

export interface Flag {
  /** `-y`, `--yes`. */
  readonly names: readonly string[];
  readonly description: string;
  readonly value?: Choices;
}

/** The program or one of its commands, with the flags that it inherits. */
export interface Level {
  /** The words that lead here, as in `sessctl log verify`. */
  readonly path: string;
  readonly commands: readonly { readonly name: string; readonly description: string }[];
  readonly flags: readonly Flag[];
  readonly operands: Choices;
}

export function levelsOf(command: Command, parent?: Level): Level[] {
  const help = command.createHelp();
  const commands = help.visibleCommands(command);
  const own = help.visibleOptions(command).map(
    (option): Flag => ({
      names: [option.short, option.long].filter((name) => name !== undefined),
      description: option.description,
      value: option.required || option.optional ? choicesOf(option.flags.replace(/^[^<[]*/, ""), option) : undefined,
    }),
  );
  const inherited = parent?.flags.filter(({ names }) => !names.some((name) => /^--(?:help|version)$/.test(name)));
  const operands = command.registeredArguments.map((argument) => choicesOf(argument.name(), argument));
  const level: Level = {
    path: parent ? `${parent.path} ${command.name()}` : command.name(),
    commands: commands.map((child) => ({ name: child.name(), description: help.subcommandDescription(child) })),
    flags: [...own, ...(inherited ?? [])],
    operands: { words: operands.flatMap(({ words }) => words), files: operands.some(({ files }) => files) },
  };
  return [level, ...commands.flatMap((child) => levelsOf(child, level))];
}

function choicesOf(placeholder: string, { argChoices = [] }: Pick<Argument, "argChoices">): Choices {
  return { words: argChoices, files: /file|folder|path/i.test(placeholder) };
}
