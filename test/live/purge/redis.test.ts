import { readdirSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { mapSource } from "../../../src/sources/map.ts";
import { Site } from "../../../src/sources/site.ts";
import { ago, DAY, filesWith, site } from "../../commands/purge/site.ts";
import { startRedis } from "../support/servers.ts";

async function start(options) {
  const redis = await startRedis(options);
  onTestFinished(redis.stop);
  const started = { field: "at", as: "milliseconds", limit: "8h" };
  const keys = { kind: "session", redis: redis.url, prefix: "sess:", format: "json", owner: "uid", started };
  const put = (key, uid, at) => redis.call("set", key, JSON.stringify({ uid, at }), "EX", 3600);
  await put("sess:old-secret", 2, ago(DAY));
  await put("sess:live-secret", 21, Date.now());
  await put("cache:old", 21, ago(DAY));
  return { redis, keys, put, app: await site({ keys }) };
}

test.each([
  ["purge", ["purge"]],
  ["offboard", ["offboard", "alice", "--yes", "--settle", "0s"]],
])("%s --scrub takes the key out of Redis, its AOF and its RDB", async (_name, command) => {
  const { redis, app } = await start({ aof: true, args: ["--rdbcompression", "no"] });
  await redis.call("save");
  await app.run(command);
  expect((await redis.call("keys", "*")).sort()).toEqual(["cache:old", "sess:live-secret"]);
  expect(filesWith("old-secret", redis.folder)).toHaveLength(2);

  const { status, stdout } = await app.run([...command, "--scrub"]);
  expect([status, stdout]).toEqual([0, expect.stringContaining("AOF, RDB")]);
  expect(filesWith("old-secret", redis.folder)).toEqual([]);
  expect(filesWith("live-secret", redis.folder)).toHaveLength(2);
});

test("--scrub puts nothing on the disk of a server that keeps no files", async () => {
  const { redis, app } = await start();
  const before = readdirSync(redis.folder);
  expect((await app.run(["purge", "--scrub"])).status).toBe(0);
  expect(readdirSync(redis.folder)).toEqual(before);
});

test("a key that is rewritten after it was read survives", async () => {
  const { keys, put, app } = await start();
  const stores = new Site("shop", app.folder, undefined, Date.now);
  onTestFinished(() => stores.close());
  const { value: batch } = await mapSource(stores, "keys", keys)
    .purge(Date.now(), () => 100)
    .next();
  await put("sess:old-secret", 2, Date.now());
  expect([await batch.count(), await batch.remove()]).toEqual([1, 0]);
});
