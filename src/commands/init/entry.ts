// Turns what `init` found into an app's entry, as lines of YAML.
import { relative } from "node:path";
import { Document, isCollection, isPair, visit } from "yaml";
import type { Json } from "../../model/holding.ts";
import { groupBy } from "../../model/lists.ts";
import type { Discovery } from "./discover.ts";
import type { Guess } from "./draft/guess.ts";

/** An app's part of the config, and the files that it refers to for its passwords. */
export interface Entry {
  readonly lines: readonly string[];
  /** By path from the config's folder. */
  readonly secrets: ReadonlyMap<string, string>;
}

const ADDRESS_KEYS = ["settings", "server", "database", "sessions", "redis", "folder"];

export function entryOf(name: string, found: Discovery, folder: string): Entry {
  const secrets = new Map<string, string>();
  const refer = (label: string, secret: string): string => {
    const path = `.sessctl/${name}.${label}.secret`;
    secrets.set(path, secret);
    return `\${file:${path}}`;
  };
  const portable = (label: string, map: object): object => {
    const entries = Object.entries(map).map(([key, value]) => [
      key,
      ADDRESS_KEYS.includes(key) && typeof value === "string"
        ? withoutPassword(shortened(value, folder), (secret) => refer(`${label}${key}`, secret))
        : value,
    ]);
    return Object.fromEntries(entries);
  };

  const profile = found.profileFile?.replace(`${folder}/`, "./") ?? found.profile;
  const { settingsFile: settings, service, database, sessions, draft } = found;
  const hidden = Object.entries(found.secrets).map(([key, secret]) => [key, refer(key, secret)]);
  const options = { ...found.options, ...Object.fromEntries(hidden) };
  const lines = yaml(portable("", { profile, ...found.addresses, settings, service, database, sessions }));
  lines.push(...section("options", yaml(options)));
  const overrides = section("overrides", yaml(found.overrides ?? {}));
  if (overrides.length > 0)
    lines.push("# What the settings say where this entry knows better. Each run checks that they still do.");
  lines.push(...overrides);

  const guesses = draft?.guesses ?? [];
  const bySection = groupBy(guesses, ({ write }) => write?.at[0]);
  const written = ({ write, doubt }: Guess): string[] => {
    if (!write) return [];
    const [part, key] = write.at;
    const own = yaml({ [key]: part === "sources" ? portable(`${key}.`, write.value as object) : write.value }, part);
    return doubt === undefined ? own : [`Unsure: ${doubt.replace(/[^ -~]/g, "?")}.`, ...own].map((line) => `# ${line}`);
  };
  if (draft)
    lines.push(
      ...section("accounts", [...yaml(draft.accounts), ...(bySection.get("accounts") ?? []).flatMap(written)]),
    );
  lines.push(...section("sources", (bySection.get("sources") ?? []).flatMap(written)));
  if (draft) lines.push(...yaml({ drafted: true }));
  const unsure = guesses.flatMap(({ subject, doubt }): [string, Json][] => (doubt ? [[subject, doubt]] : []));
  if (unsure.length > 0) lines.push("# Each of these is an exposure until it is mapped or listed under ignore.");
  lines.push(...section("unsure", yaml(Object.fromEntries(unsure))));
  if (found.ignore?.length) lines.push(...yaml({ ignore: found.ignore }));
  return { lines: [...yaml({ [name]: 0 }).map((line) => line.replace(/ 0$/, "")), ...indented(lines)], secrets };
}

function section(key: string, lines: readonly string[]): string[] {
  if (lines.length === 0) return [];
  // A key with only comments under it would be null.
  return [`${lines.every((line) => line.startsWith("#")) ? "# " : ""}${key}:`, ...indented(lines)];
}

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

/** One line for each key, or for each key of a source. */
function yaml(map: object, part?: string): string[] {
  if (Object.keys(map).length === 0) return [];
  const document = new Document(map, { aliasDuplicateObjects: false });
  visit(document, (_key, node, path) => {
    if (isCollection(node)) node.flow = path.filter(isPair).length > (part === "sources" ? 1 : 0);
  });
  const text = document.toString({ lineWidth: 0 }).replace(/: \[ (.*) \]$/gm, ": [$1]");
  return text.trimEnd().split("\n");
}

/** A path inside the config's folder is written from there, so that the two can move together. */
function shortened(address: string, folder: string): string {
  const [, scheme = "", path = ""] = /^(sqlite:)?(\/.*)$/s.exec(address) ?? [];
  return path.startsWith(`${folder}/`) ? `${scheme}${relative(folder, path)}` : address;
}

function withoutPassword(address: string, refer: (secret: string) => string): string {
  if (/[?&]\w*password=(?!\$\{)/i.test(address)) return refer(address);
  const [, before, password = "", after] = /^([\w+]+:\/\/[^:/@]*:)([^/]+)(@.*)$/s.exec(address) ?? [];
  if (before === undefined || password.startsWith("${")) return address;
  const plain = decodeURIComponent(password);
  // A file's content is trimmed when it is read.
  return plain === plain.trim() ? `${before}${refer(plain)}${after}` : refer(address);
}
