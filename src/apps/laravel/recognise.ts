import { hasTable, type Options, type Recogniser } from "../../kit/recogniser.ts";
import { driverOf } from "./sessions.ts";
import { readSettings } from "./settings.ts";

const ACCOUNT_COLUMNS = ["email", "password", "remember_token"];

export const recogniser: Recogniser = {
  readSettings,
  async readSchema(database, { sessions }): Promise<Options | undefined> {
    // Other frameworks have a remember_token too, so it takes a second sign.
    const isLaravel =
      (await hasTable(database, "users", ...ACCOUNT_COLUMNS)) &&
      ((await hasTable(database, "migrations", "migration", "batch")) ||
        (await hasTable(database, "sessions", "payload", "last_activity")));
    if (!isLaravel) return undefined;
    const otherAccounts: string[] = [];
    for (const name of await database.tableNames()) {
      if (name !== "users" && (await hasTable(database, name, ...ACCOUNT_COLUMNS))) otherAccounts.push(name);
    }
    return {
      ...(sessions !== undefined && { sessionDriver: driverOf(sessions) }),
      ...(otherAccounts.length > 0 && { otherAccounts }),
    };
  },
};
