import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { purgesRows } from "../../commands/purge/rows.ts";
import { manySessions, sessions, site, wall } from "../../commands/purge/site.ts";
import { type SqlServer, startMariadb, startPostgres } from "../support/servers.ts";

const timeZone = "America/New_York";
const inServerZone = (type) => [type, { as: "datetime", zone: "database" }, (time) => wall(time, timeZone)];

describe.each([
  [
    "PostgreSQL",
    startPostgres,
    "timestamp",
    [inServerZone("timestamp"), ["timestamptz(3)", { as: "datetime" }, (time) => `${wall(time)}Z`]],
  ],
  ["MariaDB", startMariadb, "datetime", [inServerZone("datetime"), inServerZone("timestamp")]],
])("%s", (_name, start, datetime, forms) => {
  let server: SqlServer;
  beforeAll(async () => {
    server = await start({ timeZone });
  });
  afterAll(() => server?.stop());

  purgesRows(() => server.createDatabase(), datetime, forms);

  test("--scrub says what remains, with a command that the server takes", async () => {
    const app = await site({ sessions }, { database: await server.createDatabase() });
    await app.db.query(manySessions(10));
    const { status, json } = await app.run(["purge", "--scrub", "--json"]);
    const [{ cleaned, remains }] = json.apps[0].scrubbed;
    expect([status, cleaned]).toEqual([0, []]);
    expect(remains.map(({ where }) => where).join()).toMatch(/tables.*replicas/);
    await app.db.query(remains[0].remedy.split(";")[0]);
    expect(await app.ids("sessions")).toHaveLength(5);
  });
});
