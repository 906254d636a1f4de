// Converts a stored local time to the instants that it can mean in a time zone.
import { DAY, HOUR, MINUTE } from "../model/time.ts";

/** The earliest and the latest instant that a stored time can mean. */
export type Span = readonly [number, number];

const QUARTER = 15 * MINUTE;
const formatters = new Map<string, Intl.DateTimeFormat>();
const offsets = new Map<string, number>();

export function isZone(zone: string): boolean {
  try {
    return zone === "UTC" || Boolean(formatterOf(zone));
  } catch {
    return false;
  }
}

/** `wall` is a clock's reading, counted as if it were UTC. An hour that summer time repeats has two meanings. */
export function fromWallTime(wall: number, zone: string | undefined): Span {
  if (zone === "UTC") return [wall, wall];
  if (zone === undefined) return [wall - 14 * HOUR, wall + 12 * HOUR];
  const candidates = [wall - offsetAt(wall - DAY, zone), wall - offsetAt(wall + DAY, zone)];
  const exact = candidates.filter((time) => time + offsetAt(time, zone) === wall);
  const meanings = exact.length > 0 ? exact : candidates;
  return [Math.min(...meanings), Math.max(...meanings)];
}

/** A clock's reading such that every earlier one means a time before `time`, even around a change of offset. */
export function wallTimeBefore(time: number, zone: string | undefined): number {
  if (zone === "UTC") return time;
  if (zone === undefined) return time - 12 * HOUR;
  return time + Math.min(offsetAt(time - 3 * HOUR, zone), offsetAt(time + 3 * HOUR, zone));
}

/** Asking Intl takes microseconds, which add up over a million rows. Offsets change only on a quarter of an hour. */
function offsetAt(time: number, zone: string): number {
  const key = `${zone} ${Math.floor(time / QUARTER)}`;
  let offset = offsets.get(key);
  if (offset === undefined) {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(formatterOf(zone).format(time)) ?? [];
    offset = (sign === "-" ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
    if (offsets.size > 100_000) offsets.clear();
    offsets.set(key, offset);
  }
  return offset;
}

function formatterOf(timeZone: string): Intl.DateTimeFormat {
  const formatter =
    formatters.get(timeZone) ?? new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  formatters.set(timeZone, formatter);
  return formatter;
}
