import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Redis } from "ioredis";
import { freePort, tempFolder, waitFor } from "../../../support/process.ts";
import {
  makeCertificates,
  password,
  runServer,
  type Server,
  type ServerOptions,
} from "../../../support/servers/common.ts";

export interface RedisOptions extends ServerOptions {
  aof?: boolean;
  /** ACL rules by user name, such as `{ reader: "on >secret ~* +@read +@connection" }`. */
  users?: Record<string, string>;
  /** More lines of redis.conf. */
  settings?: string[];
}

export interface RedisServer extends Server {
  call(command: string, ...args: (string | number | Buffer)[]): Promise<unknown>;
}

export interface RedisSentinel {
  /** The name the sentinel knows the primary by. */
  name: string;
  /** The sentinel's own address. It has the same password as the primary. */
  url: string;
  port: number;
  password: string;
  primary: RedisServer;
  replica: RedisServer;
  stop(): Promise<void>;
}

export interface RedisCluster {
  /** The first node's address. */
  url: string;
  port: number;
  password: string;
  nodes: RedisServer[];
  stop(): Promise<void>;
}

export function startRedis(options: RedisOptions = {}): Promise<RedisServer> {
  return runRedis(options, [
    'save ""',
    `appendonly ${options.aof ? "yes" : "no"}`,
    "appendfsync no",
    "repl-diskless-sync-delay 0",
    `masterauth ${password}`,
    ...Object.entries(options.users ?? {}).map(([name, rules]) => `user ${name} ${rules}`),
    ...(options.settings ?? []),
  ]);
}

/** A primary, its replica and one sentinel. */
export async function startRedisSentinel(): Promise<RedisSentinel> {
  const name = "sessions";
  const primary = await startRedis();
  const replica = await startRedis({ args: ["--replicaof", "127.0.0.1", String(primary.port)] });
  await waitFor(async () => String(await replica.call("info", "replication")).includes("master_link_status:up"));
  const sentinel = await runRedis({ args: ["--sentinel"] }, [
    `sentinel monitor ${name} 127.0.0.1 ${primary.port} 1`,
    `sentinel auth-pass ${name} ${password}`,
  ]);
  const stop = () => stopAll([sentinel, replica, primary]);
  return { name, url: sentinel.url, port: sentinel.port, password, primary, replica, stop };
}

/** Three primaries that share the slots evenly. */
export async function startRedisCluster(): Promise<RedisCluster> {
  const nodes: RedisServer[] = [];
  for (const slots of ["0 5460", "5461 10922", "10923 16383"]) {
    const busPort = await freePort();
    const node = await startRedis({ args: ["--cluster-enabled", "yes", "--cluster-port", String(busPort)] });
    await node.call("cluster", "addslotsrange", ...slots.split(" "));
    for (const other of nodes) await other.call("cluster", "meet", "127.0.0.1", node.port, busPort);
    nodes.push(node);
  }
  for (const node of nodes) {
    await waitFor(async () => String(await node.call("cluster", "info")).includes("cluster_state:ok"), "the cluster");
  }
  const { url, port } = nodes[0] as RedisServer;
  return { url, port, password, nodes, stop: () => stopAll(nodes) };
}

async function stopAll(servers: Server[]): Promise<void> {
  await Promise.all(servers.map((server) => server.stop()));
}

async function runRedis(options: ServerOptions, settings: string[]): Promise<RedisServer> {
  const folder = tempFolder("redis");
  const socket = join(folder, "socket");
  const port = await freePort();
  const tls = options.tls ? await makeCertificates(folder) : undefined;
  const listen = tls
    ? ["port 0", `tls-port ${port}`, `tls-cert-file ${tls.cert}`, `tls-key-file ${tls.key}`, "tls-auth-clients no"]
    : [`port ${port}`];
  const config = join(folder, "redis.conf");
  const common = ["bind 127.0.0.1", `unixsocket ${socket}`, `dir ${folder}`, `requirepass ${password}`];
  writeFileSync(config, [...common, ...listen, ...settings].join("\n"));

  const call: RedisServer["call"] = async (command, ...args) => {
    const client = new Redis({ path: socket, password, lazyConnect: true, retryStrategy: () => null });
    // The same failure rejects the call below.
    client.on("error", () => {});
    try {
      await client.connect();
      return await client.call(command, ...args);
    } finally {
      client.disconnect();
    }
  };
  const stop = await runServer(folder, ["redis-server", config], options, {
    ready: async () => (await call("ping")) === "PONG",
  });
  const url = `${tls ? "rediss" : "redis"}://:${password}@127.0.0.1:${port}`;
  return { url, port, password, socket, folder, ca: tls?.ca, call, stop, restart: stop.restart };
}
