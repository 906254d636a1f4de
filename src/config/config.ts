import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type * as z from "zod";
import type { JournalOptions } from "../journal/open.ts";
import { Refusal } from "../model/errors.ts";
import { Secret } from "../model/secret.ts";
import { isDatabaseUrl } from "../stores/sql/open.ts";
import { YamlFile } from "./file.ts";
import { configSchema } from "./schema.ts";

export type Config = z.infer<typeof configSchema> & { readonly file: YamlFile };

export function configPath(flag: string | undefined): string {
  return flag ?? (process.env.SESSCTL_CONFIG || "sessctl.yaml");
}

export function loadConfig(path: string): Config {
  if (!existsSync(path))
    throw new Refusal(`there is no config at ${path}. Write one with sessctl init, or name one with --config`);
  const file = new YamlFile(path);
  return { ...file.read([], configSchema, ["apps"]), file };
}

export function journalOf({ file, journal = ".sessctl/journal.db", journalKey }: Config): Omit<JournalOptions, "mode"> {
  const key = journalKey ?? (process.env.SESSCTL_JOURNAL_KEY || undefined);
  return {
    location: isDatabaseUrl(journal) ? journal : resolve(file.folder, journal),
    key: key === undefined ? undefined : new Secret(key),
    folder: file.folder,
  };
}
