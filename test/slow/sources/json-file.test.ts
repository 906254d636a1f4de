import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { replaceFile } from "../../../src/stores/files.ts";
import { bin } from "../../support/cli.ts";
import { desk } from "../../support/desk.ts";
import { tempFolder } from "../../support/process.ts";

const WITHOUT_ALICE = [1, 3, 21, 3];

test.each([
  [
    "map",
    '{"n": 9007199254740993,\n "tickets": {"a": {"user": 2}, "m": {"user": 21, "x": 1.0}}}',
    '"a": {"user": 2}, ',
  ],
  ["list", '{"tickets": [{"id": "a", "user": 2}, {"id": "m", "user": 21, "by": 2}]}', '{"id": "a", "user": 2}, '],
])("only the entry goes from a %s, and the mode stays", async (_, text, entry) => {
  const { file, change } = desk();
  writeFileSync(file, text);
  expect((await change("offboard", "alice")).status).toBe(0);
  expect([readFileSync(file, "utf8"), statSync(file).mode & 0o777]).toEqual([text.replace(entry, ""), 0o640]);
});

test("a session that the app writes only as it stops is removed too", async () => {
  const place = desk((tickets) => {
    tickets.stop = ["cp", "memory.json", "portal/tickets.json"];
  });
  writeFileSync(join(place.root, "memory.json"), readFileSync(place.file));
  writeFileSync(place.file, '{"tickets": {}}');
  expect((await place.change("offboard", "alice")).status).toBe(0);
  expect(place.ticketOwners()).toEqual(WITHOUT_ALICE);
});

test.each([
  [undefined, "open"],
  [false, "closed"],
])("with no stop and start, and inMemory %s, the verdict is %s", async (inMemory, verdict) => {
  const place = desk((tickets) => void Object.assign(tickets, { stop: undefined, start: undefined, inMemory }));
  expect((await place.change("offboard", "alice")).json.verdict).toBe(verdict);
  expect(place.ticketOwners()).toEqual(WITHOUT_ALICE);
});

test("a start that fails stays owed until it succeeds", async () => {
  const place = desk((tickets) => {
    tickets.start = ["sh", "-c", "test -e repaired && echo running > portal/state"];
  });
  expect((await place.change("offboard", "alice")).status).toBe(3);
  expect((await place.text("verify")).stdout).toContain("start command has not succeeded");
  writeFileSync(join(place.root, "repaired"), "");
  expect((await place.change("verify", "--fix")).status).toBe(0);
  expect([place.state(), place.ticketOwners()]).toEqual(["running", WITHOUT_ALICE]);
});

test("with no room for the new file, the old one stays whole and the app is started", async () => {
  const place = desk();
  const text = JSON.stringify({ ...JSON.parse(readFileSync(place.file, "utf8")), padding: "x".repeat(5_000_000) });
  writeFileSync(place.file, text);
  const offboard = [process.execPath, bin, "offboard", "alice", "--yes", "--settle", "0s"];
  const options = { cwd: place.root, reject: false };
  const { exitCode, stdout } = await execa("sh", ["-c", 'ulimit -f 4000 && exec "$@"', "sh", ...offboard], options);
  expect([exitCode, stdout]).toEqual([3, expect.stringContaining("cannot replace")]);
  expect([readFileSync(place.file, "utf8") === text, place.state()]).toEqual([true, "running"]);
  expect(readdirSync(place.portal.folder).filter((name) => name.startsWith("."))).toEqual([]);
  expect((await place.change("offboard", "alice")).status).toBe(0);
  expect(place.ticketOwners()).toEqual(WITHOUT_ALICE);
});

test("a write by the app between the read and the replacement is kept", () => {
  const file = join(tempFolder(), "sessions.json");
  writeFileSync(file, "alice malice");
  const edit = () => {
    writeFileSync(file, "alice malice bob");
    return Buffer.from("malice");
  };
  expect(() => replaceFile(file, 100, edit)).toThrow(expect.objectContaining({ transient: true }));
  expect(readFileSync(file, "utf8")).toBe("alice malice bob");
});
