// Adds an entry to the config, and leaves the rest of the file as it is.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { isMap, isScalar, parseDocument, YAMLMap } from "yaml";
import * as z from "zod";
import { YamlFile } from "../../config/file.ts";
import { Refusal } from "../../model/errors.ts";
import { causeOf, createPrivateFolder, replaceFile } from "../../stores/files.ts";
import { MOST_TEXT_BYTES } from "../../stores/text.ts";
import type { Entry } from "./entry.ts";

const PLACEHOLDER = "sessctl-new-app";

/** The apps that the config has already. A config that cannot be read is a Refusal. */
export function appsIn(path: string): Map<string, { settings?: unknown; service?: unknown }> {
  if (!existsSync(path)) return new Map();
  const shape = z.looseObject({ apps: z.record(z.string(), z.unknown()).nullish() }).nullish();
  const apps = new YamlFile(path).read([], shape, "all")?.apps ?? {};
  return new Map(Object.entries(apps).map(([name, entry]) => [name, Object(entry)]));
}

/** Adds the entry, and leaves every other line as it is. `schemaFile` is for editors to check a new config against. */
export function addEntry(path: string, entry: Entry, schemaFile: string): void {
  const folder = dirname(resolve(path));
  const made: string[] = [];
  try {
    for (const [name, secret] of entry.secrets) {
      const file = resolve(folder, name);
      createPrivateFolder(dirname(file));
      if (existsSync(file) && readFileSync(file, "utf8") === secret) continue;
      if (existsSync(file)) throw new Refusal(`${file} holds another password; remove it, or choose another --name`);
      writeFileSync(file, secret, { mode: 0o600, flag: "wx" });
      made.push(file);
    }
    if (existsSync(path)) {
      replaceFile(path, MOST_TEXT_BYTES, (bytes) => Buffer.from(withEntry(bytes.toString(), entry.lines)));
    } else {
      mkdirSync(folder, { recursive: true });
      const start = `# yaml-language-server: $schema=${schemaFile}\nversion: 1\n`;
      writeFileSync(path, withEntry(start, entry.lines), { mode: 0o644, flag: "wx" });
    }
  } catch (error) {
    for (const file of made) rmSync(file);
    throw error instanceof Refusal ? error : new Refusal(`cannot write ${path}: ${causeOf(error)}`);
  }
}

/** Splices text, because printing a parsed document again would respace what a person wrote. */
function withEntry(original: string, entry: readonly string[]): string {
  const newline = /\r\n?/.exec(original)?.[0] ?? "\n";
  const text = withBlockOfApps(original.replace(/\r\n?/g, "\n"));
  const apps = parseDocument(text).get("apps", true);
  const first = isMap(apps) && isScalar(apps.items[0]?.key) ? (apps.items[0].key.range?.[0] ?? 0) : 0;
  const before = text.slice(0, first).split("\n");
  const indent = " ".repeat(before.at(-1)?.length ?? 0);

  const lines = text.split("\n");
  let end = before.length;
  // Indented comments still belong to the last app; those at the margin belong to what follows.
  for (let index = end; index < lines.length && !/^[^\s#]/.test(lines[index] ?? ""); index++) {
    if (/^\s+\S/.test(lines[index] ?? "")) end = index + 1;
  }
  lines.splice(end, 0, ...entry.map((line) => indent + line));
  if (lines.at(-1) !== "") lines.push("");
  return lines.filter((line) => line.trim() !== `${PLACEHOLDER}: 0`).join(newline);
}

/** Where `apps` is missing, empty or in braces, there are no lines to add to yet. */
function withBlockOfApps(text: string): string {
  const document = parseDocument(text, { intAsBigInt: true });
  const found = document.get("apps", true);
  if (isMap(found) && !found.flow) return text;
  const apps = isMap(found) ? found : new YAMLMap();
  if (isScalar(found)) apps.commentBefore = found.comment ?? found.commentBefore;
  apps.flow = false;
  apps.set(PLACEHOLDER, 0);
  if (!isMap(document.contents)) document.contents = document.createNode({}) as never;
  if (isMap(document.contents)) document.contents.flow = false;
  if (!document.has("version")) document.set("version", 1);
  document.set("apps", apps);
  return document.toString({ lineWidth: 0 });
}
