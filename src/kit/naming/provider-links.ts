import type { Source } from "../../model/app.ts";
import { textOf } from "../../sources/fields.ts";
import { mapSource } from "../../sources/map.ts";
import type { Site } from "../../sources/site.ts";
import { ssoExposure } from "../sso.ts";

interface ProviderLinks {
  readonly table: string;
  readonly owner: string;
  readonly provider: string;
  /** The column with the person's id at the provider. */
  readonly subject: string;
  /** The provider's name in rows that link nothing outside the app. They are left to another source. */
  readonly local: string;
  /** How the person could still get in through the provider, as a sentence. */
  readonly risk: string;
  /** More columns to read. */
  readonly columns?: readonly string[];
}

/** The rows that let somebody sign in through an identity provider. They hold its tokens too. */
export function providerLinks(
  site: Site,
  { table, owner, provider, subject, local, risk, columns = [] }: ProviderLinks,
): Source {
  return mapSource(
    site,
    "provider-links",
    { kind: "password", table, owner, label: [provider] },
    {
      columns: [subject, ...columns],
      holds: (fields) => textOf(fields([provider])) !== local,
      amend: (fields, { label = "" }) => ({
        leaves: ssoExposure(
          label,
          `as ${textOf(fields([subject]))}. sessctl deletes the link, but cannot close the account there. ${risk}`,
        ),
      }),
    },
  );
}
