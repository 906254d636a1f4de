// WooCommerce's tables, of which each site of a network has its own set.
import { type LeftBehindMapping, mapSource, type Source } from "../../kit/index.ts";
import type { Install } from "./install.ts";

/** Carts, saved cards and purchased downloads. None of them signs anybody in. */
const SHOPPING = [
  "woocommerce_sessions",
  "woocommerce_payment_tokens",
  "woocommerce_payment_tokenmeta",
  "woocommerce_downloadable_product_permissions",
];

export async function wooCommerce({
  site,
  prefix,
  siteMeta,
}: Install): Promise<{ sources: Source[]; leftBehind: Record<string, LeftBehindMapping> }> {
  const keysTable = new RegExp(`^${prefix}${siteMeta ? String.raw`(?:(\d+)_)?` : ""}woocommerce_api_keys$`);
  const sources: Source[] = [];
  const leftBehind: Record<string, LeftBehindMapping> = {};
  for (const table of await site.database.tableNames()) {
    const match = keysTable.exec(table);
    if (!match) continue;
    const [shop, suffix] = match[1] ? [`${prefix}${match[1]}_`, `-${match[1]}`] : [prefix, ""];
    site.know(...SHOPPING.map((name) => `${shop}${name}`));
    sources.push(
      mapSource(site, `woocommerce-keys${suffix}`, {
        kind: "token",
        table,
        owner: "user_id",
        label: "description",
        secret: "consumer_key",
        // It is the shop's wall time, in a zone that the table does not give.
        lastUsed: { field: "last_access", as: "datetime" },
      }),
    );
    leftBehind[`woocommerce-webhook${suffix}`] = {
      table: `${shop}wc_webhooks`,
      optional: true,
      where: { status: "active" },
      what: "WooCommerce webhook",
      label: "delivery_url",
      created: { field: "date_created_gmt", as: "datetime", zone: "UTC" },
      maker: "user_id",
      risk: "It is delivered with their rights, so it works for as long as they have a role.",
      remedy:
        "Delete it under WooCommerce, Settings, Advanced, Webhooks. If the shop needs it, make it again as a colleague.",
    };
  }
  return { sources, leftBehind };
}
