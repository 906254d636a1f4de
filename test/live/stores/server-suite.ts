import { sql } from "kysely";
import { expect, it, vi } from "vitest";
import { databaseSuite, hold, matching, open, USERS } from "../../stores/database-suite.ts";
import { freePort } from "../../support/process.ts";
import { startRelay } from "../support/relay.ts";
import type { SqlServer } from "../support/servers.ts";

export const failureOf = (work) =>
  work.then(
    () => expect.unreachable(),
    (error) => error,
  );

/** What PostgreSQL and MariaDB must both do. The server's zone is America/New_York. */
export function serverSuite(server: () => SqlServer, { sleepFor }) {
  databaseSuite(() => server().createDatabase());

  async function prepare(schema = "") {
    const app = await server().createDatabase();
    await app.query(USERS + schema);
    return app;
  }

  it("sends plain text to another host only where the URL declares it", async () => {
    // This spelling of the loopback address is not known as this host.
    const url = (await prepare()).url.replace("127.0.0.1", "127.1");
    await expect(open(url).tableNames()).rejects.toThrow(/offers no TLS.*sslmode=disable/);
    await expect(open(`${url}?sslmode=no-verify`).tableNames()).rejects.toThrow("offers no TLS");
    for (const mode of ["disable", "prefer"])
      expect(await open(`${url}?sslmode=${mode}`).tableNames()).toContain("users");
  });

  it("finds a UUID, and takes other text for no UUID", async () => {
    const id = "6f1c2a9e-3b7d-4c58-9a10-2e4f6b8d0c12";
    const app = await prepare(
      `create table t (id uuid primary key); insert into t values ('${id}'), ('${id.replace("12", "21")}');`,
    );
    expect(await matching(open(app.url), "t", "id", ["alice", 2, id])).toEqual([id]);
  });

  it.each(["Asia/Tokyo", "America/Los_Angeles"])("reads dates alike on a host in %s", async (zone) => {
    vi.stubEnv("TZ", zone);
    const database = open((await prepare("update users set seen = '2026-01-15 12:00:00';")).url);
    const seen = (await database.table("users")).columns[3];
    const [row] = await database.query(sql`select seen, ${database.epochOf(seen)} as epoch from users`);
    vi.unstubAllEnvs();
    expect([row.seen, Number(row.epoch)]).toEqual(["2026-01-15 12:00:00", Date.parse("2026-01-15T17:00:00Z") / 1000]);
  });

  it("names a refused connection and a wrong password, without the password", async () => {
    const { url } = await prepare();
    const down = open(url.replace(`:${server().port}`, `:${await freePort()}`));
    await expect(down.tableNames()).rejects.toThrow(`${down.name}: connection refused`);
    const { message } = await failureOf(open(url.replace(server().password, "hunter2")).tableNames());
    expect(message).toMatch(/password/);
    expect(message + down.name).not.toMatch(new RegExp(`hunter2|${server().password}`));
  });

  it("does not repeat a value that the server quotes", async () => {
    const database = open((await prepare()).url);
    const { message } = await failureOf(database.execute(sql`update users set seen = ${"s3cret-token"}`));
    expect(message).toContain("the server refused a statement");
    expect(message).not.toContain("s3cret");
  });

  it.each(["before", "after"])("waits only once for a server that falls silent %s the greeting", async (when) => {
    const relay = await startRelay((await prepare()).url);
    const database = open(relay.url, when === "before" ? { connect: 300 } : { statement: 1000 });
    if (when === "after") await database.query(sql`select 1`);
    const connections = relay.connections();
    relay.silence();
    await expect(database.transaction(() => database.tableNames())).rejects.toThrow("no answer within");
    await expect(database.tableNames()).rejects.toThrow("no answer within");
    expect(relay.connections()).toBe(when === "before" ? 1 : connections);
  });

  it("has the server cancel a slow statement, and still runs quick ones", async () => {
    const database = open(`${(await prepare()).url}?timeout=1s`);
    await expect(database.query(sleepFor(30))).rejects.toThrow("a statement timed out");
    expect(await database.execute(sql`delete from users where id = 2`)).toBe(1);
  });

  it("keeps nothing of a transaction whose connection is cut, and reconnects afterwards", async () => {
    const relay = await startRelay((await prepare()).url);
    const database = open(relay.url);
    const work = database.transaction(async () => {
      await database.execute(sql`delete from users where id = 2`);
      relay.cut();
      await database.query(sql`select 1`).catch(() => {});
      await database.execute(sql`delete from users where id = 21`);
    });
    await expect(work).rejects.toThrow("the connection was lost");
    expect(await matching(database, "users", "id", [2, 21])).toEqual(["2", "21"]);
  });

  it("calls a deadlock transient", async () => {
    const { url } = await prepare();
    let arrived = 0;
    const cross = (database, first, second) =>
      database.transaction(async () => {
        await database.query(sql`select id from users where id = ${first} ${database.forUpdate}`);
        arrived++;
        await vi.waitUntil(() => arrived === 2, 20_000);
        await database.execute(sql`update users set active = false where id = ${second}`);
      });
    const outcomes = await Promise.allSettled([cross(open(url), 2, 21), cross(open(url), 21, 2)]);
    expect(outcomes.flatMap(({ reason }) => reason?.transient ?? [])).toEqual([true]);
  });

  it("gives up on another sessctl that stays `alone`", async () => {
    const { url } = await prepare();
    await hold(url, sql`select 1`, { alone: true });
    const work = open(url, { lock: 1000 }).transaction(async () => {}, { alone: true });
    await expect(work).rejects.toThrow("locked by another program");
  });
}

/** For a server that takes only TLS. */
export async function checkTls(server: SqlServer, caOption: string) {
  const { url } = await server.createDatabase();
  const reach = (query) => open(url + query).tableNames();
  expect(await reach(`?sslmode=verify-full&${caOption}=${server.ca}`)).toEqual([]);
  expect(await reach(`?${caOption}=${server.ca}`)).toEqual([]);
  expect(await reach("?sslmode=no-verify")).toEqual([]);
  await expect(reach("?sslmode=require")).rejects.toThrow("TLS certificate was not accepted");
  await expect(reach(`?${caOption}=absent.pem`)).rejects.toThrow("cannot read the CA file");
  expect(await reach("")).toEqual([]);
  await expect(reach("?sslmode=disable")).rejects.toThrow(/no encryption|Access denied/);

  // The same address in a spelling that the certificate does not list.
  const unlisted = `${url.replace("127.0.0.1", "127.1")}?${caOption}=${server.ca}`;
  await expect(open(unlisted).tableNames()).rejects.toThrow("does not match");
  expect(await open(`${unlisted}&sslmode=verify-ca`).tableNames()).toEqual([]);
}
