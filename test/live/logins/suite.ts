// What every kind of database login must do, run against a real server.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { sessctl } from "../../support/cli.ts";
import { tempFolder, waitFor } from "../../support/process.ts";
import { exposureIds, removedIn, rightsIn, targetOf } from "../../support/results.ts";
import { password } from "../../support/servers/common.ts";

export interface Client {
  /** Reads something that the users of `create` have been given the right to. */
  read(): Promise<unknown>;
  /** Lifts the user's own lock and gives it this password, as an administrator can. */
  fight(password: string): Promise<unknown>;
  close(): unknown;
}

export interface World {
  profile: string;
  /** With every right. */
  url: string;
  /** With the rights that docs/apps/database-logins.md lists. */
  leastUrl: string;
  systemAccount: string;
  /** A user with the servers' usual password, who may read. */
  create(name: string, options?: { admin?: boolean }): Promise<unknown>;
  drop(name: string): Promise<unknown>;
  /** Lifts the lock by hand, and sets a password if one is given. */
  unlock(name: string, password?: string): Promise<unknown>;
  connect(name: string, password: string): Promise<Client>;
  /** What the server stores for the user's passwords. */
  hashes(name: string): Promise<string[]>;
  restart(): Promise<void>;
}

export const succeeds = (work: Promise<unknown>) =>
  work.then(
    () => true,
    () => false,
  );

export function signsIn(world: Pick<World, "connect">, name: string, secret = password): Promise<boolean> {
  return succeeds(world.connect(name, secret).then((client) => client.close()));
}

export const withUser = (url: string, user: string) => url.replace(/\/\/[^:]*:/, `//${user}:`);

/** A config with the app `db`, and a way to run commands on it. */
export function configured({ profile, url }: Pick<World, "profile" | "url">, otherApps = {}, top = {}) {
  const cwd = tempFolder("logins");
  const apps = { db: { profile, server: url }, ...otherApps };
  writeFileSync(join(cwd, "sessctl.yaml"), stringify({ version: 1, ...top, apps }));
  const look = (...args: string[]) => sessctl([...args, "--json"], { cwd });
  const change = (...args: string[]) => look(...args, "--yes", "--settle", "0s");
  const closes = async (...args: string[]) => {
    const result = await change(...args);
    expect(result.status, result.output).toBe(0);
    return result;
  };
  return { cwd, look, change, closes };
}

/** Undoes the lock without pause, and connects again whenever it is cut. */
function fighter(world: World, name: string) {
  const state = { blows: 0, isStopped: false, password: "Fights-back-1" };
  const done = (async () => {
    for (let secret = password; !state.isStopped; secret = state.password) {
      const client = await world.connect(name, secret).catch(() => undefined);
      while (client && !state.isStopped && (await succeeds(client.fight(state.password)))) state.blows++;
      await client?.close();
    }
  })();
  return Object.assign(state, {
    stop() {
      state.isStopped = true;
      return done;
    },
  });
}

