// Second factors of django-otp and django-allauth, and allauth's further addresses.
import { hasTable, mapSource, type Site, type Source, type SourceMapping } from "../../kit/index.ts";
import { type Options, timeIn } from "./options.ts";

export const ADDRESSES = { table: "account_emailaddress", owner: "user_id", primary: "primary", address: "email" };

type Mappings = Record<string, SourceMapping & { table: string }>;

/** Rows that hang on another table's go first. */
export async function mapFactors(site: Site, options: Options): Promise<Source[]> {
  const { table, owner } = ADDRESSES;
  const mappings: Mappings = {
    "otp-backup-codes": {
      kind: "factor",
      table: "otp_static_statictoken",
      owner: { field: "device_id", through: { table: "otp_static_staticdevice", key: "id", owner } },
    },
    ...(await otpDevices(site, options)),
    authenticators: {
      kind: "factor",
      table: "mfa_authenticator",
      owner,
      except: { type: "webauthn" },
      label: "type",
      started: timeIn("created_at", options),
      lastUsed: timeIn("last_used_at", options),
    },
    "address-confirmations": {
      kind: "further-address",
      table: "account_emailconfirmation",
      owner: { field: "email_address_id", through: { table, key: "id", owner } },
      started: timeIn("created", options),
    },
    // A change of address that waits for its confirmation is such a row too.
    "further-addresses": {
      kind: "further-address",
      table,
      owner,
      where: { primary: false },
      label: "email",
      secret: [owner, "email"],
    },
  };
  const present = await site.database.tableNames();
  return Object.entries(mappings).flatMap(([name, mapping]) =>
    present.includes(mapping.table) ? mapSource(site, name, mapping) : [],
  );
}

/** Every plugin of django-otp derives its table from one abstract model. */
async function otpDevices(site: Site, options: Options): Promise<Mappings> {
  const devices: Mappings = {};
  for (const table of await site.database.tableNames()) {
    if (!table.endsWith("device") || !(await hasTable(site.database, table, "user_id", "name", "confirmed"))) continue;
    const started = (await hasTable(site.database, table, "created_at")) ? timeIn("created_at", options) : undefined;
    devices[table.replaceAll("_", "-")] = { kind: "factor", table, owner: "user_id", label: "name", started };
  }
  return devices;
}
