// Connects to a single Redis, the primary of a Sentinel group or every primary of a Cluster, and words its errors.
import { connect, type Socket } from "node:net";
import type { ConnectionOptions } from "node:tls";
import type { Cluster, Redis } from "ioredis";
import { messageOf } from "../../model/errors.ts";
import { chunks } from "../../model/lists.ts";
import type { Endpoint } from "../address.ts";
import { CUT, type Failure, READ_ONLY, type Timeouts, within } from "../circuit-breaker.ts";
import { isThisHost } from "../tls.ts";
import type { Target } from "./target.ts";

/** Open connections. When one of them ends, all do. */
export interface Deployment {
  /** Sends a command to the server that has its key. */
  readonly client: Redis | Cluster;
  readonly primaries: readonly Redis[];
  close(): void;
}

type Node = Required<Endpoint>;
type Dial = (node: Node) => Promise<Redis>;

/** No retries, and no greeting that an ACL user with few rights would be refused. */
const PLAIN = {
  protocol: 2,
  lazyConnect: true,
  enableReadyCheck: false,
  disableClientInfo: true,
  maxRetriesPerRequest: 0,
  connectTimeout: 0,
  disconnectTimeout: 0,
} as const;

/** Calls `onEnd` once, when connecting has failed or the deployment has closed. */
export async function connectRedis(target: Target, timeouts: Timeouts, onEnd: () => void): Promise<Deployment> {
  const { default: ioredis } = await import("ioredis");
  const opened: (Redis | Cluster)[] = [];
  const probes: Socket[] = [];
  let ended = false;
  const close = (): void => {
    for (const probe of probes) probe.destroy();
    for (const client of opened.splice(0)) client.disconnect();
    if (!ended) onEnd();
    ended = true;
  };

  async function open<C extends Redis | Cluster>(client: C): Promise<C> {
    if (ended) throw new Error("Connection is closed");
    opened.push(client);
    // connect() only says that the connection closed; the event says why.
    let cause: unknown;
    client.on("error", (error: Error & { lastNodeError?: Error }) => {
      cause ??= error.lastNodeError ?? error;
    });
    await client.connect().catch((error) => Promise.reject(cause ?? error));
    return client;
  }

  /** Redis has no way to offer TLS, so another host is asked in plain text, with nothing secret, whether it answers. */
  async function tlsFor({ host, port }: Node): Promise<ConnectionOptions | undefined> {
    const { encryption } = target;
    const isOptional = encryption.mode === "auto" || encryption.mode === "prefer";
    if (encryption.mode === "disable" || (isOptional && isThisHost(host))) return undefined;
    if (isOptional) {
      const probe = connect({ host, port });
      probes.push(probe);
      if (await answersPlainText(probe)) {
        encryption.allowPlainText(host);
        return undefined;
      }
    }
    return encryption.optionsFor(host);
  }

  async function discover(): Promise<Deployment> {
    const single = { ...PLAIN, retryStrategy: null };
    const dial: Dial = async (node) => open(new ioredis.Redis({ ...single, ...node, tls: await tlsFor(node) }));
    const { host, port = 6379 } = target.sentinel ? await askSentinels(target.sentinel, dial) : target;
    const server = await (target.socket
      ? open(new ioredis.Redis({ ...single, path: target.socket }))
      : dial({ host, port }));
    if ((await greet(server, target)) !== "cluster") {
      return { client: server.once("end", close), primaries: [server], close };
    }
    const nodes = await Promise.all(
      (await primariesOf(server, host)).map(async (node) => ({ ...node, tls: await tlsFor(node) })),
    );
    const cluster = await open(
      new ioredis.Cluster(nodes, {
        lazyConnect: true,
        enableReadyCheck: false,
        clusterRetryStrategy: null,
        slotsRefreshTimeout: timeouts.connect,
        // Each node keeps the name that it announces, which is also the one in its certificate.
        dnsLookup: (name, done) => done(null, name),
        redisOptions: { ...PLAIN, tls: nodes[0]?.tls, username: target.user, password: target.password, db: target.db },
      }),
    );
    const primaries = cluster.nodes("master");
    if (target.db !== 0) await Promise.all(primaries.map((primary) => primary.select(target.db)));
    // The driver forgets a primary that it has lost, and a later scan would silently leave it out.
    cluster.on("-node", (node: Redis) => primaries.includes(node) && close());
    return { client: cluster, primaries, close };
  }

  return within(timeouts.connect, discover(), close).catch((error) => {
    close();
    throw error;
  });
}

