// The rules of a profile file that its schema cannot state. Such a file may come from a stranger, and sessctl runs as root.

import type { Conditional } from "../../sources/mapping.ts";
import type { Engines } from "../sessions/engines.ts";
import { PLACEHOLDER } from "./options.ts";
import { type ProfileFile, storesIn } from "./schema.ts";

export interface Fault {
  readonly path: readonly string[];
  readonly message: string;
}

/** Each key that takes an address, with the kind of store that it needs. */
export const PLACES = { database: "sql", folder: "folder", file: "file", redis: "redis" } as const;
/** Leaving these out is safe: nothing ends early, and no edit reaches further. */
const MAY_BE_UNSET = ["limit", "zone", "lasts"];
const ACCOUNT_SOURCES = ["enabled", "password", "address"];

function* nodesOf(value: unknown, path: readonly string[] = []): Generator<[readonly string[], unknown]> {
  yield [path, value];
  if (typeof value !== "object" || value === null) return;
  for (const [key, each] of Object.entries(value)) yield* nodesOf(each, [...path, key]);
}

/** Looks at the file as it is written, before its schema does. */
export function* faultsInText(data: Pick<ProfileFile, "options">, derived: readonly string[]): Generator<Fault> {
  const specs = new Map(Object.entries(data.options ?? {}));
  for (const [path, value] of nodesOf(data)) {
    const key = path.at(-1) ?? "";
    const text = typeof value === "string" ? value : "";
    if (`${key} ${text}`.includes("${"))
      yield { path, message: `a profile holds no \${…}; that belongs in the config` };
    if (["options", "settings", "recognise", "define"].includes(path[0] ?? "")) continue;
    for (const [whole, name = ""] of text.matchAll(PLACEHOLDER)) {
      const spec = specs.get(name);
      const mayLackValue = spec && spec.default === undefined && !spec.required && !spec.from;
      if (spec?.secret) yield { path, message: `${whole} is secret, and could be shown from here` };
      else if (!spec && key === "table" && !derived.includes(name))
        yield { path, message: `${whole} is not one of the profile's options` };
      else if (mayLackValue && !(whole === text && MAY_BE_UNSET.includes(key))) {
        yield { path, message: `${whole} may be unset; give that option a default, or required: true` };
      }
    }
  }
}

/** `options` are the names of all the profile's options, and `taken` the keys that every app's entry has. */
export function* faultsIn(file: ProfileFile, options: readonly string[], taken: readonly string[]): Generator<Fault> {
  const stores = storesIn(file);
  const { sessions, settings } = file;
  const engines = sessions?.use === "engines" ? (sessions as Engines) : undefined;
  const sources = [...ACCOUNT_SOURCES, ...Object.keys(file.sources ?? {}), ...(sessions ? ["sessions"] : [])];
  function* among(
    known: readonly string[],
    what: string,
    path: readonly string[],
    names: readonly string[],
  ): Generator<Fault> {
    for (const name of names.filter((each) => !known.includes(each))) {
      yield { path, message: `"${name}" is not one of the profile's ${what}` };
    }
  }

  for (const [name, kinds] of Object.entries(file.stores ?? {})) {
    const isTaken = taken.includes(name) || options.includes(name) || name === "app";
    if (isTaken) yield { path: ["stores", name], message: "this name is taken; choose another" };
    if (name === "database" && kinds !== "sql") yield { path: ["stores", name], message: "expected sql" };
  }
  for (const name of new Set(sources.filter((each, index) => sources.indexOf(each) < index))) {
    yield { path: ["sources", name], message: "accounts or sessions makes a source of this name; choose another" };
  }
  const mapped = [
    ...Object.entries(file.sources ?? {}).map(([name, source]) => ({ at: ["sources", name], source })),
    ...Object.entries(engines?.engines ?? {}).map(([name, source]) => ({ at: ["sessions", "engines", name], source })),
  ];
  for (const { at, source } of mapped) {
    if (source.stop) yield { path: [...at, "stop"], message: "a profile holds no command; that belongs in the config" };
    for (const [place, kind] of Object.entries(PLACES)) {
      const value = source[place as keyof typeof PLACES];
      const fitting = Object.keys(stores).filter((name) => stores[name]?.any.includes(kind));
      if (value === undefined || fitting.some((name) => value === `{${name}}`)) continue;
      yield {
        path: [...at, place],
        message: `a profile holds no address; declare a ${kind} under stores, and write "{ITS_NAME}"`,
      };
    }
  }
  for (const [path, value] of nodesOf(file)) {
    if (!["when", "unless"].includes(path.at(-1) ?? "") || path[0] === "define") continue;
    const { option = {}, store, source = [] }: NonNullable<Conditional["when"]> = Object(value);
    yield* among(options, "options", [...path, "option"], Object.keys(option));
    yield* among(Object.keys(stores), "stores", [...path, "store"], [store ?? []].flat());
    yield* among(sources, "sources", [...path, "source"], [source].flat());
  }
  for (const key of ["blockedWhenDisabled", "neverWrittenBack"] as const)
    yield* among(sources, "sources", [key], file[key] ?? []);
  yield* among(options, "options", ["sessionsElsewhere"], Object.keys(file.sessionsElsewhere ?? {}));
  const prefixes = Object.keys(file.recognise ?? {}).flatMap((table) => [...table.matchAll(PLACEHOLDER)]);
  yield* among(
    options,
    "options",
    ["recognise"],
    prefixes.flatMap(([, name]) => name ?? []),
  );
  if (typeof settings === "object")
    yield* among(options, "options", ["settings", "options"], Object.keys(settings.options ?? {}));
  const needsStore = sessions?.use === "php" && !stores.sessions;
  if (needsStore) yield { path: ["sessions"], message: "expected a store named sessions under stores" };
  if (engines) {
    yield* among(options, "options", ["sessions", "lifetime"], [engines.lifetime ?? []].flat());
    const spec = file.options?.[String(engines.option)];
    const isNeverMissed = spec && (spec.decides !== undefined || spec.default !== undefined || spec.required);
    if (!isNeverMissed)
      yield { path: ["sessions", "option"], message: "expected an option with decides, default or required" };
  }
}
