// Fills in the placeholders, such as `{datetime}`, in values that a mapping writes.
import { iso, SECOND } from "../model/time.ts";
import type { ValuesMapping } from "./mapping.ts";
import type { Values } from "./rows/table.ts";

export const YMDHMS = "{YYYYMMDDHHMMSS}";

/** How each time placeholder is read back. All are in UTC. */
export const TIME_PLACEHOLDERS: Readonly<Record<string, "datetime" | "seconds" | "milliseconds">> = {
  "{datetime}": "datetime",
  "{iso}": "datetime",
  [YMDHMS]: "datetime",
  "{seconds}": "seconds",
  "{milliseconds}": "milliseconds",
};

/** Fills in `{datetime}` and the like, and the given words. What is filled in is never read as a placeholder itself. */
export function filled(values: ValuesMapping, now: number, words: Readonly<Record<string, string>> = {}): Values {
  const known = new Map(
    Object.entries({
      datetime: iso(now).slice(0, 19).replace("T", " "),
      iso: iso(now),
      YYYYMMDDHHMMSS: iso(now).slice(0, 19).replace(/\D/g, ""),
      seconds: String(Math.floor(now / SECOND)),
      milliseconds: String(now),
      ...words,
    }),
  );
  const fill = (text: string): string | number => {
    const result = text.replace(/\{(\w+)\}/g, (whole, word: string) => known.get(word) ?? whole);
    return text === "{seconds}" || text === "{milliseconds}" ? Number(result) : result;
  };
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, typeof value === "string" ? fill(value) : value]),
  );
}