/** A port that speaks TLS hangs up, or sends an alert. */
function answersPlainText(socket: Socket): Promise<boolean> {
  return new Promise<boolean>((resolve, reject) => {
    socket.once("error", reject);
    socket.once("connect", () => socket.off("error", reject).on("error", () => resolve(false)));
    socket.once("data", (reply) => resolve(/^[+-]/.test(reply.toString("latin1"))));
    socket.once("close", () => resolve(false));
    socket.write("PING\r\n");
  }).finally(() => socket.destroy());
}

/** The primaries as the Cluster announces them. A node that does not know its own address is the one that was asked. */
async function primariesOf(server: Redis, askedHost: string): Promise<Node[]> {
  const ranges = (await server.call("cluster", "slots")) as [from: number, to: number, [string | null, number]][];
  if (ranges.length === 0) throw new Error("Cluster is without slots");
  const nodes = ranges.map(([, , [host, port]]) => ({ host: host || askedHost, port }));
  return [...new Map(nodes.map((node) => [`${node.host}:${node.port}`, node])).values()];
}

/** Signs in and selects here, because the driver carries on in database 0 when SELECT fails. Resolves to the mode. */
async function greet(server: Redis, { user, password, db, sentinel }: Target): Promise<unknown> {
  if (password !== undefined) await server.call("auth", ...(user === undefined ? [] : [user]), password);
  // Unlike INFO, HELLO needs no right.
  const { mode, role } = Object.fromEntries(chunks((await server.call("hello", "2")) as unknown[], 2));
  if (mode === "sentinel") throw new Error("it is a sentinel; use redis+sentinel://HOST:PORT?master=NAME");
  if (sentinel && role !== "master") throw new Error("the sentinels name a read-only replica as the primary");
  if (db !== 0) await server.select(db);
  return mode;
}

/** All at once, so that a silent sentinel costs no time. */
async function askSentinels({ master, nodes, password }: NonNullable<Target["sentinel"]>, dial: Dial): Promise<Node> {
  const answers = nodes.map(async ({ host, port = 26379 }) => {
    const sentinel = await dial({ host, port });
    // A sentinel that has no password answers AUTH with an error, and the question all the same.
    if (password !== undefined) await sentinel.auth(password).catch(() => {});
    const address = (await sentinel.call("sentinel", "get-master-addr-by-name", master)) as string[] | null;
    if (!address?.[0]) throw new Error(`the sentinels know no primary named ${master}`);
    return { host: address[0], port: Number(address[1]) };
  });
  return Promise.any(answers).catch((all: AggregateError) => Promise.reject(all.errors[0]));
}

const FAILURES: readonly (readonly [RegExp, Failure])[] = [
  [/^READONLY/, READ_ONLY],
  [/^(NOAUTH|WRONGPASS|ERR AUTH|ERR invalid password)/, { reason: "the user name or password is missing or wrong" }],
  [/^ERR (DB index|SELECT)/, { reason: "it has no database with that number" }],
  [/^ERR unknown command .hello/i, { reason: "sessctl needs Redis 6 or later" }],
  [/^LOADING/, { reason: "it is still loading its data" }],
  [/^MISCONF/, { reason: "it refuses writes because it cannot save to disk" }],
  [/^OOM/, { reason: "it is out of memory" }],
  [/^CLUSTERDOWN|^Too many Cluster redirections|^Cluster is/, { reason: "the cluster is down, or changing" }],
  [/^Connection is closed|^Reached the max retries/, CUT],
];

/** A reply's own words are never passed on: they may quote a key, which is a session id. */
export function explainRedis(error: unknown): Failure | undefined {
  const message = messageOf(error);
  const known = FAILURES.find(([pattern]) => pattern.test(message))?.[1];
  if (known || !(error instanceof Error) || error.name !== "ReplyError") return known;
  const command = (error as { command?: { name: string } }).command?.name.toUpperCase() ?? "a command";
  if (message.startsWith("NOPERM"))
    return { kind: "withheld", reason: `missing right: this user may not run ${command} here` };
  if (/^ERR unknown (sub)?command/i.test(message))
    return { kind: "withheld", reason: `${command} is disabled on this server` };
  return { reason: `the server refused ${command} (${message.split(" ")[0]})` };
}
