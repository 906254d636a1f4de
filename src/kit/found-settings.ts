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
}

/** A value that the files do not settle. */
export interface Computed {
  /** `database`, `sessions`, or the name of an option. */
  readonly key: string;
  readonly reason: string;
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
  };
}
