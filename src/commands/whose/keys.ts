// Finds the keys with which an app encrypts its cookies or peppers its hashes.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { ConfiguredApp } from "../../config/apps.ts";
import { readEnv } from "../../kit/settings/env.ts";
import { unique } from "../../model/lists.ts";

const OPTIONS = ["appKey", "previousKeys"];
const VARIABLES = ["APP_KEY", "APP_PREVIOUS_KEYS", "AUTH_SECRET", "NEXTAUTH_SECRET"];
const ENV_FILES = [".env", ".env.local", ".env.production", ".env.production.local"];

export interface AppKeys {
  /** From the app's entry, and from the `.env` files beside its settings. What they open is this app's. */
  readonly own: readonly Buffer[];
  /** Those, and the keys in sessctl's environment, which may be any app's. */
  readonly all: readonly Buffer[];
}

export function keysOf({ config, site }: ConfiguredApp): AppKeys {
  const options = (config.options ?? {}) as Record<string, unknown>;
  const settings = config.settings === undefined ? [] : [site.path(config.settings)];
  const files = settings
    .flatMap((path) => [path, dirname(path)])
    .flatMap((at) => ENV_FILES.map((name) => join(at, name)));
  const own = [...OPTIONS.map((name) => options[name]), ...files.filter(existsSync).flatMap(keysInFile)];
  return { own: decoded(own), all: decoded([...own, ...VARIABLES.map((name) => process.env[name])]) };
}

/** A file that this user may not read gives no key, and the result then says that one is missing. */
function keysInFile(file: string): unknown[] {
  try {
    const variables = readEnv(file, /\s#/);
    return VARIABLES.map((name) => variables.get(name));
  } catch {
    return [];
  }
}

function decoded(values: readonly unknown[]): Buffer[] {
  const keys = values.flatMap((value) => (typeof value === "string" ? value.split(",") : [])).map((key) => key.trim());
  return unique(keys.filter(Boolean)).map((key) =>
    key.startsWith("base64:") ? Buffer.from(key.slice("base64:".length), "base64") : Buffer.from(key),
  );
}
