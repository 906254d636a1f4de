// What a config adds to its sources: the exposure of a file that is kept in memory, commands, and the audit trail.
import { nameOf } from "../model/account.ts";
import type { App } from "../model/app.ts";
import { StoreError } from "../model/errors.ts";
import { type ExposureRule, REVOCABLE } from "../model/exposures.ts";
import { runCommand } from "../stores/command.ts";
import type { AuditTrailMapping, SourceMapping } from "./mapping.ts";
import { filled } from "./placeholders.ts";
import { RowTable } from "./rows/table.ts";
import type { Site } from "./site.ts";

/** An app that keeps a file's sessions in memory neither notices an edit nor keeps it. */
export function inMemoryExposures(
  site: Site,
  name: string,
  { kind, file, stop, inMemory }: SourceMapping,
): ExposureRule[] {
  if (file === undefined || stop || inMemory === false) return [];
  const key = `apps.${site.name}.sources.${name}`;
  const exposure = {
    code: `in-memory/${name}`,
    appWide: true,
    summary: `The app may still hold the entries of ${file} in memory, and write them back.`,
    remedy: `Give ${key} stop and start commands and run this again. If the app reads the file for each request, set ${key}.inMemory: false.`,
  };
  return [{ outlives: REVOCABLE.filter((each) => each === kind), find: () => [exposure] }];
}

/** Names are people's own text, so they go to standard input, one to a line, and never among the arguments. */
export function afterCommands(site: Site, commands: Readonly<Record<string, string[]>> = {}): App["after"] {
  return Object.entries(commands).map(([name, words]) => ({
    name,
    async run(names) {
      const whole = names.filter((each) => !/[\n\r\0]/.test(each));
      await runCommand(words, { cwd: site.folder, input: whole.map((each) => `${each}\n`).join("") });
      if (whole.length < names.length) throw new StoreError("a name with a line break in it was left out");
    },
  }));
}

export function auditTrail(site: Site, { table, values }: AuditTrailMapping): App["record"] {
  site.know(table);
  return async (who, action, { at, operator, host, reason = "", ticket = "" }) => {
    const rows = await RowTable.open(site.database, table);
    await rows.insert(filled(values, at, { id: who.id, name: nameOf(who), action, operator, host, reason, ticket }));
  };
}
