// The OAuth toolkit's clients that a person leaves behind.
import type { LeftBehindMapping, Site, TimeMapping } from "../../kit/index.ts";
import { type Options, timeIn } from "./options.ts";

/** Whatever its grant type, a client keeps the tokens that other people gave it, and can refresh them. */
export async function oauthClients(site: Site, options: Options): Promise<Record<string, LeftBehindMapping>> {
  const table = await site.database.table("oauth2_provider_application");
  if (!table) return {};
  const time = (column: string): TimeMapping | undefined =>
    table.columns.some(({ name }) => name === column) ? timeIn(column, options) : undefined;
  const client = {
    table: table.name,
    what: "OAuth client",
    label: "name",
    risk: "It gets tokens without their login, as itself or for everybody who has authorised it.",
  };
  const remedy =
    "Delete it in the admin site. If others need it, give it a new secret and owner, and delete its tokens.";
  return {
    "oauth-client": { ...client, maker: "user_id", remedy },
    "ownerless-oauth-client": {
      ...client,
      where: { user_id: null },
      created: time("created"),
      changed: time("updated"),
      admins: true,
      remedy,
    },
  };
}
