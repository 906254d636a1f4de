// Finds and loads sessctl.yaml, and says where its journal is.
import { existsSync } from "node:fs";
import type * as z from "zod";
import type { JournalOptions } from "../journal/open.ts";
import { Refusal } from "../model/errors.ts";
import { Secret } from "../model/secret.ts";
import { localPath } from "../stores/address.ts";
import { isDatabaseUrl } from "../stores/sql/open.ts";
import { YamlFile } from "./file.ts";
import { type Apps, appsOf } from "./hosts.ts";
import { configSchema } from "./schema.ts";

export type Config = Omit<z.infer<typeof configSchema>, "apps"> & { readonly apps: Apps; readonly file: YamlFile };

export function configPath(flag: string | undefined): string {
  return flag ?? (process.env.SESSCTL_CONFIG || "sessctl.yaml");
}

export function loadConfig(path: string): Config {
  if (!existsSync(path))
    throw new Refusal(`there is no config at ${path}. Write one with sessctl init, or name one with --config`);
  const file = new YamlFile(path);
  const config = file.read([], configSchema, ["apps", "notify"]);
  const apps = appsOf(config.apps);
  const [name, origin] = apps.find(([app], at) => apps.findIndex(([other]) => other === app) < at) ?? [];
  if (origin) throw file.refusal([{ path: ["apps", origin.entry], message: `two apps would be named ${name}` }]);
  return { ...config, apps: Object.fromEntries(apps), file };
}

export function journalOf({ file, journal = ".sessctl/journal.db", journalKey }: Config): Omit<JournalOptions, "mode"> {
  const key = journalKey ?? (process.env.SESSCTL_JOURNAL_KEY || undefined);
  const place = journal.trim();
  const expected = `journal in ${file.name} to be the path of a file or a postgres:// URL`;
  return {
    location: isDatabaseUrl(place) ? place : localPath(file.folder, place, expected),
    key: key === undefined ? undefined : new Secret(key),
    folder: file.folder,
  };
}
