import { allOf, type Remark } from "../../kit/index.ts";
import type { Tables } from "./tables.ts";

// A token from /v2/token is signed, not stored. It opens every package registry and nothing else.
const LIFE = "last 24h, and their holder can renew them";
const REMEDY = "To end them all, replace [oauth2] JWT_SECRET in app.ini and restart Gitea.";

export async function survivingRegistryTokens(tables: Tables): Promise<Remark[]> {
  const summary = `Package registry tokens are not stored. They ${LIFE}.`;
  if (!(await hasPackages(tables))) return [{ note: `${summary} ${REMEDY}` }];
  return [{ code: "registry-tokens", appWide: true, summary, remedy: REMEDY }];
}

/** The registry is on by default. Only where it is used does a token for it weigh on a verdict. */
async function hasPackages(tables: Tables): Promise<boolean> {
  return (await tables.site.has("package")) && (await tables.open("package")).exists(allOf([]));
}
