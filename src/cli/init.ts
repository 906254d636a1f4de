// The `init` command: adds the apps that it finds to the config.
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Command } from "commander";
import { problemWithStore } from "../commands/init/addresses.ts";
import { candidatesFor, type Discovery, discover, type Request } from "../commands/init/discover.ts";
import { entryOf } from "../commands/init/entry.ts";
import { usualName } from "../commands/init/name.ts";
import { findPlaces, type Place } from "../commands/init/places.ts";
import { optionValue } from "../commands/init/questions.ts";
import type { AddedApp, InitResult } from "../commands/init/result.ts";
import { discoverSystem } from "../commands/init/system.ts";
import { addEntry, appsIn } from "../commands/init/write.ts";
import { configPath } from "../config/config.ts";
import { Cancelled, messageOf, Refusal } from "../model/errors.ts";
import { initText } from "../output/init.ts";
import { plain } from "../output/text.ts";
import { packagePath } from "../package.ts";
import type { Context } from "./context.ts";
import { type GlobalFlags, repeated, withHelp } from "./flags.ts";
import { Dialogue } from "./init-dialogue.ts";
import { action, type Outcome } from "./run.ts";

const DATABASE = /^(sqlite:|[\w+]+:\/\/|\$\{)|\.(db|sqlite3?)$/;

interface InitFlags extends GlobalFlags {
  readonly service?: string;
  readonly database?: string;
  readonly sessions?: string;
  readonly server?: string;
  readonly via?: string;
  readonly name?: string;
  readonly profile?: string;
  readonly option?: readonly string[];
  readonly yes?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command("init")
    .description("recognise an app from its folder or its schema, and add it to the config")
    .argument("[folder]", "the app's folder, its settings file, or a compose file")
    .option("--service <name>", "only this service of the compose file")
    .option("--database <url>", "sqlite:PATH, postgres://… or mysql://…")
    .option("--sessions <url|path>", "where sessions are, if not in the database: a folder, Redis or another database")
    .option("--server <url>", "a directory, or a database server whose own logins are meant")
    .option("--via <command>", "what reaches a host, such as 'ssh root@web1'")
    .option("--name <name>", "what to call the app (default: after its folder or database)")
    .option("--profile <name|file>", "use this profile, whatever the app looks like")
    .option("--option <key=value>", "set a profile's option; may be repeated", repeated)
    .option("-y, --yes", "ask nothing; doubtful guesses are written commented out")
    .action(action<InitFlags, [string | undefined]>(init));
  withHelp(
    command,
    [
      "sessctl init",
      "sessctl init /var/www/blog",
      `sessctl init --database '\${SHOP_URL}' --sessions /var/lib/php/sessions --name shop --yes`,
      "sessctl init --server 'ldaps://ldap.example.com?ca=ca.pem' --name directory",
    ],
    {
      0: "every app was added",
      1: "only some of a compose file's apps were added",
      3: "a store could not be reached or read; nothing was written",
    },
  );
}

async function init(context: Context, flags: InitFlags, folder: string | undefined): Promise<Outcome> {
  const config = configPath(flags.config);
  const home = dirname(resolve(config));
  const present = [...appsIn(config).values()];
  const dialogue = context.terminal.canPrompt && !flags.yes ? new Dialogue(context.terminal) : undefined;
  const isBare = [folder, flags.database, flags.server, flags.via].every((given) => given === undefined);
  const start = isBare ? ((await dialogue?.start((answer) => problemWithStart(answer, home))) ?? ".") : folder;
  const [request, addresses] = [requestOf(flags, start), addressesOf(flags, start)];
  const path = start === undefined || DATABASE.test(start) ? undefined : resolve(start);
  const found = addresses
    ? [{}]
    : await findPlaces(path, flags.service, await candidatesFor(flags.profile), dialogue?.liveFile.bind(dialogue));
  const places = stillToAdd(found, flags, ({ compose }) =>
    present.some(
      ({ settings, service }) => service === compose?.service && resolve(home, `${settings}`) === compose?.file,
    ),
  );

  const added: AddedApp[] = [];
  const skipped: { service: string; reason: string }[] = [];
  for (const place of places) {
    const service = place.compose?.service ?? String(place.path);
    try {
      if (places.length > 1 && dialogue) context.terminal.show(plain(`Service ${service}`));
      const discovered = await (addresses
        ? discoverSystem(addresses, request, home, dialogue)
        : discover(request, place, home, dialogue));
      const decided = (await dialogue?.decide(discovered)) ?? discovered;
      const usual = usualName(place, decided);
      const name = await nameFor(config, flags.name, { ...usual, isSure: usual.isSure && !isBare }, dialogue);
      added.push(add(config, name, decided));
    } catch (error) {
      if (places.length === 1 || error instanceof Cancelled) throw error;
      skipped.push({ service, reason: messageOf(error) });
    }
  }
  const names = added.map(({ app }) => app);
  const [first, ...others] = await Promise.all(
    added.map(async (each) => ({
      ...each,
      notes: [...each.notes, ...(await aboutSessions(context, each.app, names))],
    })),
  );
  if (!first) throw new Refusal(skipped.map(({ service, reason }) => `${service}: ${reason}`).join("\n"));
  const result: InitResult = { config, ...first, ...(places.length > 1 && { others, skipped }) };
  return { result, status: skipped.length > 0 ? 1 : 0, text: () => initText(result, flags.config) };
}

async function problemWithStart(answer: string, home: string): Promise<string | undefined> {
  if (/^ldaps?:/i.test(answer)) return undefined;
  if (DATABASE.test(answer)) return problemWithStore("database", answer, home);
  return existsSync(answer) ? undefined : "There is no such folder or file.";
}

/** A second run on a compose file adds only what the first could not. */
function stillToAdd(found: readonly Place[], flags: InitFlags, isInConfig: (place: Place) => boolean): Place[] {
  const places = found.filter((place) => !isInConfig(place));
  const services = (all: readonly Place[]): string =>
    all.map(({ compose, path }) => compose?.service ?? path).join(", ");
  if (places.length === 0) throw new Refusal(`the config already has ${services(found)}`);
  if (places.length > 1 && (flags.name ?? flags.database ?? flags.sessions ?? flags.option) !== undefined) {
    throw new Refusal(`these flags are for one app; add --service with one of ${services(places)}`);
  }
  return places;
}

async function nameFor(
  config: string,
  given: string | undefined,
  usual: { name?: string; isSure: boolean },
  dialogue: Dialogue | undefined,
): Promise<string> {
  const taken = appsIn(config);
  const problemWith = (name: string): string | undefined => {
    if (!/^\w[\w.-]{0,63}$/.test(name)) return "a name has up to 64 letters, digits, dots, dashes and underscores";
    return taken.has(name) ? `${config} already has an app "${name}"` : undefined;
  };
  const mustAsk = !usual.isSure || problemWith(usual.name ?? "") !== undefined;
  const name = given ?? (mustAsk ? await dialogue?.name(usual.name, problemWith) : undefined) ?? usual.name ?? "";
  const problem = problemWith(name);
  if (problem) throw new Refusal(`${problem}; choose another with --name`);
  return name;
}

function add(config: string, name: string, found: Discovery): AddedApp {
  const home = dirname(resolve(config));
  const entry = entryOf(name, found, home);
  addEntry(config, entry, packagePath("dist/config.schema.json"));
  const guesses = found.draft?.guesses ?? [];
  return {
    app: name,
    profile: found.profile,
    settingsFile: found.settingsFile,
    entry: entry.lines.join("\n"),
    secretFiles: [...entry.secrets.keys()].map((file) => resolve(home, file)),
    unsure: guesses.flatMap(({ subject, doubt }) => (doubt ? [{ name: subject, reason: doubt }] : [])),
    notes: [...(found.notes ?? []), ...(found.draft?.notes ?? []), ...aboutUndeclared(name, found)],
  };
}

/** Reads the new entry's session stores, so that the journal remembers those that show a session. */
async function aboutSessions(context: Context, name: string, added: readonly string[]): Promise<string[]> {
  try {
    const app = (await context.apps(added)).find((each) => each.name === name);
    await app?.open();
    return ((await app?.sessionStores?.exposures()) ?? []).map(
      ({ summary }) => `${summary} Sign in, then run sessctl doctor.`,
    );
  } catch (error) {
    return [`The sessions could not be read: ${messageOf(error)}.`];
  }
}

function aboutUndeclared(app: string, { profile, profileFile, undeclared = [] }: Discovery): string[] {
  if (undeclared.length === 0) return [];
  return [
    `No store shows these settings of the app: ${undeclared.join(", ")}. Each keeps the verdict open until it is set under apps.${app}.options; see ${profileFile ?? `docs/apps/${profile}.md`}.`,
  ];
}

function requestOf({ database, sessions, profile, option = [] }: InitFlags, start: string | undefined): Request {
  const options = option.map((text) => {
    const [, key, value = ""] = /^(\w+)=(.*)$/s.exec(text) ?? [];
    if (key === undefined) throw new Refusal("--option takes KEY=VALUE, as in --option prefix=wp_");
    return [key, optionValue(value)];
  });
  return {
    database: database ?? (DATABASE.test(start ?? "") ? start : undefined),
    sessions,
    profile,
    options: Object.fromEntries(options),
  };
}

/** Undefined unless the operator names a system that has no app folder and no app database. */
function addressesOf(
  { server, via, database, sessions }: InitFlags,
  start: string | undefined,
): Discovery["addresses"] {
  const isDirectory = /^ldaps?:\/\//i.test(start ?? "");
  if (server === undefined && via === undefined && !isDirectory) return undefined;
  if ((isDirectory ? server : start) ?? database ?? sessions) {
    throw new Refusal("a server or a host is an entry of its own; run init once more for the other one");
  }
  return { server: isDirectory ? start : server, via: via?.trim().split(/\s+/) };
}
