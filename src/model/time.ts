// Durations and times, as they are typed and as they are printed.
export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
/** From UTC-12 to UTC+14. */
export const ZONE_SPREAD = 26 * HOUR;

const UNITS: Readonly<Record<string, number>> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY };

export const DURATION = /^(?:\d+(?:\.\d+)?(?:ms|s|m|h|d) ?)+$/;
export const DURATION_HINT = "a duration with a unit, such as 500ms, 30s, 5m, 1h30m or 14d";

/** Milliseconds. A bare number and `1M` are refused: each has two common meanings. */
export function parseDuration(text: string): number | undefined {
  if (!DURATION.test(text)) return undefined;
  let total = 0;
  for (const [, amount, unit = ""] of text.matchAll(/([\d.]+)(ms|s|m|h|d)/g)) {
    total += Number(amount) * (UNITS[unit] ?? 0);
  }
  return Math.round(total);
}

/** The two largest units, as in `29d 23h`. */
export function formatDuration(ms: number): string {
  if (Math.abs(ms) < SECOND) return `${Math.round(Math.abs(ms))}ms`;
  let rest = Math.round(Math.abs(ms) / SECOND) * SECOND;
  const parts: string[] = [];
  for (const [unit, size] of Object.entries(UNITS).slice(1).reverse()) {
    const amount = Math.floor(rest / size);
    rest -= amount * size;
    if (amount > 0 || parts.length > 0) parts.push(amount > 0 ? `${amount}${unit}` : "");
  }
  return parts.slice(0, 2).join(" ").trim();
}

/** Results carry times as ISO 8601 text in UTC. */
export function iso(time: number): string;
export function iso(time: number | undefined): string | undefined;
export function iso(time: number | undefined): string | undefined {
  return time === undefined ? undefined : new Date(time).toISOString();
}

/** The first of the times that are known. */
export function earliest(...times: readonly (number | undefined)[]): number | undefined {
  let first: number | undefined;
  for (const time of times) if (time !== undefined && (first === undefined || time < first)) first = time;
  return first;
}
