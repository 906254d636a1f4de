// Where an app runs, as its settings reader needs to know it: the variables that it starts with, and its view of files.
import { readText } from "../../stores/text.ts";
import type { FoundSettings } from "../found-settings.ts";
import { readEnv } from "./env.ts";
import { isFile } from "./files.ts";
import { COMPUTED, type Value } from "./values.ts";

export type Variables = ReadonlyMap<string, Value>;

/** Gives undefined for a variable that is known not to be set, and COMPUTED where that is not known. */
export type Environment = (name: string) => Value | undefined;

export interface Runtime {
  /** All that a compose file sets for the app. Undefined outside a container. */
  readonly container?: Variables;
  /** The variables of sessctl's own process, which count where no file sets one. */
  readonly shell?: Variables;
  /** Where this host has a path of the app's. Undefined if only the container has it. */
  onHost(path: string): string | undefined;
}

export const HOST: Runtime = { onHost: (path) => path };

/** The variables that the app ends up with. A later file wins, and no file replaces what the container sets. */
export function variablesOf(runtime: Runtime, envFiles: readonly string[], comment = /\s#/): Map<string, Value> {
  const files = envFiles.map((file) => runtime.onHost(file) ?? file).filter(isFile);
  const loaded = files.flatMap((file) => [...readEnv(file, comment)]);
  return new Map([...(runtime.shell ?? []), ...loaded, ...(runtime.container ?? [])]);
}

/**
 * A default in the code counts only if these variables are the app's own, which shows in their choosing its database.
 * Otherwise a service manager may set others, and the default be a developer's copy.
 */
export function readWithVariables(
  runtime: Runtime,
  variables: Variables,
  read: (environment: Environment) => FoundSettings,
): FoundSettings {
  const withDefaults = read((name) => variables.get(name));
  const choosesDatabase = (): boolean => variables.size > 0 && withDefaults.database !== read(() => undefined).database;
  return runtime.container || choosesDatabase() ? withDefaults : read((name) => variables.get(name) ?? COMPUTED);
}

/** The content of a file that a variable such as DB_PASSWORD_FILE names. Only a compose file is trusted to name one. */
export function secretIn(runtime: Runtime, variable: string): Value {
  const path = runtime.container?.get(variable);
  const file = typeof path === "string" ? runtime.onHost(path) : undefined;
  return file !== undefined && isFile(file) ? readText(file).replace(/\n+$/, "") : COMPUTED;
}
