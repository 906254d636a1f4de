import { mkdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { execa } from "execa";
import { expect, test } from "vitest";
import { removeFile } from "../../src/sources/files/tree.ts";
import { sessctl } from "../support/cli.ts";
import { estate } from "../support/portal.ts";
import { tempFolder } from "../support/process.ts";

const GIB = 1024 ** 3;

/** With a small heap, so that reading what should be refused ends the process. */
function capped({ root }, ...args: string[]) {
  return sessctl([...args, "--json"], { cwd: root, env: { NODE_OPTIONS: "--max-old-space-size=96" } });
}
const offboard = (place) => capped(place, "offboard", "alice", "--yes", "--settle", "0s");
const causes = ({ json }) => json.apps[0].unreadable[0].entries.map(({ cause }) => cause);

test("junk in a session folder is reported, hides nothing, and leads nowhere", async () => {
  const place = estate();
  const { portal, root } = place;
  const at = (name: string) => join(portal.sessions, `sess_${name.padEnd(32, "0")}`);
  const outside = join(root, "elsewhere", "sess_outside");
  const alices = `user_id|i:2;`;
  mkdirSync(join(root, "elsewhere"));
  writeFileSync(outside, alices);
  const malice = portal.stateOf(21);
  const own = portal.stateOf(2).sessions;

  symlinkSync(outside, at("link"));
  symlinkSync(join(root, "elsewhere"), at("folder"));
  symlinkSync(at("loop"), at("loop"));
  await execa("mkfifo", [at("fifo")]);
  writeFileSync(at("huge"), "");
  truncateSync(at("huge"), 8 * GIB);
  writeFileSync(at("deep"), `x|${"a:1:{i:0;".repeat(100_000)}`);
  writeFileSync(at("long"), "x|a:2000000000:{");
  writeFileSync(at("self"), `x|a:1:{i:0;R:1;}${alices}`);

  const run = await offboard(place);
  expect([run.status, run.json.verdict]).toEqual([3, "unknown"]);
  expect(causes(run)).toHaveLength(7);
  expect(causes(run).join("\n")).toMatch(/^(?=.*symbolic link)(?=.*not a regular file)(?=.*16 MiB)(?=.*1,?024)/s);
  expect(run.json.apps[0].targets[0].steps.at(-1)).toMatchObject({ removed: own.length + 1, remaining: 0 });
  expect((await capped(place, "purge")).status).toBe(0);
  truncateSync(at("huge"));
  expect([readFileSync(outside, "utf8"), portal.stateOf(21), portal.stateOf(2).sessions]).toEqual([alices, malice, []]);
});

test("a session that inflates to 256 MiB is unreadable, and the others are still found", async () => {
  const place = estate(["portal"], (config) => {
    config.apps.portal.sources.signed = {
      kind: "session",
      table: "signed",
      encoded: { data: "django" },
      owner: "data._auth_user_id",
    };
  });
  const signed = (bytes: Buffer) => `.${deflateSync(bytes).toString("base64url")}:1tAAAA:${"s".repeat(43)}`;
  place.portal.sql("create table signed (id integer primary key, data text)");
  for (const body of [Buffer.alloc(GIB / 4, " "), '{"_auth_user_id":"2"}', '{"_auth_user_id":"21"}'])
    place.portal.sql("insert into signed (data) values (?)", signed(Buffer.from(body)));

  const run = await offboard(place);
  expect([run.status, causes(run)]).toEqual([3, [expect.stringContaining("16 MiB")]]);
  expect(place.portal.sql("select id from signed")).toEqual([{ id: 1 }, { id: 3 }]);
});

test("an oversized config, list or secret file is refused, and so is a config that unfolds without end", async () => {
  const place = estate();
  const huge = join(place.root, "huge");
  writeFileSync(huge, "");
  truncateSync(huge, 8 * GIB);
  const levels = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`);
  writeFileSync(join(place.root, "aliases"), ["a0: &a0 x", ...levels].join("\n"));
  writeFileSync(join(place.root, "nested"), "[".repeat(200_000));
  writeFileSync(join(place.root, "secret"), `version: 1\njournalKey: \${file:huge}\napps: {a: {}}`);

  for (const [args, cause] of [
    [["--config", "huge", "alice"], "limit of 1 MiB"],
    [["--config", "secret", "alice"], "limit of 1 MiB"],
    [["--config", "aliases", "alice"], "not valid YAML"],
    [["--config", "nested", "alice"], "limit of 100 levels"],
    [["--from", "huge"], "10 MiB"],
  ]) {
    const { status, stderr } = await capped(place, "offboard", "--yes", ...args);
    expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
  }
  expect(place.portal.stateOf(2).user.active).toBe(1);
});

test("a link put in the place of a folder since the scan is not followed", () => {
  const [sessions, elsewhere] = [tempFolder(), tempFolder()];
  writeFileSync(join(elsewhere, "sess_a"), "not a session");
  symlinkSync(elsewhere, join(sessions, "a"));
  expect(removeFile(sessions, join(sessions, "a/sess_a"))).toBe(false);
  expect(readFileSync(join(elsewhere, "sess_a"), "utf8")).toBe("not a session");
});
