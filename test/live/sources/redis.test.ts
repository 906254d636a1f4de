import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { mapSource } from "../../../src/sources/map.ts";
import { bodies, damagedBody } from "../../sources/bodies.ts";
import { openSite, scan, sourceContract, specimenMapping, subjects } from "../../sources/contract.ts";
import { type RedisServer, startRedis, startRedisCluster, startRedisSentinel } from "../support/servers.ts";

const PREFIX = "shop[1]*:";

/** Each gives the URL for sessctl, the one for the app, and the primaries. */
const deployments = {
  async "one server"() {
    const server = await startRedis();
    return { ...server, primaries: [server] };
  },
  async "TLS and an ACL user"() {
    const server = await startRedis({ tls: true, users: { least: "on >hunter2 ~shop* +scan +get +pttl +del" } });
    const url = `rediss://least:hunter2@127.0.0.1:${server.port}?ca=${server.ca}`;
    return { ...server, url, appUrl: `${server.url}?ca=${server.ca}`, primaries: [server] };
  },
  async Sentinel() {
    const group = await startRedisSentinel();
    const url = `${group.url.replace("redis:", "redis+sentinel:")}?master=${group.name}`;
    return { ...group, url, primaries: [group.primary] };
  },
  async Cluster() {
    const cluster = await startRedisCluster();
    return { ...cluster, primaries: cluster.nodes };
  },
};

describe.each(Object.keys(deployments))("%s", (name) => {
  let redis: { url: string; appUrl?: string; primaries: RedisServer[]; stop(): Promise<void> };
  beforeAll(async () => {
    redis = await deployments[name]();
  });
  afterAll(() => redis.stop());

  async function create() {
    const onAll = async (...command) =>
      (await Promise.all(redis.primaries.map((each) => each.call(...command)))).flat();
    await onAll("flushall");
    const app = openSite().keyspace(redis.appUrl ?? redis.url);
    await app.set("shop1:cached", "not a session");
    const mapping = { kind: "session", redis: redis.url, prefix: PREFIX, format: "php", ...specimenMapping() };
    return {
      source: mapSource(openSite(), "sessions", mapping),
      add: (specimens, options) =>
        Promise.all(specimens.map((each) => app.set(PREFIX + each.secret, bodies.php(each), options))),
      addDamaged: (secret) => app.set(PREFIX + secret, damagedBody("php", secret)),
      honoured: async () => (await onAll("keys", "*s3cret*")).map((key) => key.split("s3cret")[1]),
    };
  }

  sourceContract("keys", { alwaysThere: true }, create);

  it("ends a session with its key, if that comes first", async () => {
    const { source, add } = await create();
    await add([{ name: "alice", secret: "a", owner: "2", note: "", started: 1, expires: 4e9 }], { ttl: 3_600_000 });
    expect(await scan(source, subjects("2"))).toMatchObject([
      { expiresAt: expect.closeTo(Date.now() + 3_600_000, -5) },
    ]);
  });

  it("finds and deletes a key that is not UTF-8, and leaves one that differs in such a byte", async () => {
    const { source, add, honoured } = await create();
    const specimen = (secret, owner) => ({ name: "n", secret, owner, note: "", started: 1, expires: 4e9 });
    await add([specimen("s3cret-a\udcff", "2"), specimen("s3cret-m\udcfe", "21")]);
    await source.revoke(await scan(source, subjects("2")));
    expect(await honoured()).toEqual(["-m\ufffd"]);
    expect(await scan(source, subjects("21"))).toHaveLength(1);
  });
});
