import { readFileSync, writeFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { working } from "../../support/app.ts";
import {
  expectAllWork,
  offboard,
  proveIssuedAgain,
  proveOffboarding,
  proveReadings,
  proveRecognised,
  run,
  signedIn,
  succeed,
} from "../support/prove.ts";
import { type LiveWiki, startMediaWiki, type WikiOptions } from "./mediawiki.ts";

const CACHED = ["session", "remember-me"];

let wiki: LiveWiki;
let config: string;

function serve(options: WikiOptions): void {
  beforeAll(async () => {
    wiki = await startMediaWiki(options);
    config = await proveRecognised(wiki, "mediawiki");
  });
  afterAll(() => wiki?.stop());
}

describe.each([
  { engine: "sqlite", cache: "CACHE_NONE", blockDisablesLogin: false },
  { engine: "postgres", cache: "CACHE_NONE", blockDisablesLogin: true },
] as const)("MediaWiki on $engine with no cache, where blocks disable: $blockDisablesLogin", (options) => {
  serve(options);

  test("offboard ends every credential, and unblocking revives none", async () => {
    await proveOffboarding(wiki, config);
    expect(await wiki.standing("malice")).toEqual({ groups: ["sysop"] });
  });

  test("doctor, audit and review read it", async () => {
    await proveReadings(config, "Admin");
    const { output } = await run(config, "review", "--all");
    for (const right of ["sysop"]) expect(output).toContain(right);
  });

  test("restore returns the groups and the address, and purge leaves what works", async () => {
    await wiki.addPerson("bob");
    const bob = await signedIn(wiki, "bob");
    await succeed(config, "offboard", "bob@example.test");
    expect(await wiki.standing("bob")).toEqual({
      groups: [],
      block: options.blockDisablesLogin ? "infinite" : undefined,
    });
    expect(await wiki.forgotPassword("bob")).toBeUndefined();
    await succeed(config, "restore", "bob");
    expect(await wiki.standing("bob")).toEqual({ groups: ["sysop"] });
    expect(await working(bob)).toEqual([]);
    await wiki.givePassword("bob");
    await proveIssuedAgain(wiki, config, "bob");

    const again = await signedIn(wiki, "bob");
    await succeed(config, "purge");
    await expectAllWork(again);
    await succeed(config, "offboard", "bob");
    expect(await working(again)).toEqual([]);
  });
});

describe("MediaWiki on MariaDB with APCu, where blocks disable", () => {
  serve({ engine: "mysql", cache: "CACHE_ACCEL", blockDisablesLogin: true });

  test("the block shuts cached sessions out at once, but only while it lasts", async () => {
    await proveOffboarding(wiki, config, { survivorsOnceEnabled: CACHED });
  });

  test("an earlier block is made endless, and comes back as it was", async () => {
    await wiki.addPerson("bob");
    await wiki.asAdmin({ action: "block", user: "bob", expiry: "2099-01-01T00:00:00Z" });
    await succeed(config, "offboard", "bob");
    expect((await wiki.standing("bob")).block).toBe("infinite");
    expect((await run(config, "restore", "bob", "--yes")).output).toContain("would revive");
    await succeed(config, "restore", "bob", "--force");
    expect((await wiki.standing("bob")).block).toBe("2099-01-01T00:00:00Z");
  });
});

describe("MediaWiki with APCu, as its installer sets it up", () => {
  serve({ engine: "sqlite", cache: "CACHE_ACCEL" });

  test("the verdict is closing while cached sessions work, and a restart ends them", async () => {
    const [alice, malice] = [await signedIn(wiki, "alice"), await signedIn(wiki, "malice")];
    const { json } = await offboard(config, "alice");
    expect(json.verdict).toBe("closing");
    expect(await working(alice)).toEqual(CACHED);
    await wiki.restart();
    expect(await working(alice)).toEqual([]);
    await expectAllWork(malice);
  });

  test("with a command that empties the cache, it is closed at once", async () => {
    const file = parse(readFileSync(config, "utf8"));
    const command = ["php", "-r", "readfile($argv[1]);", `${wiki.url}/api.php?empty-cache`];
    Object.assign(Object.values(file.apps)[0], { after: { "object-cache": command } });
    writeFileSync(config, stringify(file));
    await wiki.addPerson("bob");
    const [bob, malice] = [await signedIn(wiki, "bob"), await signedIn(wiki, "malice")];
    await succeed(config, "offboard", "bob");
    expect(await working(bob)).toEqual([]);
    await expectAllWork(malice);
  });
});
