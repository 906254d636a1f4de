// What a settings reader finds in an app's own files, and the helpers that every reader uses to put it together.
import { Refusal } from "../model/errors.ts";
import type { Json } from "../model/holding.ts";

/** What an app's own settings files say, read without running them. The addresses hold their passwords. */
export interface FoundSettings {
  readonly file: string;
  readonly database?: string;
  /** A Redis URL or a folder. */
  readonly sessions?: string;
  readonly options: Readonly<Record<string, Json>>;
  /** Options that must stay out of the config file. */
  readonly secrets: Readonly<Record<string, string>>;
  readonly computed: readonly Computed[];
  /** A Redis that the app uses for something, which may be its sessions. */
  readonly redis?: string;
  /** What the settings of an app with no profile seem to say of its sessions. */
  readonly sessionFolder?: string;
  readonly sessionPrefix?: string;
  /** Everything that the settings let sign somebody in, whether the profile knows it or not. */
  readonly backends?: readonly Backend[];
  /** A file that the app would load in production in place of `file`, and that says something else. */
  readonly rival?: string;
}

/** Whether the settings name a database, even one that they do not settle. */
export function hasDatabase({ database, computed }: FoundSettings): boolean {
  return database !== undefined || computed.some(({ key }) => key === "database");
}

/** An authentication backend, guard, middleware or API class. */
export interface Backend {
  /** Where it is listed, such as AUTHENTICATION_BACKENDS. */
  readonly setting: string;
  readonly name: string;
}

/** Several files could be the live settings, and they disagree. */
export class Ambiguous extends Refusal {
  constructor(readonly files: readonly string[]) {
    super(`these settings disagree; give init the file that the running app uses:\n  ${files.join("\n  ")}`);
  }
}

/** A value that the files do not settle. */
export interface Computed {
  /** `database`, `sessions`, or the name of an option. */
  readonly key: string;
  readonly reason: string;
  /** The store's address inside a container, which does not reach it from this host. */
  readonly inContainer?: string;
}

/** Thrown while working a value out. The message names a setting and never quotes a secret. */
export class Unsettled extends Error {}

type Lazy<T> = () => T | undefined;

/** Works out each value on its own, so that one computed setting costs only what depends on it. */
export function collect(
  file: string,
  wanted: {
    database: Lazy<string>;
    sessions: Lazy<string>;
    options: Record<string, Lazy<Json>>;
    secrets?: Record<string, Lazy<string>>;
    backends?: readonly Backend[];
  },
): FoundSettings {
  const computed: Computed[] = [];
  const settle = <T>(values: Record<string, Lazy<T>>): Record<string, T> => {
    const settled: Record<string, T> = {};
    for (const [key, read] of Object.entries(values)) {
      try {
        const value = read();
        if (value !== undefined) settled[key] = value;
      } catch (error) {
        if (!(error instanceof Unsettled)) throw error;
        computed.push({ key, reason: error.message });
      }
    }
    return settled;
  };
  return {
    file,
    ...settle({ database: wanted.database, sessions: wanted.sessions }),
    options: settle(wanted.options),
    secrets: settle(wanted.secrets ?? {}),
    computed,
    ...(Boolean(wanted.backends?.length) && { backends: wanted.backends }),
  };
}

/** For options that the profile is safe without. They are not worth a question. */
export function ifSettled<T>(read: Lazy<T>): Lazy<T> {
  return () => {
    try {
      return read();
    } catch (error) {
      if (error instanceof Unsettled) return undefined;
      throw error;
    }
  };
}

/** Reads the `named` file, or else the candidates, which must agree. The first candidate is production's. */
export function readLive(
  candidates: readonly string[],
  named: string | undefined,
  read: (file: string) => FoundSettings,
): FoundSettings | undefined {
  const [preferred] = candidates;
  const file = named ?? preferred;
  if (file === undefined) return undefined;
  const found = read(file);
  const content = (settings: FoundSettings): string => JSON.stringify({ ...settings, file: undefined });
  const disagrees = (other: string): boolean => other !== file && content(read(other)) !== content(found);
  if (named === undefined && candidates.some(disagrees)) throw new Ambiguous(candidates);
  return preferred !== undefined && disagrees(preferred) ? { ...found, rival: preferred } : found;
}
