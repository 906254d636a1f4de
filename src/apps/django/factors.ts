// The second factors of django-otp.
import { hasTable, mapSource, type Site, type Source } from "../../kit/index.ts";
import { type Options, timeIn } from "./options.ts";

/** Every plugin of django-otp derives its table from one abstract model. */
export async function otpDevices(site: Site, options: Options): Promise<Source[]> {
  const devices: Source[] = [];
  for (const table of await site.database.tableNames()) {
    if (!table.endsWith("device") || !(await hasTable(site.database, table, "user_id", "name", "confirmed"))) continue;
    const started = (await hasTable(site.database, table, "created_at")) ? timeIn("created_at", options) : undefined;
    devices.push(
      mapSource(site, table.replaceAll("_", "-"), { kind: "factor", table, owner: "user_id", label: "name", started }),
    );
  }
  return devices;
}
