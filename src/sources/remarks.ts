// What a mapping says that no edit ends: a declared remark, and what a source's entries leave when they are deleted.
import type { Source } from "../model/app.ts";
import { isUnreadable, type Remark } from "../model/holding.ts";
import { ssoExposure } from "../model/sso.ts";
import { parseDuration } from "../model/time.ts";
import { testOf } from "./conditions.ts";
import { textOf } from "./fields.ts";
import type { RemarkMapping, SourceMapping } from "./mapping.ts";
import type { RowHooks } from "./rows/scanner.ts";
import type { Site } from "./site.ts";

const COLUMN_IN_CODE = /\{(\w+)\}/g;

export function remarkOf(code: string, mapping: RemarkMapping, from: number): Remark {
  const { note, summary = "", remedy = "", lasts = "", appWide } = mapping;
  const span = parseDuration(lasts);
  return note === undefined ? { code, summary, remedy, appWide, endsAt: span && from + span } : { note };
}

/** Adds the mapping's `leaves` to each holding. */
export function leaving(site: Site, source: Source, { leaves }: SourceMapping): Source {
  if (!leaves) return source;
  const rules = Object.entries(leaves).map(([code, mapping]) => ({ code, mapping, applies: testOf(site, mapping) }));
  return {
    ...source,
    async *scan(query) {
      const left: Remark[] = [];
      for (const { code, mapping, applies } of rules) {
        // A failure here must neither keep the entries from being revoked, nor hide what they leave.
        if (await applies().catch(() => true)) left.push(remarkOf(code, mapping, site.now()));
      }
      for await (const entry of source.scan(query)) {
        yield isUnreadable(entry) ? entry : { ...entry, leaves: [entry.leaves ?? [], left].flat() };
      }
    },
  };
}

/** A row that links the account to an identity provider leaves the exposure for that provider. */
export function withSso({ sso }: SourceMapping, hooks: RowHooks): RowHooks {
  if (!sso) return hooks;
  const { provider, as, code = "", risk } = sso;
  const inCode = [...code.matchAll(COLUMN_IN_CODE)].flatMap(([, column]) => column ?? []);
  return {
    ...hooks,
    columns: [...(hooks.columns ?? []), provider, ...inCode, ...(as === undefined ? [] : [as])],
    amend(fields, holding) {
      const text = (column: string): string => textOf(fields([column])) ?? "";
      const id = code.replace(COLUMN_IN_CODE, (_whole, column: string) => text(column));
      const name = text(provider) || `provider ${id}`.trim();
      const leaves = ssoExposure(name, as === undefined ? risk : `as ${text(as)}. ${risk}`, id || name);
      return { leaves, ...hooks.amend?.(fields, holding) };
    },
  };
}
