// Drafts session limits from an app's settings table.
import type { LimitMapping } from "../../../sources/mapping.ts";
import { RowTable } from "../../../sources/rows/table.ts";
import type { TimesMapping } from "../../../sources/times.ts";
import { columnLike, isText, snake } from "../../../sources/unmapped/names.ts";
import { distinct } from "../../../sources/unmapped/samples.ts";
import type { Schema } from "./guess.ts";

const UNITS = [
  ["milliseconds", /_(ms|millis|milliseconds)$/],
  ["seconds", /_(s|secs?|seconds)$/],
  ["minutes", /_(mins?|minutes)$/],
  ["hours", /_(hrs?|hours)$/],
  ["days", /_days$/],
] as const;

/** Adds the session limits in the app's settings table. A setting counts only if its name gives its unit. */
export async function withLimits(schema: Schema, times: TimesMapping): Promise<TimesMapping> {
  const limited = { ...times };
  for (const table of schema.tables) {
    if (!/^((app|site|system|global)_)?(setting|config|configuration|option)$/.test(schema.words(table).join("_")))
      continue;
    const key = columnLike(table.columns.filter(isText), /(^|_)(key|name)$/);
    const value = columnLike(table.columns, /(^|_)value$/);
    if (!key || !value) continue;
    const rows = await RowTable.open(schema.site.database, table.name);
    const names = distinct((await rows.select([key.name], rows.where())).map((row) => row[key.name]));

    const limit = (kind: RegExp): LimitMapping | undefined => {
      const plain = (name: string): string => snake(name).replace(/\W/g, "_");
      const [name, other] = names.filter((each) => kind.test(plain(each)));
      const as = UNITS.find(([, ending]) => ending.test(plain(name ?? "")))?.[0];
      return name && !other && as
        ? { table: table.name, where: { [key.name]: name }, field: value.name, as }
        : undefined;
    };
    const kinds = [
      ["started", /^(session_(absolute|max_age|max_lifetime)|absolute_session)(_timeout)?_[a-z]+$/],
      ["lastUsed", /^(session_(idle|inactivity)|idle_session)(_timeout)?_[a-z]+$/],
    ] as const;
    for (const [role, kind] of kinds) {
      const time = limited[role];
      if (time) limited[role] = { ...time, limit: time.limit ?? limit(kind) };
    }
  }
  return limited;
}
