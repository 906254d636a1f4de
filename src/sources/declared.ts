import { nameOf, type Subject } from "../model/account.ts";
import type { App, Reviewer } from "../model/app.ts";
import type { Exposure, Remark } from "../model/holding.ts";
import { parseDuration } from "../model/time.ts";
import { rowsOf } from "./accounts/evidence.ts";
import type { AuditTrailMapping, ExposureMapping, SourceMapping } from "./mapping.ts";
import { filled } from "./placeholders.ts";
import { RowTable } from "./rows/table.ts";
import type { Site } from "./site.ts";

function declaredExposure(code: string, { summary, remedy, lasts }: ExposureMapping, revokedAt: number): Exposure {
  const span = parseDuration(lasts ?? "");
  return { code, summary, remedy, endsAt: span === undefined ? undefined : revokedAt + span };
}

/** With `table` or `where`, the exposure applies only to accounts that have such a row. */
export function declaredReviewer(site: Site, code: string, mapping: ExposureMapping): Reviewer {
  const { table, owner, where } = mapping;
  if (table !== undefined) site.know(table);
  return async (who, revokedAt) => {
    if (table !== undefined || where !== undefined) {
      const rows = {
        table: table ?? site.accountTable?.name ?? "",
        owner: owner ?? site.accountTable?.id ?? "",
        where,
      };
      if ((await rowsOf(site, rows, who)).length === 0) return [];
    }
    return [declaredExposure(code, mapping, revokedAt)];
  };
}

/** For `revoke`. Without one account to test, an exposure may concern anybody, and so applies. */
export async function declaredSurvivors(
  site: Site,
  declared: readonly [string, ExposureMapping][],
  revokedAt: number,
  who?: Subject,
): Promise<Remark[]> {
  const remarks = declared.map(([code, mapping]) =>
    who ? declaredReviewer(site, code, mapping)(who, revokedAt) : [declaredExposure(code, mapping, revokedAt)],
  );
  return (await Promise.all(remarks)).flat();
}

/** An app that keeps a file's sessions in memory neither notices an edit nor keeps it. */
export function inMemoryExposures(site: Site, name: string, { file, stop, inMemory }: SourceMapping): Exposure[] {
  if (file === undefined || stop || inMemory === false) return [];
  const key = `apps.${site.name}.sources.${name}`;
  return [
    {
      code: `in-memory/${name}`,
      appWide: true,
      summary: `The app may still hold the entries of ${file} in memory, and write them back.`,
      remedy: `Give ${key} stop and start commands and run this again. If the app reads the file for each request, set ${key}.inMemory: false.`,
    },
  ];
}

export function auditTrail(site: Site, { table, values }: AuditTrailMapping): App["record"] {
  site.know(table);
  return async (who, action, { at, operator, host, reason = "", ticket = "" }) => {
    const rows = await RowTable.open(site.database, table);
    await rows.insert(filled(values, at, { id: who.id, name: nameOf(who), action, operator, host, reason, ticket }));
  };
}
