import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { sql } from "kysely";
import { expect, it } from "vitest";
import { open } from "../../stores/database-suite.ts";
import { bin } from "../../support/cli.ts";
import { appAt, fill, OFFBOARDED, operator, UNTOUCHED } from "../../support/mapped-app.ts";
import { tempFolder } from "../../support/process.ts";
import { createSqlite } from "../../support/servers/sqlite.ts";

const create = () => fill(createSqlite(join(tempFolder(), "app.db")));

it.each(["immediate", "exclusive"])("locks the other apps while one holds an %s lock, then that one", async (kind) => {
  const [busy, free] = [await create(), await create()];
  const holder = open(busy.url);
  await holder.execute(sql`begin ${sql.raw(kind)}`);
  const running = operator({ apps: { busy: appAt(busy.url), free: appAt(free.url) } }).change("offboard", "alice");
  await expect.poll(free.holders, { timeout: 30_000 }).toEqual(OFFBOARDED);
  await holder.close();
  expect((await running).json.verdict).toBe("closed");
  expect(await busy.holders()).toEqual(OFFBOARDED);
});

it("edits nothing when the journal's disk is full, and finishes once there is room", async () => {
  const app = await create();
  const { cwd, change } = operator({ apps: { shop: appAt(app.url) } });
  await change("revoke", "--user", "alice", "--sessions");
  expect(statSync(join(cwd, ".sessctl/journal.db")).size).toBeGreaterThan(0);

  const offboard = [process.execPath, bin, "offboard", "alice", "--yes"];
  const full = await execa("sh", ["-c", 'ulimit -f 1 && exec "$@"', "sh", ...offboard], { cwd, reject: false });
  expect([full.exitCode, full.stderr]).toEqual([2, expect.stringMatching(/journal cannot be written.*disk/)]);
  expect(await app.holders()).toEqual(UNTOUCHED);
  expect((await change("offboard", "alice")).status).toBe(0);
  expect(await app.holders()).toEqual(OFFBOARDED);
});

it("edits nothing without the journal's key, and passes no check without the journal", async () => {
  const app = await create();
  const { cwd, change, look } = operator({ apps: { shop: appAt(app.url) } });
  await change("offboard", "alice");
  rmSync(join(cwd, ".sessctl/key"));
  const keyless = await change("offboard", "malice");
  expect([keyless.status, keyless.stderr]).toEqual([2, expect.stringContaining("Put the key back")]);
  expect(await app.holders()).toEqual(OFFBOARDED);
  rmSync(join(cwd, ".sessctl"), { recursive: true });
  expect((await look("verify")).status).toBe(3);
});
