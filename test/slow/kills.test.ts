import { cpSync, readdirSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { openJournal } from "../../src/journal/open.ts";
import { bin, sessctl } from "../support/cli.ts";
import { crowd, NOTHING } from "../support/crowd.ts";
import { desk } from "../support/desk.ts";
import { isClosed, seconds } from "../support/portal.ts";
import { tempFolder } from "../support/process.ts";

const QUICKLY = ["--yes", "--settle", "0s"];
const LONG = { timeout: 600_000 };

function killedAt(place, args: string[], at: number) {
  const NODE_OPTIONS = `--import ${new URL("at-write.js", import.meta.url)}`;
  return sessctl(args, { cwd: place.root, env: { NODE_OPTIONS, FAULT_AT: String(at) } });
}

/** Runs the command from the same beginning once for each of its writes. Gives the number of writes. */
async function killAtEveryWrite(place, args: string[], check: () => Promise<void>): Promise<number> {
  const beginning = join(tempFolder(), "copy");
  cpSync(place.root, beginning, { recursive: true, preserveTimestamps: true });
  const malice = place.portal.stateOf(21);
  for (let at = 1; ; at++) {
    rmSync(place.root, { recursive: true });
    cpSync(beginning, place.root, { recursive: true, preserveTimestamps: true });
    if (!(await killedAt(place, args, at)).stderr.includes("[fault]")) return at - 1;
    try {
      expect(place.ticketOwners()).toContain(21);
      await check();
      expect(place.portal.stateOf(21)).toEqual(malice);
      expect(place.state()).toBe("running");
      expect(readdirSync(place.portal.folder).sort()).toEqual(["app.db", "sessions", "state", "tickets.json"]);
      const journal = await openJournal({ location: place.journal, mode: "read" });
      expect((await journal.verifyLog().finally(() => journal.close())).fault).toBeUndefined();
    } catch (error) {
      throw new Error(`after a kill at write ${at}`, { cause: error });
    }
  }
}

async function succeeds(running) {
  const { status, output } = await running;
  expect(status, output).toBe(0);
}

const RESTORED = { user: { active: 1 }, roles: ["billing", "staff"], tokens: [], resets: [], sessions: [] };

test("offboard, killed after any write, is never taken for done, and a rerun loses no undo data", LONG, async () => {
  const place = desk();
  const isShut = () => isClosed(place.portal, 2) && !place.ticketOwners().includes(2);
  const writes = await killAtEveryWrite(place, ["offboard", "alice", ...QUICKLY], async () => {
    if (!isShut() || place.state() !== "running") expect((await place.run("verify", "alice")).status).not.toBe(0);
    await succeeds(place.change("offboard", "alice"));
    expect([isShut(), place.ticketOwners()]).toEqual([true, [1, 3, 21, 3]]);
    await succeeds(place.change("restore", "alice"));
    expect(place.portal.stateOf(2)).toMatchObject(RESTORED);
  });
  expect(writes).toBeGreaterThan(15);
});

test("a list of several batches, killed after any write, keeps its order and all of its undo data", LONG, async () => {
  const place = crowd(501);
  const { portal, offboard } = place;
  const beginning = join(tempFolder(), "copy");
  cpSync(place.root, beginning, { recursive: true });
  const [all, malice] = [place.held(), portal.stateOf(21)];
  const stages = new Set<string>();
  for (let at = 1; (await killedAt(place, offboard, at)).stderr.includes("[fault]"); at++) {
    const held = place.held();
    const message = `after a kill at write ${at}`;
    stages.add(JSON.stringify(held));
    if (held.flags > 0) expect(held, message).toEqual({ ...all, flags: held.flags });
    expect([held.roles, held.passwords], message).toEqual([2 * held.tokens, held.tokens]);
    if (held.tokens > 0 && held.flags < all.flags) expect((await place.text("verify")).status, message).toBe(1);

    await succeeds(place.text(...offboard, "--quiet"));
    expect([place.held(), portal.stateOf(21)], message).toEqual([NOTHING, malice]);
    const journal = await openJournal({ location: place.journal, mode: "read" });
    const [undo, { fault }] = await Promise.all([journal.undo.list(), journal.verifyLog()]).finally(journal.close);
    expect([undo.filter(({ late }) => !late).length, fault], message).toEqual([all.flags + all.roles, undefined]);
    rmSync(place.root, { recursive: true });
    cpSync(beginning, place.root, { recursive: true });
  }
  // Untouched, then two batches of flags and two of the rest.
  expect(stages.size).toBe(5);
});

test("restore, killed after any write, is finished by a rerun", LONG, async () => {
  const place = desk();
  await succeeds(place.change("offboard", "alice"));
  place.portal.addToken(2);
  const writes = await killAtEveryWrite(place, ["restore", "alice", ...QUICKLY], async () => {
    const { user, tokens } = place.portal.stateOf(2);
    if (user.active) expect(tokens).toEqual([]);
    await succeeds(place.change("restore", "alice"));
    expect(place.portal.stateOf(2)).toMatchObject(RESTORED);
  });
  expect(writes).toBeGreaterThan(7);
});

test("purge, killed after any write, is finished by a rerun", LONG, async () => {
  const place = desk();
  const { portal } = place;
  const bob = portal.stateOf(3);
  utimesSync(portal.addSession(3, seconds(-7200)), seconds(-7200), seconds(-7200));
  portal.sql("update api_tokens set expires_at = ? where token = ?", seconds(-3600), portal.addToken(3));
  await succeeds(place.change("revoke", "--user", "alice", "--tokens"));
  const writes = await killAtEveryWrite(place, ["purge"], async () => {
    await succeeds(place.run("purge"));
    expect([portal.stateOf(3), place.ticketOwners()]).toEqual([bob, [1, 2, 3, 21]]);
  });
  expect(writes).toBeGreaterThan(7);
});

test.each(["SIGINT", "SIGTERM"])("%s says what was done, and leaves the app running", async (signal) => {
  const place = desk((tickets) => {
    tickets.stop = ["sh", "-c", `echo stopped > portal/state; kill -s ${signal.slice(3)} $PPID; sleep 0.3`];
  });
  const malice = place.portal.stateOf(21);
  const { status, stdout, stderr } = await place.text("offboard", "alice", ...QUICKLY);
  expect([status, place.state()]).toEqual([3, "running"]);
  expect(stderr).toContain("run the command again");
  expect(stdout).toMatch(/roles: billing, staff/);
  expect(stdout).toContain("interrupted");
  expect((await place.run("verify")).status).toBe(1);

  place.configure((config) => {
    config.apps.portal.sources.tickets.stop = ["true"];
  });
  await succeeds(place.change("verify", "--fix"));
  expect([isClosed(place.portal, 2), place.ticketOwners()]).toEqual([true, [1, 3, 21, 3]]);
  expect(place.portal.stateOf(21)).toEqual(malice);
});

test("a closed pipe and a hang-up do not stop an offboarding", async () => {
  const place = desk((tickets) => {
    tickets.stop = ["sh", "-c", "kill -s HUP $PPID"];
  });
  const malice = place.portal.stateOf(21);
  const child = execa(process.execPath, [bin, "offboard", "alice", ...QUICKLY], { cwd: place.root, reject: false });
  child.stdout.destroy();
  child.stderr.destroy();
  expect((await child).exitCode).toBe(0);
  expect([isClosed(place.portal, 2), place.portal.stateOf(21)]).toEqual([true, malice]);
});
