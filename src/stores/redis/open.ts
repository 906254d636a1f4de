// Opens a Redis deployment from its URL.
import { timed } from "../../model/debug.ts";
import { chunks } from "../../model/lists.ts";
import { CircuitBreaker, within } from "../circuit-breaker.ts";
import { nameOfBytes, rawName } from "../names.ts";
import { connectRedis, type Deployment, explainRedis } from "./connection.ts";
import type { Keyspace, RedisEntry } from "./keyspace.ts";
import { scrubRedis } from "./scrub.ts";
import { parseTarget } from "./target.ts";

const BATCH = 1000;
const DELETE_UNCHANGED = `local value = redis.call("get", KEYS[1])
return value and redis.sha1hex(value) == ARGV[1] and redis.call("del", KEYS[1]) or 0`;

export function isRedisUrl(text: string): boolean {
  return /^rediss?(\+sentinel)?:\/\//i.test(text);
}

/** Connects on first use, and again after a cut. Paths in the URL are relative to `folder`. */
export function openKeyspace(url: string, folder: string): Keyspace {
  const target = parseTarget(url, folder);
  const breaker = new CircuitBreaker(target.name, { statement: target.timeout });
  let opening: Promise<Deployment> | undefined;

  async function use<T>(what: string, work: (deployment: Deployment) => Promise<T>): Promise<T> {
    const timeouts = breaker.timeouts();
    opening ??= connectRedis(target, timeouts, () => {
      opening = undefined;
    });
    try {
      const deployment = await opening;
      return await timed(
        target.name,
        () => what,
        () => within(timeouts.statement, work(deployment), deployment.close),
      );
    } catch (error) {
      throw breaker.failed(error, explainRedis);
    }
  }

  async function inBatches<T>(
    what: string,
    keys: readonly string[],
    each: (on: Deployment, key: string) => Promise<T>,
  ): Promise<T[]> {
    const results: T[] = [];
    for (const batch of chunks(keys, BATCH)) {
      results.push(
        ...(await use(`${what} of ${batch.length} keys`, (deployment) =>
          Promise.all(batch.map((key) => each(deployment, key))),
        )),
      );
    }
    return results;
  }

  const keyspace: Keyspace = {
    name: target.name,
    transaction: (work) => work(),
    check: async () => void (await keyspace.onPrimaries("scan", "0", "COUNT", "1")),

    async *scan(prefix) {
      const pattern = `${prefix.replace(/[\\*?[\]]/g, "\\$&")}*`;
      // A cursor means something only to the server that gave it, so a scan keeps to its connections.
      for (const primary of await use("connect", async ({ primaries }) => primaries)) {
        let cursor = "0";
        do {
          const [next, keys] = await use("scan", () => primary.scanBuffer(cursor, "MATCH", pattern, "COUNT", BATCH));
          if (keys.length > 0) yield keys.map(nameOfBytes);
          cursor = next.toString();
        } while (cursor !== "0");
      }
    },

    // One key for each command, because a Cluster refuses a command whose keys are in different slots.
    read: async (keys) => (await inBatches("get", keys, readEntry)).filter((entry) => entry !== undefined),
    delete: async (keys) =>
      (await inBatches("del", keys, ({ client }, key) => client.del(rawName(key)))).filter(Boolean).length,

    async deleteUnchanged(digests) {
      const each = ({ client }: Deployment, key: string) =>
        client.eval(DELETE_UNCHANGED, 1, rawName(key), digests.get(key) ?? "");
      return (await inBatches("eval", [...digests.keys()], each)).filter(Boolean).length;
    },

    async set(key, value, { ttl } = {}) {
      await use("set", ({ client }) =>
        ttl === undefined ? client.set(rawName(key), value) : client.set(rawName(key), value, "PX", Math.ceil(ttl)),
      );
    },

    onPrimaries: (command, ...args) =>
      use(command, ({ primaries }) => Promise.all(primaries.map((primary) => primary.call(command, ...args)))),

    primaries: () =>
      use("connect", async ({ primaries }) =>
        primaries.map((primary) => ({
          name: primaries.length > 1 ? `${primary.options.host}:${primary.options.port}` : "",
          call: (command, ...args) => use(command, () => primary.call(command, ...args)),
        })),
      ),

    async readTime() {
      const times = (await keyspace.onPrimaries("time")) as [seconds: string, microseconds: string][];
      return times.map(([seconds, micro]) => ({ time: Number(seconds) * 1000 + Number(micro) / 1000, resolution: 0 }));
    },

    scrub: () => scrubRedis(keyspace),

    async close() {
      (await opening?.catch(() => undefined))?.close();
    },
  };
  return keyspace;
}

async function readEntry({ client }: Deployment, key: string): Promise<RedisEntry | undefined> {
  const reading = client.getBuffer(rawName(key)).catch((error: Error) => {
    if (!error.message.startsWith("WRONGTYPE")) throw error;
    return undefined;
  });
  const [value, ttl] = await Promise.all([reading, client.pttl(rawName(key))]);
  return value === null || ttl === -2 ? undefined : { key, value, ttl: ttl < 0 ? undefined : ttl };
}
