// redis-logins against real Redis.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Redis } from "ioredis";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { tempFolder, waitFor } from "../../support/process.ts";
import { exposureIds } from "../../support/results.ts";
import { password } from "../../support/servers/common.ts";
import { type RedisServer, startRedis, startRedisCluster } from "../support/servers.ts";
import { configured, loginsSuite, signsIn, succeeds, type World, withUser } from "./suite.ts";

const LEAST = "+acl +client|list +client|kill +config|get +config|rewrite +info";
let server: RedisServer;
let world: World;

async function connect(name: string, secret = password, port = server.port) {
  const client = new Redis({
    port,
    host: "127.0.0.1",
    protocol: 2,
    disableClientInfo: true,
    lazyConnect: true,
    enableReadyCheck: false,
    retryStrategy: null,
  });
  client.on("error", () => {});
  await client.connect();
  await client.call("auth", name, secret).catch((error) => {
    client.disconnect();
    throw error;
  });
  return {
    client,
    read: () => client.get("orders"),
    fight: (next: string) => client.call("acl", "setuser", name, "on", `>${next}`),
    close: () => client.disconnect(),
  };
}

function worldOf(redis: RedisServer): World {
  const setUser = (name: string, ...rules: string[]) => redis.call("acl", "setuser", name, ...rules);
  return {
    profile: "redis-logins",
    url: withUser(redis.url, "root"),
    leastUrl: withUser(redis.url, "least"),
    systemAccount: "default",
    create: (name, { admin = false } = {}) =>
      setUser(name, "on", `>${password}`, "~*", "&*", admin ? "+@all" : "+@read"),
    drop: (name) => redis.call("acl", "deluser", name),
    unlock: (name, secret) => setUser(name, "on", ...(secret ? ["resetpass", `>${secret}`] : [])),
    connect: (name, secret) => connect(name, secret, redis.port),
    hashes: async (name) => ((await redis.call("acl", "getuser", name)) as string[][])[3] ?? [],
    restart: redis.restart,
  };
}

beforeAll(async () => {
  server = await startRedis({ users: { root: `on >${password} ~* +@all`, least: `on >${password} ${LEAST}` } });
  world = worldOf(server);
});
afterAll(() => server?.stop());

loginsSuite(() => world);

test("ends subscriptions, MONITOR, waiting commands, selectors and nopass, and creates no mistyped user", async () => {
  await server.call("acl", "setuser", "frank", "on", "nopass", "~a)*", "&*", "+@all", "-flushall", "(%R~b* +get)");
  const line = async () => ((await server.call("acl", "list")) as string[]).filter((each) => /^user fr/.test(each));
  const [before] = await line();
  const [listening, waiting, watching] = [await connect("frank"), await connect("frank"), await connect("frank")];
  await watching.client.call("monitor");
  watching.client.stream.removeAllListeners("data");
  await listening.client.subscribe("news");
  const popped = succeeds(waiting.client.blpop("a)queue", 0));
  const { change, closes } = configured(world);
  expect((await change("offboard", "frnak")).status).toBe(2);
  await closes("offboard", "frank");
  expect(await server.call("client", "list")).not.toContain("user=frank");
  expect([await popped, await server.call("publish", "news", "x")]).toEqual([false, 0]);
  expect(await line()).toEqual(["user frank off resetchannels -@all (~sessctl:closed resetchannels -@all)"]);
  await closes("restore", "frank");
  expect(await line()).toEqual([before?.replace(" nopass", "")]);
});

test("saves an ACL file, is unknown until that works, and closes what a backup brings back", async () => {
  const folder = tempFolder("acl");
  const file = join(folder, "users.acl");
  const backup = ["default", "root", "grace"].map((name) => `user ${name} on >${password} ~* +@all\n`).join("");
  writeFileSync(file, backup);
  const redis = await startRedis({ args: ["--aclfile", file] });
  onTestFinished(redis.stop);
  const own = worldOf(redis);
  const { look, change, closes } = configured(own);
  rmSync(folder, { recursive: true });
  const failed = await change("offboard", "grace");
  expect([failed.json.verdict, failed.output]).toEqual(["unknown", expect.stringContaining("were not saved")]);
  expect((await look("verify")).status).not.toBe(0);
  mkdirSync(folder);
  await closes("verify", "--fix");
  await redis.restart();
  expect(await signsIn(own, "grace")).toBe(false);

  writeFileSync(file, backup);
  await redis.restart();
  expect(await signsIn(own, "grace")).toBe(true);
  await closes("verify", "--fix");
  expect(await signsIn(own, "grace")).toBe(false);
});

test("rewrites no config file that would then keep Redis from starting", async () => {
  const file = join(tempFolder("acl"), "users.conf");
  writeFileSync(file, `user judy on >${password} ~* +@all\n`);
  const redis = await startRedis({ settings: [`include ${file}`] });
  onTestFinished(redis.stop);
  const { change } = configured({ profile: "redis-logins", url: redis.url });
  expect(exposureIds((await change("offboard", "judy")).json)).toEqual(["db/not-saved"]);
  await redis.restart();
  expect(await redis.call("ping")).toBe("PONG");
});

test("reports a replica, which has users of its own", async () => {
  const replica = await startRedis({ args: ["--replicaof", "127.0.0.1", String(server.port)] });
  onTestFinished(replica.stop);
  await waitFor(async () => String(await server.call("info", "replication")).includes("connected_slaves:1"));
  await world.create("heidi");
  expect(exposureIds((await configured(world).change("offboard", "heidi")).json)).toEqual(["db/replicas"]);
});

test("visits every primary of a Cluster, and restores each as it was", async () => {
  const cluster = await startRedisCluster();
  onTestFinished(cluster.stop);
  const [, second, third] = cluster.nodes.map(worldOf);
  await second?.create("ivan");
  await third?.create("ivan", { admin: true });
  const lines = () =>
    Promise.all(
      cluster.nodes.map(async (node) =>
        ((await node.call("acl", "list")) as string[]).flatMap(
          (each) => each.match(/^user ivan .*/)?.[0].replace(/ #\w+/, "") ?? [],
        ),
      ),
    );
  const before = await lines();
  const open = await third?.connect("ivan", password);
  const { closes } = configured({ profile: "redis-logins", url: cluster.url });
  await closes("offboard", "ivan");
  expect(await succeeds((open as Awaited<ReturnType<typeof connect>>).client.ping())).toBe(false);
  expect((await lines()).flat()).toEqual(Array(2).fill(expect.stringContaining("ivan off resetchannels -@all")));
  await closes("restore", "ivan");
  expect(await lines()).toEqual(before);
});
