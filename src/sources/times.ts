// Reads when an entry began, was last used and ends.
import { DecodeError } from "../codecs/value.ts";
import type { Limits } from "../model/app.ts";
import type { Times } from "../model/holding.ts";
import { DAY, earliest, HOUR, MINUTE, parseDuration, SECOND } from "../model/time.ts";
import { type Field, type Fields, pathOf, textOf } from "./fields.ts";
import {
  expiriesOf,
  type FieldMapping,
  type LimitMapping,
  ownersOf,
  type SourceMapping,
  type TimeMapping,
} from "./mapping.ts";
import { RowTable } from "./rows/table.ts";
import type { Site } from "./site.ts";
import { fromWallTime, type Span } from "./zone.ts";

export type TimesMapping = Pick<SourceMapping, "started" | "lastUsed" | "expires"> &
  Partial<Pick<SourceMapping, "owner">>;

const UNITS = { milliseconds: 1, seconds: SECOND, minutes: MINUTE, hours: HOUR, days: DAY } as const;
const DATETIME =
  /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d(?::\d\d(?:\.\d+)?)?))? ?(?:(Z|UTC)|([+-]\d\d):?(\d\d)?(?: \w+)?)?$/;
const PACKED = /^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)$/;
/** Past this, `Date` cannot print a time. */
const FURTHEST = 8e15;
/** Seconds read as milliseconds fall in 1970, and milliseconds read as seconds after the year 30000. */
export const EARLIEST_PLAUSIBLE = Date.UTC(2000, 0);
const LATEST_PLAUSIBLE = Date.UTC(10_001, 0);
/** How apps write "never": nothing, zero, a negative number, a zero date, or the largest number they have. */
const NEVER = /^(0*$|-|000[01]-|1970-01-01|infinity$|9007199254740991$|92233720368547\d{5}$)/i;

/** Undefined for NULL, zero and whatever is not a time: all of them read as "never". */
export function readTime(value: Field, { as, zone }: Pick<TimeMapping, "as" | "zone">): Span | undefined {
  const text = (as === "datetime" ? textOf(value)?.replace(PACKED, "$1-$2-$3 $4:$5:$6") : textOf(value)) ?? "";
  if (as !== "datetime" || (zone === "database" && Number.isFinite(Number(text)))) {
    const time = Math.round(Number(text) * (as === "milliseconds" ? 1 : SECOND));
    return time > 0 && time < FURTHEST ? [time, time] : undefined;
  }
  const [, date, clock = "00:00", utc, hours, minutes = "00"] = DATETIME.exec(text) ?? [];
  const time = Date.parse(`${date}T${clock}${hours ? `${hours}:${minutes}` : "Z"}`);
  if (!(time > DAY)) return undefined;
  return utc || hours ? [time, time] : fromWallTime(time, zone === "database" ? undefined : zone);
}

/** The limits that are the same for every entry. */
export async function readLimits(site: Site, { started, lastUsed }: TimesMapping): Promise<Limits> {
  return { absolute: await readLimit(site, started?.limit), idle: await readLimit(site, lastUsed?.limit) };
}

async function readLimit(site: Site, limit: LimitMapping | undefined): Promise<number | undefined> {
  if (typeof limit !== "object") return limit === undefined ? undefined : parseDuration(limit);
  const fallback = parseDuration(limit.default ?? "");
  if (limit.table === undefined || limit.key !== undefined) return fallback;
  const table = await RowTable.open(site.database, limit.table);
  const [column = ""] = pathOf(limit.field);
  const [row] = await table.select([column], table.where(limit.where));
  return amountOf(row?.[column], limit.as) ?? fallback;
}

function amountOf(value: Field, unit: keyof typeof UNITS): number | undefined {
  const amount = Number(textOf(value)) * UNITS[unit] || (parseDuration(textOf(value) ?? "") ?? 0);
  return amount > 0 && amount < FURTHEST / 1000 ? amount : undefined;
}

