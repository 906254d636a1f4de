import { existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { Refusal, StoreError } from "../../src/model/errors.ts";
import { tempFolder } from "../support/process.ts";
import { createSqlite } from "../support/servers/sqlite.ts";
import { journalSuite, open } from "./suite.ts";

function create(folder = join(tempFolder(), ".sessctl")) {
  const location = join(folder, "journal.db");
  return { folder, location, keyFile: join(folder, "key"), query: createSqlite(location).query };
}

journalSuite(async () => create());

it("keeps every file private, and the key out of the journal", async () => {
  const place = create();
  const journal = await open(place);
  await journal.tryLock("purge");
  const modeOf = (file) => statSync(join(place.folder, file)).mode & 0o777;
  await journal.write(async (writer) => {
    await writer.owedStarts.put("shop", "a", "a");
    expect(await writer.owedStarts.list()).toEqual(["a"]);
    expect(readdirSync(place.folder)).toContain("journal.db-journal");
    expect(new Set(readdirSync(place.folder).map(modeOf))).toEqual(new Set([0o600]));
  });
  expect(modeOf(".")).toBe(0o700);
  expect(readFileSync(place.location, "latin1")).not.toContain(readFileSync(place.keyFile, "utf8").trim());
});

it.each(["read", "write"] as const)("never replaces a lost key in order to %s", async (mode) => {
  const place = create();
  await open(place);
  const key = readFileSync(place.keyFile, "utf8");
  rmSync(place.keyFile);
  await expect(open(place, mode)).rejects.toThrow("Put the key back");
  expect((await open({ ...place, key: `${key.trim()}\r\n` }, mode)).exists).toBe(true);
  expect(existsSync(place.keyFile)).toBe(false);
});

it("reads, but refuses to write, where no journal can be made", async () => {
  const place = create();
  symlinkSync(join(tempFolder(), "unmounted/volume"), place.folder);
  await expect(open(place)).rejects.toThrow(Refusal);
  expect((await open(place, "read")).exists).toBe(false);
});

it("finishes a journal whose first run was killed", async () => {
  const place = create(tempFolder());
  writeFileSync(place.location, "");
  expect((await open(place, "read")).exists).toBe(false);
  expect((await open(place)).exists).toBe(true);
});

it("leaves an app's database and a damaged file as they are", async () => {
  const place = { ...create(tempFolder()), key: "a key that is long enough" };
  await place.query("create table users (id)");
  await expect(open(place)).rejects.toThrow("is not a sessctl journal");
  expect(await place.query("select name from sqlite_master")).toEqual([{ name: "users" }]);
  writeFileSync(place.location, "damaged ".repeat(99));
  await expect(open(place)).rejects.toThrow(Refusal);
  await expect(open(place, "read")).rejects.toThrow(StoreError);
  expect(readFileSync(place.location, "utf8")).toBe("damaged ".repeat(99));
});
