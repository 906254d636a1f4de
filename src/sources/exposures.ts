// Turns the exposures that a mapping declares into rules.
import type { ExposureRule } from "../model/exposures.ts";
import type { Remark } from "../model/holding.ts";
import { unique } from "../model/lists.ts";
import { ssoExposure } from "../model/sso.ts";
import { rowsOf } from "./accounts/evidence.ts";
import { testOf } from "./conditions.ts";
import { allFitted } from "./fit.ts";
import type { ExposureMapping } from "./mapping.ts";
import { remarkOf } from "./remarks.ts";
import type { Site } from "./site.ts";

export async function mapExposures(
  site: Site,
  mappings?: Record<string, ExposureMapping>,
  models?: Site["models"],
): Promise<ExposureRule[]> {
  return (await allFitted(site, mappings, models)).map(([code, mapping]) =>
    mapExposure(site, mapping.code ?? code, mapping),
  );
}

/** With `table` or `where`, it applies only to accounts that have such a row. Without one account to test, it applies. */
function mapExposure(site: Site, code: string, mapping: ExposureMapping): ExposureRule {
  const { kind, outlives = kind ?? [], whileDisabled, table, owner, where, except, sso } = mapping;
  const applies = testOf(site, mapping);
  if (table !== undefined) site.know(table);
  return {
    outlives: [outlives].flat(),
    whileDisabled,
    async find({ who, revokedAt }): Promise<Remark[]> {
      if (!(await applies(who))) return [];
      const { name = "", id = "" } = site.accountTable ?? {};
      const rows = { table: table ?? name, owner: owner ?? id, where, except, label: sso?.provider };
      if (sso) {
        const providers = who ? unique(await rowsOf(site, rows, who)).filter(Boolean) : [];
        return providers.map((provider) => ssoExposure(provider, sso.risk));
      }
      const lacksRow = who && (table ?? where ?? except) !== undefined && (await rowsOf(site, rows, who)).length === 0;
      return lacksRow ? [] : [remarkOf(code, mapping, revokedAt)];
    },
  };
}