export function loginsSuite(get: () => World) {
  test("closes an administrator whose connection fights back, for good, and restores her rights", async () => {
    const world = get();
    await world.create("alice", { admin: true });
    await world.create("malice");
    const [idle, others] = [await world.connect("alice", password), await world.connect("malice", password)];
    const { cwd, look, closes } = configured(world);
    const before = await world.hashes("alice");
    const enemy = fighter(world, "alice");
    await waitFor(() => enemy.blows > 2);

    const closed = await closes("offboard", "alice", "--debug").finally(enemy.stop);
    expect(removedIn(targetOf(closed.json).steps).connections).toBeGreaterThanOrEqual(1);
    expect(await succeeds(idle.read())).toBe(false);
    expect(await succeeds(others.read())).toBe(true);
    const files = readdirSync(join(cwd, ".sessctl")).filter((file) => file.startsWith("journal.db"));
    const written = [closed.output, ...files.map((file) => readFileSync(join(cwd, ".sessctl", file), "latin1"))].join();
    for (const secret of [password, enemy.password, ...before]) expect(written).not.toContain(secret);

    await world.restart();
    const opens = async () => [await signsIn(world, "alice"), await signsIn(world, "alice", enemy.password)];
    expect(await opens()).toEqual([false, false]);
    expect(await signsIn(world, "malice")).toBe(true);
    expect((await look("verify")).status).toBe(0);

    await closes("restore", "alice");
    await world.restart();
    expect(await opens()).toEqual([false, false]);
    expect(targetOf((await look("inspect", "alice")).json).account).toMatchObject({ enabled: true, admin: true });
    await world.unlock("alice", "Given-anew-2");
    const back = await world.connect("alice", "Given-anew-2");
    expect(await succeeds(back.read())).toBe(true);
    await back.close();
  });

  test("needs only the least rights, and leaves nothing that works once the lock is lifted", async () => {
    const world = get();
    const name = `o'b"r\`ien;--@%`;
    await world.create(name);
    const open = await world.connect(name, password);
    const { look, closes } = configured({ ...world, url: world.leastUrl });
    const doctor = await look("doctor");
    expect(doctor.json.apps[0].findings).toEqual([]);
    const stored = await world.hashes(name);
    const closed = await closes("offboard", name, "--debug");
    for (const hash of stored) expect(closed.output).not.toContain(hash);
    expect(await succeeds(open.read())).toBe(false);

    await world.unlock(name);
    expect([await signsIn(world, name), await signsIn(world, name, "")]).toEqual([false, false]);
    await world.unlock(name, "Set-by-hand-3");
    const bare = await world.connect(name, "Set-by-hand-3");
    expect(await succeeds(bare.read())).toBe(false);
    expect((await look("verify")).status).toBe(1);
    await closes("verify", "--fix");
    expect(await signsIn(world, name, "Set-by-hand-3")).toBe(false);
  });

  test("never closes its own login, and others that are in use only with --force", async () => {
    const world = get();
    await world.create("shop");
    const shop = { profile: "custom", database: withUser(world.url, "shop").replace(password, `\${UNSET}`) };
    const { change, closes } = configured(world, { shop });
    const own = /\/\/([^:]*):/.exec(world.url)?.[1] ?? "";
    for (const [args, why] of [
      [[own, "--force"], "sessctl itself signs in with it"],
      [[world.systemAccount], "a system account"],
      [["shop"], "the app shop"],
    ] as const) {
      const refused = await change("offboard", ...args, "--app", "db");
      expect([refused.status, refused.output]).toEqual([2, expect.stringContaining(why)]);
    }

    await world.create("carol");
    const [apps, persons] = [await world.connect("shop", password), await world.connect("carol", password)];
    await closes("revoke", "--all", "--sessions", "--app", "db");
    expect([await succeeds(apps.read()), await succeeds(persons.read())]).toEqual([true, false]);
    expect(await signsIn(world, "carol")).toBe(true);
    await closes("offboard", "shop", "--app", "db", "--force");
    expect(await succeeds(apps.read())).toBe(false);
  });

  test("init sets it up from an address; review names the rights, contain keeps them, and audit reads every source", async () => {
    const world = get();
    await world.create("dave");
    const { cwd, look, closes } = configured(world);
    rmSync(join(cwd, "sessctl.yaml"));
    expect((await look("init", "--server", world.url, "--yes")).json.profile).toBe(world.profile);
    expect(readFileSync(join(cwd, "sessctl.yaml"), "utf8")).not.toContain(password);
    expect(rightsIn(await look("review"), "dave").join()).toMatch(/readers|select|@read/i);
    await closes("contain", "dave");
    expect(await signsIn(world, "dave")).toBe(false);
    expect((await look("audit")).json.apps[0].errors).toEqual([]);
    await closes("restore", "dave");
    await world.unlock("dave", "Given-anew-4");
    const back = await world.connect("dave", "Given-anew-4");
    expect(await succeeds(back.read())).toBe(true);
    await back.close();
  });

  test("leaves a later namesake alone until it is named", async () => {
    const world = get();
    await world.create("erin", { admin: true });
    const { cwd, look, change, closes } = configured(world);
    writeFileSync(join(cwd, "leavers.csv"), "login,left\nerin,2020-01-01\n");
    await closes("offboard", "--from", "leavers.csv");
    await world.drop("erin");
    await world.create("erin");
    await world.unlock("erin", "Another-person-5");

    const verified = await change("verify", "--fix");
    await change("offboard", "--from", "leavers.csv");
    await change("restore", "erin");
    expect(await signsIn(world, "erin", "Another-person-5")).toBe(true);
    expect(targetOf((await look("inspect", "erin")).json).account.admin).toBe(false);
    if (world.profile !== "postgres-logins") {
      expect(exposureIds(verified.json)).toEqual([expect.stringContaining("db/created-anew/")]);
    }

    await closes("offboard", "erin");
    expect(await signsIn(world, "erin", "Another-person-5")).toBe(false);
    await closes("restore", "erin");
    expect(targetOf((await look("inspect", "erin")).json).account).toMatchObject({ enabled: true, admin: false });
  });
}
