import { readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { working } from "../../support/app.ts";
import { HttpClient } from "../../support/http.ts";
import { initConfig } from "../../support/init.ts";
import { expectAllWork, proveIssuedAgain, proveOffboarding, proveReadings, run, signedIn } from "../support/prove.ts";
import { type SqlServer, startMariadb } from "../support/servers.ts";
import { type LiveCacti, startCacti } from "./cacti.ts";

let server: SqlServer;
beforeAll(async () => {
  server = await startMariadb();
});
afterAll(() => server?.stop());

describe.each(["files", "the database"])("Cacti with sessions in %s", (place) => {
  let cacti: LiveCacti;
  let config: string;
  const change = (...args: string[]) => run(config, ...args, "--yes", "--settle", "0s");
  const sessions = () => (cacti.sessions ? ["--sessions", cacti.sessions] : []);
  beforeAll(async () => {
    cacti = await startCacti(server, place !== "files");
    const lifetime = `${cacti.sessions ? "gcMaxLifetime" : "sessionLifetime"}=1h`;
    config = await initConfig([cacti.folder, ...sessions(), "--option", lifetime]);
  });
  afterAll(() => cacti?.stop());

  test("init knows its database", async () => {
    await signedIn(cacti, "malice");
    const given = cacti.sessions ? sessions() : ["--option", "databaseSessions=true"];
    expect(readFileSync(await initConfig(["--database", cacti.database, ...given]), "utf8")).toContain(
      "profile: cacti",
    );
    await proveReadings(config, "admin");
  });

  test("offboard ends every credential, and restore gives back the rights alone", async () => {
    const { alice, malice } = await proveOffboarding(cacti, config);
    await change("verify", "--fix");
    const restored = await change("restore", "alice");
    expect(restored.status, restored.output).toBe(0);
    expect(await working(alice)).toEqual([]);
    await cacti.givePassword("alice");
    await proveIssuedAgain(cacti, config, "alice");
    expect((await (await cacti.login("alice")).get("/host.php")).text).toContain("Device Description");
    await expectAllWork(malice);
  });

  test("purge deletes only idle sessions", async () => {
    const [[idle], fresh] = [await signedIn(cacti, "malice"), await signedIn(cacti, "malice")];
    if (cacti.sessions) utimesSync(join(cacti.sessions, `sess_${idle.secrets[0]}`), 1_700_000_000, 1_700_000_000);
    else await cacti.query("update sessions set access = 1700000000 where id = ?", idle.secrets);
    expect((await run(config, "purge")).status).toBe(0);
    expect(await idle.works()).toBe(false);
    await expectAllWork(fresh);
  });

  if (place === "files")
    test("an account that the web server signs in stays open", async () => {
      await cacti.query(
        "update user_auth set realm = 2 where id = 2; update settings set value = 2 where name = 'auth_method'",
      );
      const { json, output } = await change("contain", "alice");
      expect([json.verdict, output]).toEqual(["open", expect.stringContaining("sso/web-server")]);
      const headers = { authorization: `Basic ${btoa("alice:whatever the web server took")}` };
      expect((await new HttpClient(cacti.url).get("/host.php", { headers })).text).toContain("Device Description");
    });
});
