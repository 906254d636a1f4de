// Checks that each source can be read and edited.
import type { ConfiguredApp } from "../../config/apps.ts";
import type { App, Source } from "../../model/app.ts";
import { messageOf, SchemaError } from "../../model/errors.ts";
import type { Entry } from "../../model/holding.ts";
import { groupBy } from "../../model/lists.ts";
import { pathOf } from "../../sources/fields.ts";
import { RowTable } from "../../sources/rows/table.ts";
import { sample, unitOf } from "../../sources/unmapped/samples.ts";
import { type Census, takeCensus } from "./census.ts";
import type { Report, SourceHealth } from "./result.ts";
import { proveEdits } from "./rights.ts";

export const MAPPING_REMEDY =
  "If an upgrade renamed it, correct the config; under a built-in profile, check its options and the app's version. " +
  "If a right is missing, grant SELECT.";
export const WRITE_REMEDY =
  "Use the primary server and an account that may update, delete and insert there; for files, run as root or the app's user.";

/** Why a source cannot be read ("source") or edited ("write"). */
export interface Failure {
  readonly code: "source" | "write";
  readonly source: Source;
  readonly cause: string;
  readonly remedy: string;
  readonly unknown: boolean;
}

/** Sources that fail in one store for one reason share a finding, under the name of the first. */
export function reportFailures(failures: readonly Failure[], report: Report): void {
  const tables = new Set(failures.map(({ source }) => source.table));
  const reasonOf = ({ code, source, cause }: Failure): string =>
    JSON.stringify([code, source.store.name, cause.replace(/[\w$]+/g, (word) => (tables.has(word) ? "" : word))]);
  for (const [first, ...others] of groupBy(failures, reasonOf).values()) {
    if (!first) continue;
    const { code, source, cause, remedy, unknown } = first;
    const likewise = others.length > 0 ? ` Nor can ${others.map((each) => each.source.name).join(", ")}.` : "";
    const summary = `${source.name} cannot be ${code === "write" ? "edited" : "read"}: ${cause}.${likewise}`;
    report(`${code}/${source.name}`, summary, remedy, { unknown });
  }
}

export async function checkSource(
  handle: ConfiguredApp,
  { accounts }: App,
  source: Source,
  signal: AbortSignal,
  report: Report,
  fail: (failure: Failure) => void,
): Promise<SourceHealth> {
  const { name, kind, store } = source;
  const health = { source: name, kind, store: store.name };
  let census: Census;
  try {
    let hasDoubtfulKeys = false;
    const each = (entry: Entry): void => {
      hasDoubtfulKeys ||= "keys" in entry && entry.keys === "reusable" && entry.startedAt === undefined;
    };
    census = await takeCensus(source, { accounts, now: handle.site.now(), signal, each }, report);
    await source.limits?.();
    await checkTimes(handle, source, census, report);
    const mapping = handle.config.sources?.[name];
    if (hasDoubtfulKeys && mapping && mapping.keys === undefined) {
      report(
        `keys/${name}`,
        `An entry of ${name} could be issued again under the same key, and has no start time. verify could not tell that from one that a backup brought back, and would ask.`,
        "Map started, or name its random column under secret. Otherwise set keys: reusable, or keys: unique if a key never repeats.",
      );
    }
  } catch (error) {
    signal.throwIfAborted();
    const isSchema = error instanceof SchemaError;
    const remedy = source.table
      ? MAPPING_REMEDY
      : "Check its URL or path in the config, and that this user may read it.";
    fail({ code: "source", source, cause: messageOf(error), remedy, unknown: !isSchema });
    return { ...health, counts: null, writable: null };
  }
  const writable = await proveEdits(handle, source).catch((error) => {
    fail({ code: "write", source, cause: messageOf(error), remedy: WRITE_REMEDY, unknown: false });
    return false;
  });
  return { ...health, counts: census.counts, writable };
}

/** A time that cannot be read in its mapped unit counts as no time, so no odd date gives it away. */
async function checkTimes(
  { site, config }: ConfiguredApp,
  { name }: Source,
  census: Census,
  report: Report,
): Promise<void> {
  const mapping = config.sources?.[name];
  if (!mapping || census.counts.attributed === 0) return;
  const keys = ["started", "lastUsed", "expires"] as const;
  for (const { key, time } of keys.flatMap((key) => [mapping[key] ?? []].flat().map((time) => ({ key, time })))) {
    const [column = "", inside] = pathOf(time.field);
    if (mapping.table !== undefined && inside === undefined) {
      const database = mapping.database === undefined ? site.database : site.databaseAt(mapping.database);
      const rows = await RowTable.open(database, mapping.table);
      const unit = unitOf(await sample(database, rows.table, rows.column(column)));
      if (unit === undefined || unit === time.as) continue;
      report(
        `dates/${name}`,
        `${name} reads ${column} as ${time.as}.`,
        `Its values are ${unit}: set "as: ${unit}" under ${key}.`,
      );
    } else if (!census.dated.has(key)) {
      report(
        `dates/${name}`,
        `No entry of ${name} has a readable ${key} time.`,
        `Check the field and the unit under ${key}.`,
      );
    }
  }
}
