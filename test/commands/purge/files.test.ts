import { chmodSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mapSource } from "../../../src/sources/map.ts";
import { Site } from "../../../src/sources/site.ts";
import { ago, DAY, HOUR, MINUTE, seconds, site } from "./site.ts";

const byMtime = {
  kind: "session",
  folder: "s",
  format: "php",
  owner: "uid",
  lastUsed: { field: "$mtime", as: "seconds", limit: "30m" },
};
const inFile = {
  kind: "session",
  file: "all.json",
  entries: "sessions",
  owner: "uid",
  expires: { field: "ends", as: "milliseconds" },
};

test("files go past their idle or absolute limit; links, folders and other names stay", async () => {
  const app = await site({
    files: { ...byMtime, prefix: "sess_", started: { field: "began", as: "seconds", limit: "8h" } },
  });
  const began = (time) => `uid|i:2;began|i:${seconds(ago(time))};`;
  app.write("s/sess_idle", began(HOUR), ago(HOUR));
  app.write("s/a/sess_nested", "", ago(HOUR));
  app.write("s/sess_old", began(9 * HOUR));
  app.write("s/sess_grace", began(HOUR), ago(32 * MINUTE));
  app.write("s/sess_junk", "cut|i:");
  app.write("s/notes", "", ago(DAY));
  app.write("elsewhere/sess_target", began(DAY), ago(DAY));
  symlinkSync("../elsewhere", join(app.folder, "s/b"));
  symlinkSync("../elsewhere/sess_target", join(app.folder, "s/sess_link"));

  expect((await app.run(["purge", "--dry-run"])).stdout).toContain("would remove 3 entries");
  const { status, output } = await app.run(["purge"]);
  expect([status, output]).toEqual([0, expect.stringContaining("Removed 3 entries")]);
  expect(output).not.toContain("sess_");
  expect(app.list("s").filter((name) => !name.startsWith("b/"))).toEqual([
    "a",
    "b",
    "notes",
    "sess_grace",
    "sess_junk",
    "sess_link",
  ]);
  expect(app.list("elsewhere")).toEqual(["sess_target"]);
});

test("where no name marks a session, only files that decode are removed", async () => {
  const app = await site({ files: byMtime });
  app.write("s/session", "uid|i:2;", ago(DAY));
  app.write("s/thesis.txt", "Chapter one", ago(DAY));
  app.write("s/app.lock", "", ago(DAY));
  await app.run(["purge"]);
  expect(app.list("s")).toEqual(["app.lock", "thesis.txt"]);
});

test("a file or an entry that is extended after it was listed survives", async () => {
  const app = await site({});
  const write = (time) => {
    app.write("s/sess_a", "uid|i:2;", time);
    app.write("all.json", { sessions: { a: { uid: 2, ends: time + MINUTE } } });
  };
  for (const mapping of [byMtime, { ...byMtime, prefix: "sess_" }, inFile]) {
    write(ago(DAY));
    const source = mapSource(new Site("shop", app.folder, undefined, Date.now), "sessions", mapping);
    const { value: batch } = await source.purge(Date.now(), () => 100).next();
    expect(await batch.count()).toBe(1);
    write(Date.now());
    expect(await batch.remove()).toBe(0);
  }
});

test("a JSON file loses its expired entries and nothing else, and its app is stopped only then", async () => {
  const note = (word) => [process.execPath, "-e", `fs.appendFileSync("calls", "${word} ")`];
  const app = await site({ all: { ...inFile, stop: note("stop"), start: note("start") } });
  const kept = { live: { uid: 21, ends: ago(-HOUR) }, forever: { uid: 2 } };
  app.write("all.json", { version: 3, sessions: { dead: { uid: 2, ends: ago(HOUR) }, ...kept } });
  const path = join(app.folder, "all.json");
  chmodSync(path, 0o640);

  for (const removed of [1, 0])
    expect((await app.run(["purge", "--json"])).json.apps[0].sources[0].removed).toBe(removed);
  expect(readFileSync(path, "utf8")).toBe(JSON.stringify({ version: 3, sessions: kept }));
  expect(statSync(path).mode & 0o777).toBe(0o640);
  expect(readFileSync(join(app.folder, "calls"), "utf8")).toBe("stop start ");
});
