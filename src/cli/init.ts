import { basename, dirname, resolve } from "node:path";
import type { Command } from "commander";
import { type Discovery, discover, optionValue, type Request } from "../commands/init/discover.ts";
import { entryOf } from "../commands/init/entry.ts";
import { discoverSystem } from "../commands/init/system.ts";
import { addEntry, appsIn } from "../commands/init/write.ts";
import { configPath } from "../config/config.ts";
import { isFile } from "../kit/settings/files.ts";
import { messageOf, Refusal } from "../model/errors.ts";
import { type InitResult, initText } from "../output/init.ts";
import { packagePath } from "../package.ts";
import type { Context } from "./context.ts";
import { repeated, withHelp } from "./flags.ts";
import { Dialogue } from "./init-dialogue.ts";
import { action } from "./run.ts";

interface InitFlags {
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
    .argument("[folder]", "the app's folder, or its settings file")
    .option("--database <url>", "sqlite:PATH, postgres://… or mysql://…")
    .option("--sessions <url|path>", "where sessions are, if not in the database: a folder, Redis or another database")
    .option("--server <url>", "a directory, or a database server whose own logins are meant")
    .option("--via <command>", "what reaches a host, such as 'ssh root@web1'")
    .option("--name <name>", "what to call the app (default: after its folder or database)")
    .option("--profile <name|file>", "use this profile, whatever the app looks like")
    .option("--option <key=value>", "set a profile's option; may be repeated", repeated)
    .option("-y, --yes", "ask nothing; doubtful guesses are written commented out")
    .action(
      action<InitFlags, [string | undefined]>(async (context, flags, folder) => {
        const { terminal } = context;
        const path = configPath(flags.config);
        const home = dirname(resolve(path));
        const taken = appsIn(path);
        const problemWith = (name: string): string | undefined => {
          if (!/^\w[\w.-]{0,63}$/.test(name))
            return "a name has up to 64 letters, digits, dots, dashes and underscores";
          return taken.includes(name) ? `${path} already has an app "${name}"` : undefined;
        };
        const dialogue = terminal.canPrompt && !flags.yes ? new Dialogue(terminal) : undefined;
        const isBare = [folder, flags.database, flags.server, flags.via].every((given) => given === undefined);
        const start = isBare ? ((await dialogue?.start()) ?? ".") : folder;
        const request = requestOf(flags, start);
        const addresses = addressesOf(flags, start);

        const discovered = await (addresses
          ? discoverSystem(addresses, request, home, dialogue)
          : discover(request, home, dialogue));
        const found = (await dialogue?.decide(discovered)) ?? discovered;
        const usual = usualName(request, found);
        const mustAskName = isBare || problemWith(usual) !== undefined;
        const name = flags.name ?? (mustAskName ? await dialogue?.name(usual, problemWith) : undefined) ?? usual;
        const problem = problemWith(name);
        if (problem) throw new Refusal(`${problem}; choose another with --name`);

        const entry = entryOf(name, found, home);
        addEntry(path, entry, packagePath("dist/config.schema.json"));
        const guesses = found.draft?.guesses ?? [];
        const result: InitResult = {
          config: path,
          app: name,
          profile: found.profile,
          settingsFile: found.settingsFile,
          entry: entry.lines.join("\n"),
          secretFiles: [...entry.secrets.keys()].map((file) => resolve(home, file)),
          unsure: guesses.flatMap(({ subject, doubt }) => (doubt ? [{ name: subject, reason: doubt }] : [])),
          notes: [
            ...(found.draft?.notes ?? []),
            ...aboutUndeclared(name, found),
            ...(await aboutSessions(context, name)),
          ],
        };
        return { result, status: 0, text: () => initText(result, flags.config) };
      }),
    );
  withHelp(
    command,
    [
      "sessctl init",
      "sessctl init /var/www/blog",
      `sessctl init --database '\${SHOP_URL}' --sessions /var/lib/php/sessions --name shop --yes`,
      "sessctl init --server 'ldaps://ldap.example.com?ca=ca.pem' --name directory",
    ],
    { 0: "the app was added", 3: "a store could not be reached or read; nothing was written" },
  );
}

/** Reads the new entry's session stores, so that the journal remembers those that show a session. */
async function aboutSessions(context: Context, name: string): Promise<string[]> {
  try {
    const [app] = await context.apps([name]);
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
  const isDatabase = /^(sqlite:|[\w+]+:\/\/|\$\{)|\.(db|sqlite3?)$/.test(start ?? "");
  return {
    place: start === undefined || isDatabase ? undefined : resolve(start),
    database: database ?? (isDatabase ? start : undefined),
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
    throw new Refusal("a server or a host is an entry of its own; run init once more for the other address");
  }
  return { server: isDirectory ? start : server, via: via?.trim().split(/\s+/) };
}

function usualName({ place }: Request, { database = "", profile }: Discovery): string {
  const fromDatabase = /^(?:sqlite:.*|[\w+]+:\/\/[^/]*)\/([\w-]+)[^/]*?(?:\?.*)?$/.exec(database)?.[1];
  const name = place === undefined || isFile(place) ? fromDatabase : basename(place);
  const usable = name
    ?.toLowerCase()
    .replace(/[^\w.-]+/g, "-")
    .replace(/^\W+/, "")
    .slice(0, 64);
  return usable && !/^(html|www|public(_html)?|htdocs|current|db)$/.test(usable)
    ? usable
    : profile.replace("custom", "app");
}
