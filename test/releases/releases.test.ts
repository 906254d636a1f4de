import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { sessctl } from "../support/cli.ts";
import { tempFolder } from "../support/process.ts";
import { surface } from "./surface.ts";

const releases = join(import.meta.dirname, "../../fixtures/releases");

describe.each(readdirSync(releases).filter((name) => /^\d/.test(name)))("release %s", (release) => {
  test("its journal and config close a restored backup again, and give back what they took", async () => {
    const cwd = tempFolder();
    cpSync(join(releases, release), cwd, { recursive: true });
    const [portal, wiki] = ["portal.db", "wiki.db"].map((name) =>
      new Database(join(cwd, name)).exec(readFileSync(join(cwd, "app.sql"), "utf8")),
    );
    const holders = (db) =>
      ["id from users where active", "user_id from user_roles", "user_id from api_tokens"].map((query) =>
        db.prepare(`select ${query} order by 1`).pluck().all(),
      );
    const run = (...args: string[]) => sessctl([...args, "--json"], { cwd });

    const head = readFileSync(join(cwd, "journal.head"), "utf8").trim();
    expect((await run("log", "verify", "--head", head)).json).toMatchObject({ verdict: "pass", trimmed: 0, head });
    expect((await sessctl(["report", "last"], { cwd })).stdout).toContain("dave");
    // So that only the old journal knows of this role.
    portal.exec("delete from user_roles where user_id = 2");
    expect((await run("verify")).status).toBe(1);
    const fixed = await run("verify", "--fix", "--yes", "--settle", "0s", "--app", "portal");
    expect((await run("log")).stdout).toContain("VPN account removed");
    // In 0.1.0's journal the acceptance is older than her closure, so it does not cover that.
    const isCovered = release !== "0.1.0";
    const [{ id, accepted }, ...others] = fixed.json.apps[0].targets[0].exposures;
    expect([fixed.status, id, Boolean(accepted), others]).toEqual([isCovered ? 0 : 1, "portal/vpn/2", isCovered, []]);
    await run("accept", "portal/vpn/2", "--reason", "checked again");
    expect((await run("verify", "--app", "portal")).status).toBe(0);
    expect(holders(portal)).toEqual([[4, 21], [3, 4, 21], [21]]);
    await run("verify", "--fix", "--yes", "--settle", "0s", "--app", "wiki");
    expect(holders(wiki)).toEqual(Array(3).fill([2, 3, 4, 21]));

    expect((await run("restore", "alice@example.test", "--yes", "--app", "portal")).status).toBe(0);
    expect(holders(portal)).toEqual([[2, 4, 21], [2, 3, 4, 21], [21]]);
    expect((await run("log", "verify")).status).toBe(0);
    if (release === "0.1.0") return;
    expect((await run("link", "carol", "--app", "portal")).stdout).toContain("malice");
    expect((await run("changes", "--since", "1h", "--app", "portal")).json.apps[0].comparedWith).toBeDefined();
  });

  test("its commands, flags, config keys and JSON fields are all still there", async () => {
    const promised = JSON.parse(readFileSync(join(releases, release, "surface.json"), "utf8"));
    for (const [part, names] of Object.entries(await surface()))
      expect(promised[part].filter((name) => !names.includes(name))).toEqual([]);
  });
});
