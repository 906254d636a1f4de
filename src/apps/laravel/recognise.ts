// How `init` knows a Laravel app's database.
import { type Database, hasTable, type Options, type Recogniser, Refusal, whileIs } from "../../kit/index.ts";
import { driverOf } from "./sessions.ts";
import { readSettings } from "./settings.ts";

const ACCOUNT_COLUMNS = ["email", "password", "remember_token"];

export const recogniser: Recogniser = {
  readSettings,
  defaults: {
    sessions: "",
    tablePrefix: "",
    userTable: "users",
    sessionTable: "sessions",
    resetDriver: "database",
    sanctumExpiration: "",
  },
  optional: ["sessionDriver", "sessionLifetime", "timeZone", "guards", "userModels", "resetLifetime"],
  questions: {
    sessions: { when: whileIs("sessionDriver", "file", "redis") },
    sessionTable: { when: whileIs("sessionDriver", "database") },
    sessionPrefix: { when: whileIs("sessionDriver", "redis") },
    // A cookie that no store holds works until it runs out.
    sessionLifetime: {
      when: ({ sessionDriver }, guards) => sessionDriver === "cookie" || guards.some(({ name }) => name === "passport"),
      unit: "m",
    },
    appKey: { when: whileIs("sessionDriver", "file", "redis", "database") },
    previousKeys: { when: ({ appKey }) => Boolean(appKey) },
    timeZone: { when: () => false },
    resetLifetime: { unit: "m" },
    sanctumExpiration: { unit: "m" },
  },
  // The drivers of guards, and those of their providers.
  knowsBackend: (driver) => ["session", "sanctum", "passport", "eloquent", "database"].includes(driver),

  async readSchema(database, { sessions, known, hasSettings }): Promise<Options | undefined> {
    const userTable = String(known.userTable ?? "users");
    const prefixes = await prefixesIn(database, userTable);
    if (prefixes.length === 0) return undefined;
    const given = known.tablePrefix ?? (hasSettings ? "" : undefined);
    if (given === undefined && prefixes.length > 1) {
      const choices = prefixes.map((prefix) => `"${prefix}"`).join(" and ");
      throw new Refusal(
        `${database.name} holds several apps, whose tables begin with ${choices}. Add --option tablePrefix=PREFIX`,
      );
    }
    const tablePrefix = String(given ?? prefixes[0]);
    const otherAccounts: string[] = [];
    for (const name of await database.tableNames()) {
      const isOther = name.startsWith(tablePrefix) && name !== tablePrefix + userTable;
      if (isOther && (await hasTable(database, name, ...ACCOUNT_COLUMNS))) otherAccounts.push(name);
    }
    return {
      ...(tablePrefix !== "" && { tablePrefix }),
      ...(sessions !== undefined && { sessionDriver: driverOf(sessions) }),
      ...(otherAccounts.length > 0 && { otherAccounts }),
    };
  },
};

/** One prefix for each Laravel app in the database. Other frameworks have a remember_token too, so it takes a second sign. */
async function prefixesIn(database: Database, userTable: string): Promise<string[]> {
  const prefixes: string[] = [];
  for (const name of await database.tableNames()) {
    if (!name.endsWith(userTable)) continue;
    const prefix = name.slice(0, -userTable.length);
    const isLaravel =
      (await hasTable(database, name, ...ACCOUNT_COLUMNS)) &&
      ((await hasTable(database, `${prefix}migrations`, "migration", "batch")) ||
        (await hasTable(database, `${prefix}sessions`, "payload", "last_activity")));
    if (isLaravel) prefixes.push(prefix);
  }
  return prefixes;
}
