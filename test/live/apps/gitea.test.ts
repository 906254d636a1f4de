import { readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { working } from "../../support/app.ts";
import { initConfig } from "../../support/init.ts";
import { expectAllWork, proveIssuedAgain, proveOffboarding, run, signedIn } from "../support/prove.ts";
import { change, configOf, givePassword, readable, rights, targetOf } from "./gitea/checks.ts";
import { rememberMe, session } from "./gitea/credentials.ts";
import { type LiveGitea, startGitea } from "./gitea.ts";

const HOUR = 3600;

describe.each([
  { database: "sqlite", sessions: "file" },
  { database: "postgres", sessions: "redis" },
  { database: "mariadb", sessions: "db" },
] as const)("Gitea on $database with $sessions sessions", ({ database, sessions }) => {
  let gitea: LiveGitea;
  let config: string;
  beforeAll(async () => {
    gitea = await startGitea({ database, sessions });
    // Gitea makes its sessions folder at the first sign-in.
    await session(gitea.url, "malice");
    config = await configOf(gitea);
  });
  afterAll(() => gitea?.stop());

  test("offboard ends every credential, and enabling the account again revives none", async () => {
    const { inspected } = await proveOffboarding(gitea, config);
    const labels = targetOf({ json: inspected }).holdings.map(({ source, label }) => `${source}: ${label}`);
    expect(labels).toEqual(
      expect.arrayContaining(["teams: acme/dev", "organisations: acme", "collaborations: admin/shared"]),
    );
    expect(await gitea.inconsistencies()).toEqual([]);
  });

  test("doctor finds nothing wrong with the config that init wrote", async () => {
    await session(gitea.url, "malice");
    const { status, output } = await run(config, "doctor");
    expect(status, output).toBe(0);
  });

  test("offboard takes every right and restore returns them, with the counters right throughout", async () => {
    await gitea.addPerson("bob");
    await gitea.api("PATCH /admin/users/bob", { login_name: "bob", admin: true });
    const bob = await signedIn(gitea, "bob");
    const before = await rights(gitea);

    expect((await change(config, "offboard", "bob")).status).toBe(0);
    expect((await change(config, "offboard", "bob")).status).toBe(0);
    expect(await gitea.inconsistencies()).toEqual([]);
    const watched = await gitea.api("GET /repos/acme/code/subscribers");
    expect(JSON.stringify(watched)).not.toContain('"bob"');

    const restored = await change(config, "restore", "bob");
    expect(restored.status, restored.output).toBe(0);
    expect(await rights(gitea)).toEqual(before);
    expect(await working(bob)).toEqual([]);
    await givePassword(gitea, "bob");
    expect(await readable(gitea, "bob")).toEqual(["acme/code", "admin/shared"]);

    await change(config, "offboard", "bob");
    expect((await change(config, "restore", "bob", "--no-rights")).status).toBe(0);
    await givePassword(gitea, "bob");
    expect(await readable(gitea, "bob")).toEqual([]);
    expect(await readable(gitea, "malice")).toEqual(["acme/code", "admin/shared"]);
  });

  test("contain keeps the rights, and revoke keeps the account usable", async () => {
    await gitea.addPerson("lice");
    const malice = await signedIn(gitea, "malice");
    const lice = await signedIn(gitea, "lice");
    const before = await rights(gitea);

    const revoked = await change(config, "revoke", "--user", "lice", "--sessions", "--tokens");
    expect(revoked.status, revoked.output).toBe(0);
    expect(await working(lice)).toEqual(["password", "reset link"]);
    expect(targetOf(revoked).notes.join()).toContain("reset link");

    const again = await signedIn(gitea, "lice");
    expect((await change(config, "contain", "lice")).status).toBe(0);
    expect(await working(again)).toEqual([]);
    expect((await rights(gitea)).slice(1)).toEqual(before.slice(1));
    expect((await change(config, "restore", "lice@example.test")).status).toBe(0);
    expect(await rights(gitea)).toEqual(before);
    expect(await working(again)).toEqual([]);
    await givePassword(gitea, "lice");
    await proveIssuedAgain(gitea, config, "lice");
    await expectAllWork(malice);
  });

  if (database === "postgres")
    test("the rights that the manual lists are enough", async () => {
      const manual = readFileSync(new URL("../../../docs/apps/gitea.md", import.meta.url), "utf8");
      const url = Object.assign(new URL(gitea.database), { username: "sessctl" });
      await gitea.server.query(`create role sessctl login password '${url.password}'`);
      await gitea.server.query(/```sql\n([^`]+)```/.exec(manual)?.[1] ?? "");
      const limited = await initConfig([gitea.folder, "--database", url.href]);
      await gitea.addPerson("carol");
      const [carol, before] = [await signedIn(gitea, "carol"), await rights(gitea)];
      for (const result of [
        await run(limited, "doctor"),
        await change(limited, "offboard", "carol"),
        await change(limited, "restore", "carol"),
        await run(limited, "purge"),
      ]) {
        expect(result.status, result.output).toBe(0);
      }
      expect([await working(carol), await rights(gitea)]).toEqual([[], before]);
    });

  if (sessions !== "redis")
    test("purge reads a session's time as its last use, not as its end", async () => {
      const [idle, expired] = [await session(gitea.url, "malice"), await session(gitea.url, "malice")];
      const [kept, stale] = [await rememberMe(gitea.url, "malice"), await rememberMe(gitea.url, "malice")];
      const lastUsed = async ([key = ""]: string[], hoursAgo: number) => {
        const time = Math.floor(Date.now() / 1000) - hoursAgo * HOUR;
        if (sessions === "file") utimesSync(join(gitea.sessions ?? "", key[0] ?? "", key[1] ?? "", key), time, time);
        else await gitea.server.query(`update session set expiry = ${time} where "key" = '${key}'`);
      };
      await lastUsed(idle.secrets, 23);
      await lastUsed(expired.secrets, 72);
      await gitea.server.query(`update auth_token set expires_unix = 1700000000 where id = '${stale.secrets[0]}'`);
      const expiredSources = async () =>
        targetOf(await run(config, "inspect", "malice")).holdings.flatMap(({ source, expired }) =>
          expired ? source : [],
        );
      expect(await expiredSources()).toEqual(["remember-me", "sessions"]);

      const purged = await run(config, "purge");
      expect(purged.status, purged.output).toBe(0);
      expect(await expiredSources()).toEqual([]);
      await expectAllWork([idle, kept]);
    });

  if (sessions === "redis")
    test("other keys in the same Redis are neither read as sessions nor deleted", async () => {
      const { redis } = gitea.server;
      await redis?.call("set", "system.setting", "not gob");
      await redis?.call("rpush", "mail_queue", "a mail");
      const malice = await session(gitea.url, "malice");
      const revoked = await change(config, "revoke", "--all", "--sessions");
      expect(revoked.json.verdict, revoked.output).toBe("closed");
      expect(await malice.works()).toBe(false);
      expect(await redis?.call("exists", "system.setting", "mail_queue")).toBe(2);
    });
});
