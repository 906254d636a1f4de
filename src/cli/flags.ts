// Flags, value parsers and help text that several commands share.
import { type Command, InvalidArgumentError, Option } from "commander";
import { MAX_SKEW } from "../commands/clock/skew.ts";
import { Refusal } from "../model/errors.ts";
import type { Person } from "../model/journal.ts";
import { uniqueBy } from "../model/lists.ts";
import { DURATION_HINT, parseDuration } from "../model/time.ts";
import { fitted } from "../output/fit.ts";

export interface GlobalFlags {
  readonly config?: string;
  readonly app?: readonly string[];
  readonly json?: boolean;
  readonly quiet?: boolean;
  readonly verbose?: boolean;
  readonly debug?: boolean;
}

export interface ChangeFlags {
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  readonly reason?: string;
  readonly ticket?: string;
  readonly settle?: number;
}

export interface AliasFlags {
  readonly also?: readonly Alias[];
  readonly id?: readonly Alias[];
}

export interface Alias {
  readonly app: string;
  readonly value: string;
}

type Statuses = Readonly<Partial<Record<0 | 1 | 2 | 3, string>>>;

export const VERDICT_STATUSES: Statuses = {
  0: "closed, or closing within --tolerate",
  1: "open, or still closing",
  3: "unknown: a store could not be reached, or an entry could not be read",
};

/** Ends a command's help with its examples and exit statuses. */
export function withHelp(command: Command, examples: readonly string[], statuses: Statuses): Command {
  const all = Object.entries({ 2: "bad usage, bad config or a refusal; nothing was changed", ...statuses });
  const lines = [
    "",
    "Examples:",
    ...examples.map((line) => `  ${line}`),
    "",
    "Exit status:",
    ...all.map(([code, text]) => `  ${code}  ${text}`),
  ];
  return command.addHelpText("after", () => fitted(lines.join("\n")));
}

/** What every command that changes access takes. */
export function withChangeFlags(command: Command): Command {
  return command
    .option("--dry-run", "show what would change, and change nothing")
    .option("-y, --yes", "do not ask; needed where there is no terminal")
    .option("--reason <text>", "why, for the audit log")
    .option("--ticket <id>", "a ticket's id, for the audit log")
    .addOption(
      durationOption(
        "--settle <duration>",
        "wait this long for requests in flight, then look again (default: 5s, or 30s where a session could be written back)",
      ),
    );
}

export function withAliasFlags(command: Command): Command {
  return command
    .option("--also <app=name>", "the person's name in one app, in place of USER; may be repeated", alias)
    .option("--id <app=id>", "the person's id in one app, even of a deleted account; may be repeated", alias);
}

export function withTolerate(command: Command): Command {
  return command.addOption(
    durationOption("--tolerate <duration>", "exit 0 if all that remains ends by itself within this time"),
  );
}

export function maxSkewOption(): Option {
  return durationOption("--max-skew <duration>", "how far another clock may be from this host's").default(
    MAX_SKEW,
    "30s",
  );
}

export function scrubOption(): Option {
  return new Option("--scrub", "then remove deleted entries' bytes from disk; SQLite is locked meanwhile");
}

/** Its value is in milliseconds. */
export function durationOption(flags: string, description: string): Option {
  return new Option(flags, description).argParser((text) => {
    const duration = parseDuration(text);
    if (duration === undefined) throw new InvalidArgumentError(`Expected ${DURATION_HINT}.`);
    return duration;
  });
}

/** Its value is in epoch milliseconds. A duration counts from now, into the past or the future. */
export function timeOption(flags: string, description: string, direction: "past" | "future"): Option {
  return new Option(flags, description).argParser((text) => {
    const duration = text === "now" ? 0 : parseDuration(text);
    if (duration !== undefined) return Date.now() + (direction === "past" ? -duration : duration);
    const [, date = "", clock, zone] =
      /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d:?\d\d)?)?$/i.exec(text) ?? [];
    if (clock && !zone)
      throw new InvalidArgumentError("A time of day needs its zone: add Z for UTC, or an offset such as +02:00.");
    const time = Date.parse(`${date}T${clock ?? "00:00"}${/^[+-]/.test(zone ?? "") ? zone : "Z"}`);
    // Date.parse turns 30 February into March.
    if (!Number.isNaN(time) && new Date(date).toISOString().startsWith(date)) return time;
    throw new InvalidArgumentError(
      "Expected a date (2026-12-24, from midnight UTC), a time (2026-12-24T17:30Z) or a duration (2h).",
    );
  });
}

export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function alias(text: string, earlier: readonly Alias[] = []): Alias[] {
  const [, app, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (app === undefined || value === undefined)
    throw new InvalidArgumentError("Expected an app, an = and a value, as in shop=asmith.");
  return [...earlier, { app, value }];
}

export function personNamed(name: string): Person {
  if (name.trim() === "") throw new Refusal("a name cannot be empty");
  return { name: name.trim() };
}

/** Gives the one person their `--also` and `--id`. */
export function withAliases(
  everybody: readonly Person[],
  { also = [], id = [] }: AliasFlags,
  apps: readonly { name: string }[],
): Person[] {
  const people = uniqueBy(everybody, ({ name }) => name);
  const aliases = [
    ...also.map((each) => ({ ...each, by: "name" as const })),
    ...id.map((each) => ({ ...each, by: "id" as const })),
  ];
  if (aliases.length === 0) return people;
  if (people.length !== 1) throw new Refusal("--also and --id go with exactly one person");
  const stranger = aliases.find(({ app }) => !apps.some(({ name }) => name === app));
  if (stranger)
    throw new Refusal(`"${stranger.app}" is not among this command's apps: ${apps.map(({ name }) => name).join(", ")}`);
  return people.map((person) => ({ ...person, aliases }));
}

export function personWithAliases(name: string, flags: AliasFlags, apps: readonly { name: string }[]): Person {
  const person = personNamed(name);
  return withAliases([person], flags, apps)[0] ?? person;
}
