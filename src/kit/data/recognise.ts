// How `init` knows the app of a profile file, and how each run reads its settings again.
import { basename } from "node:path";
import { testOf } from "../../sources/conditions.ts";
import { mapModels, recogniseNaming } from "../naming/models.ts";
import { findPrefix, hasTable, type Options, type Recogniser } from "../recogniser.ts";
import { authJsSettings } from "../settings/auth-js.ts";
import type { ProfileFile } from "./schema.ts";
import { readDeclared } from "./settings.ts";

const PREFIXED = /^\{(\w+)\}(.*)$/;

export function recogniserOf(file: ProfileFile, code?: Partial<Recogniser>): Recogniser | undefined {
  if (!file.recognise && !file.settings && !code) return undefined;
  const deciding = Object.entries(file.options ?? {}).filter(([, { decides }]) => decides !== undefined);
  const readSchema: Recogniser["readSchema"] = async (database, hints) => {
    const found = file.recognise || !code?.readSchema ? await bySignature(file, database, hints.known) : {};
    const more = found && code?.readSchema ? await code.readSchema(database, hints) : {};
    return found && more && { ...found, ...more };
  };
  return {
    // Each of these is an exposure while it is not set.
    optional: deciding.map(([name]) => name),
    ...settingsReader(file),
    ...code,
    readSchema,
    async deciding(site, hints) {
      await mapModels(site, file, hints.known);
      if (code?.deciding) return code.deciding(site, hints);
      const names: string[] = [];
      for (const [name, spec] of deciding) if (await testOf(site, spec)()) names.push(name);
      return names;
    },
  };
}

function settingsReader({ settings, options = {} }: ProfileFile): Partial<Recogniser> | undefined {
  if (typeof settings !== "object") return settings && authJsSettings;
  const read = Object.keys(settings.options ?? {}).filter((name) => !options[name]?.secret);
  const defaults = read.flatMap((name) =>
    options[name]?.default === undefined ? [] : [[name, options[name].default]],
  );
  return {
    settingsFile: basename(settings.files[0] ?? ""),
    readSettings: (place, runtime) => readDeclared(settings, options, place, runtime),
    defaults: { ...Object.fromEntries(defaults), ...(settings.sessions && { sessions: "" }) },
  };
}

async function bySignature(
  { recognise = {}, models = {}, options = {} }: ProfileFile,
  database: Parameters<Recogniser["readSchema"]>[0],
  known: Options,
): Promise<Options | undefined> {
  const tables = Object.entries(recognise);
  const [first, columns = []] = tables[0] ?? [];
  if (first === undefined) return undefined;
  if (first in models) return recogniseNaming(database, first, columns, known);

  const fits = async (prefix: string): Promise<boolean> => {
    for (const [name, wanted] of tables) {
      if (
        !(await hasTable(
          database,
          name.replace(/^\{\w+\}/, () => prefix),
          ...wanted,
        ))
      )
        return false;
    }
    return true;
  };
  const [, option, rest = ""] = tables.map(([name]) => PREFIXED.exec(name)).find(Boolean) ?? [];
  if (option === undefined) return (await fits("")) ? {} : undefined;
  const prefix = await findPrefix(database, option, known, async (name) => {
    const start = name.slice(0, name.length - rest.length);
    return name.endsWith(rest) && (await fits(start)) ? start : undefined;
  });
  if (prefix === undefined) return undefined;
  return prefix === options[option]?.default ? {} : { [option]: prefix };
}
