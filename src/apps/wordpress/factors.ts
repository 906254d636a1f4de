// The second factors of the plugins that many sites run. WordPress itself has none.
import { mapSource, type Source } from "../../kit/index.ts";
import type { Install } from "./install.ts";

/** Each plugin's switch goes with its secrets, or the login would ask for a code that nobody has. */
const META_KEYS = [
  // Two Factor, and Solid Security
  "_two_factor_enabled_providers",
  "_two_factor_provider",
  "_two_factor_totp_key",
  "_two_factor_backup_codes",
  "_two_factor_fido_u2f_registered_key",
  // WP 2FA
  "wp_2fa_enabled_methods",
  "wp_2fa_totp_key",
  "wp_2fa_backup_codes",
  "wp_2fa_nominated_email_address",
  // Two Factor Authentication, and All-In-One Security
  "tfa_enable_tfa",
  "tfa_priv_key_64",
  "simba_tfa_emergency_codes_64",
  "tfa_trusted_devices",
];

export async function factorSources({ site, userMeta, prefix }: Install): Promise<Source[]> {
  site.know(...META_KEYS.map((key) => `${userMeta}.${key}`));
  const inMeta = mapSource(site, "second-factors", {
    kind: "factor",
    table: userMeta,
    owner: "user_id",
    where: { meta_key: META_KEYS },
    label: "meta_key",
    secret: ["umeta_id", "meta_value"],
  });
  const table = `${prefix}wfls_2fa_secrets`;
  if (!(await site.has(table))) return [inMeta];
  const started = { field: "ctime", as: "seconds" } as const;
  return [inMeta, mapSource(site, "wordfence-totp", { kind: "factor", table, owner: "user_id", started })];
}