/** Reads an entry's times. A limit that cannot be read is no limit, which neither purges nor excuses anything. */
export async function timesReader(site: Site, mapping: TimesMapping): Promise<(fields: Fields) => Times> {
  const limits = await readLimits(site, mapping).catch((): Limits => ({}));
  const started = spanReader(mapping.started);
  const lastUsed = spanReader(mapping.lastUsed);
  const [absolute, idle] = [await ownLimit(site, mapping, "started"), await ownLimit(site, mapping, "lastUsed")];
  const expiries = expiriesOf(mapping);
  const endReaders = expiries.map(spanReader);
  return (fields) => {
    const start = started(fields);
    const use = lastUsed(fields);
    const ends = endReaders.map((read) => read(fields));
    const absoluteAt = endOf(start, absolute(fields) ?? limits.absolute);
    const idleAt = endOf(use, idle(fields) ?? limits.idle);
    return {
      startedAt: start?.[0],
      lastUsedAt: use?.[0],
      expiresAt: earliest(lastOf(ends), absoluteAt, idleAt),
      absoluteAt,
      vague: start?.[0] !== start?.[1] || use?.[0] !== use?.[1],
      misdated:
        expiries.map((time, at) => misdated(fields, time, ends[at])).find(Boolean) ??
        misdated(fields, mapping.started, start) ??
        misdated(fields, mapping.lastUsed, use),
    };
  };
}

/** One missing end means "never", whatever the others say. */
function lastOf(ends: readonly (Span | undefined)[]): number | undefined {
  const last = Math.max(...ends.map((end) => end?.[1] ?? Number.POSITIVE_INFINITY));
  return Number.isFinite(last) ? last : undefined;
}

function spanReader(mapping: TimeMapping | undefined): (fields: Fields) => Span | undefined {
  if (!mapping) return () => undefined;
  const path = pathOf(mapping.field);
  return (fields) =>
    readTime(
      leniently(() => fields(path)),
      mapping,
    );
}

function misdated(fields: Fields, mapping: TimeMapping | undefined, span: Span | undefined): string | undefined {
  if (!mapping || (span && span[0] >= EARLIEST_PLAUSIBLE && span[0] < LATEST_PLAUSIBLE)) return undefined;
  const path = pathOf(mapping.field);
  return NEVER.test(textOf(leniently(() => fields(path))) ?? "") ? undefined : path.join(".");
}

/** The limit is a field of each entry, or of its account. */
export function hasOwnLimit(time: TimeMapping | undefined): boolean {
  return typeof time?.limit === "object" && (time.limit.table === undefined || time.limit.key !== undefined);
}

async function ownLimit(
  site: Site,
  mapping: TimesMapping,
  time: "started" | "lastUsed",
): Promise<(fields: Fields) => number | undefined> {
  const limit = mapping[time]?.limit;
  if (typeof limit !== "object" || !hasOwnLimit(mapping[time])) return () => undefined;
  const { table: name, key, where, field, as } = limit;
  const at = (fields: Fields, place: FieldMapping): Field => leniently(() => fields(pathOf(place)));
  if (name === undefined || key === undefined) return (fields) => amountOf(at(fields, field), as);
  const [column = ""] = pathOf(field);
  const rows = await RowTable.open(site.database, name)
    .then((table) => table.select([key, column], table.where(where)))
    .catch(() => []);
  const limits = new Map(rows.map((row) => [textOf(row[key]), amountOf(row[column], as)]));
  const [owner] = ownersOf({ owner: mapping.owner ?? [] });
  return (fields) => owner && limits.get(textOf(at(fields, owner.field)));
}

function endOf(span: Span | undefined, limit: number | undefined): number | undefined {
  return span && limit !== undefined ? span[1] + limit : undefined;
}

/** An entry that cannot be decoded still has the times that lie outside its body. */
export function leniently<T extends Field>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof DecodeError) return undefined;
    throw error;
  }
}
