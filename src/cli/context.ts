// The config, apps and journal of one command.
import { hostname, userInfo } from "node:os";
import manifest from "../../package.json" with { type: "json" };
import { type ConfiguredApp, configuredApps } from "../config/apps.ts";
import { type Config, configPath, journalOf, loadConfig } from "../config/config.ts";
import { rememberProven } from "../config/evidence/session-stores.ts";
import { appsNamed } from "../config/hosts.ts";
import { type OpenJournal, openJournal } from "../journal/open.ts";
import { debug, debugTo } from "../model/debug.ts";
import type { Env } from "../model/env.ts";
import type { Journal } from "../model/journal.ts";
import type { Secret } from "../model/secret.ts";
import { plainLines } from "../output/text.ts";
import type { GlobalFlags } from "./flags.ts";
import type { Terminal } from "./terminal.ts";

/** What a command may open. Each is opened on demand, and closed when the command ends. */
export class Context {
  readonly now: () => number = Date.now;
  #config: Config | undefined;
  #apps: ConfiguredApp[] | undefined;
  readonly #journals: OpenJournal[] = [];
  #writable: Journal | undefined;
  #readable: Promise<Journal> | undefined;

  constructor(
    readonly flags: GlobalFlags,
    readonly terminal: Terminal,
    /** Aborted by Ctrl-C or SIGTERM. */
    readonly signal: AbortSignal,
  ) {
    debugTo(flags.debug ? (line) => terminal.show(plainLines(line)) : undefined);
  }

  get config(): Config {
    this.#config ??= loadConfig(configPath(this.flags.config));
    return this.#config;
  }

  /** For what follows the command's own work, which has already reported a bad config. */
  get configIfReadable(): Config | undefined {
    try {
      return this.config;
    } catch {
      return undefined;
    }
  }

  /** Those named with `--app`, or all. */
  async apps(names: readonly string[] = this.flags.app ?? []): Promise<ConfiguredApp[]> {
    this.#apps ??= await configuredApps(this.config, names, this.now, () => this.#anyJournal());
    return this.#apps;
  }

  async env(
    mode: "read" | "write",
    { reason, ticket }: { readonly reason?: string; readonly ticket?: string } = {},
  ): Promise<Env> {
    const journal = await openJournal({ ...journalOf(this.config), mode });
    this.#journals.push(journal);
    if (mode === "write") this.#writable = journal;
    const only = this.flags.app && appsNamed(this.config.apps, this.flags.app);
    const leftOut = Object.keys(this.config.apps).filter((name) => only && !only.includes(name));
    return {
      journal,
      accepted: this.config.accepted,
      leftOut: leftOut.length > 0 ? leftOut : undefined,
      by: { operator: operator(), host: hostname(), reason, ticket },
      signal: this.signal,
      profiles: () => profilesOf(this.#apps ?? []),
      now: this.now,
      progress: (app, doing) => {
        debug(`${app}: ${doing}`);
        this.terminal.progress(app, doing);
      },
    };
  }

  /** Files the session stores that have shown a session to this command. */
  async rememberStores(): Promise<void> {
    const proven = new Map<string, Secret[]>();
    for (const { name, sessionStores } of this.#apps ?? []) {
      const stores = await sessionStores?.newlyProven().catch(() => []);
      if (stores?.length) proven.set(name, stores);
    }
    if (proven.size > 0) await rememberProven(this.#writable ?? (await this.env("write")).journal, proven);
  }

  #anyJournal(): Promise<Journal> {
    const open = this.#writable ?? this.#journals[0];
    this.#readable ??= open ? Promise.resolve(open) : this.env("read").then(({ journal }) => journal);
    return this.#readable;
  }

  async close(): Promise<void> {
    await Promise.allSettled(
      [...(this.#apps ?? []).map(({ site }) => site), ...this.#journals].map((each) => each.close()),
    );
  }
}

function profilesOf(apps: readonly ConfiguredApp[]): ReturnType<NonNullable<Env["profiles"]>> {
  const entries = apps.flatMap(({ name: app, profile }) => {
    if (!profile) return [];
    const { name, file } = profile;
    return [[app, { name, hash: file?.hash, version: file && !file.hasCode ? undefined : manifest.version }]];
  });
  return Object.fromEntries(entries);
}

/** Under sudo everybody is root, which tells an auditor nothing. */
function operator(): string {
  const { SESSCTL_OPERATOR, SUDO_USER } = process.env;
  try {
    return SESSCTL_OPERATOR || SUDO_USER || userInfo().username;
  } catch {
    // Containers often run as an id that has no name.
    return `uid ${process.getuid?.()}`;
  }
}
