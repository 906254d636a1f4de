// Redis as providers run it: on another host, behind TLS, as a Cluster with host names, and with commands disabled.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createServer } from "node:tls";
import { expect, it, onTestFinished } from "vitest";
import { openKeyspace } from "../../../src/stores/redis/open.ts";
import { site } from "../../commands/purge/site.ts";
import { freePort, waitFor } from "../../support/process.ts";
import { startRedis } from "../support/servers.ts";

async function start(options = {}) {
  const redis = await startRedis(options);
  onTestFinished(redis.stop);
  return redis;
}

function open(url) {
  const keyspace = openKeyspace(url, "/");
  onTestFinished(() => keyspace.close());
  return keyspace;
}

/** This spelling of the loopback address is not known as this host. */
const elsewhere = (url) => url.replace("127.0.0.1", "127.1").replace("rediss:", "redis:");

it("uses TLS to another host that speaks it, and plain text only where declared", async () => {
  const [plain, secure] = [await start(), await start({ tls: true })];
  expect(await open(elsewhere(secure.url)).read(["a"])).toEqual([]);
  await plain.call("config", "resetstat");
  await expect(open(elsewhere(plain.url)).read(["a"])).rejects.toThrow(/offers no TLS.*sslmode=disable/);
  // The one login is that of this question.
  expect(await plain.call("info", "commandstats")).not.toMatch(/cmdstat_auth:calls=[2-9]/);
  expect(await open(`${elsewhere(plain.url)}?sslmode=disable`).read(["a"])).toEqual([]);
});

it.for([false, true])("reaches a Cluster that announces host names (TLS: %s)", async (tls) => {
  const args = [
    ...["--cluster-enabled", "yes", "--cluster-port", String(await freePort())],
    ...["--cluster-announce-hostname", "localhost", "--cluster-preferred-endpoint-type", "hostname"],
    ...(tls ? ["--tls-cluster", "yes", "--tls-ca-cert-file", "ca.pem"] : []),
  ];
  const redis = await start({ tls, args });
  await redis.call("cluster", "addslotsrange", 0, 16383);
  await waitFor(async () => String(await redis.call("cluster", "info")).includes("cluster_state:ok"));
  for (const host of ["localhost", "127.0.0.1"]) {
    const keyspace = open(`${redis.url.replace("127.0.0.1", host)}${tls ? `?ca=${redis.ca}` : ""}`);
    for (const key of ["sess:2", "sess:21"]) await keyspace.set(key, "x");
    expect(await keyspace.delete(["sess:2"])).toBe(1);
    for await (const keys of keyspace.scan("sess:")) expect(keys).toEqual(["sess:21"]);
  }
});

it("names the host to a TLS server", async () => {
  const { folder, ca } = await start({ tls: true });
  const [key, cert] = ["server.key", "server.pem"].map((name) => readFileSync(join(folder, name)));
  const names = [];
  const server = createServer({ key, cert }, (socket) => {
    names.push(socket.servername);
    socket.destroy();
  });
  const port = await freePort();
  await new Promise((done) => server.listen(port, "127.0.0.1", done));
  onTestFinished(() => void server.close());
  await expect(open(`rediss://localhost:${port}?ca=${ca}`).read(["a"])).rejects.toThrow();
  expect(names).toEqual(["localhost"]);
});

it("says what remains where CONFIG and BGREWRITEAOF are disabled", async () => {
  const args = ["config", "bgrewriteaof"].flatMap((command) => ["--rename-command", command, `secret-${command}`]);
  const { url } = await start({ aof: true, args });
  const { cleaned, remains } = await open(url).scrub([]);
  expect([cleaned, remains.map(({ where }) => where)]).toEqual([[], ["the AOF", expect.stringContaining("dump.rdb")]]);
});

it.for(["eval", "time"])("has doctor name the right to %s, which purge needs", async (right) => {
  const { port } = await start({ users: { guest: `on >pw ~sess:* +scan +get +pttl +del +eval +time -${right}` } });
  const started = { field: "at", as: "milliseconds", limit: "8h" };
  const redis = `redis://guest:pw@127.0.0.1:${port}`;
  const app = await site({ keys: { kind: "session", redis, prefix: "sess:", format: "json", owner: "uid", started } });
  expect((await app.run(["doctor"])).stdout).toContain(right.toUpperCase());
});

it("shows a client certificate to a server that wants one", async () => {
  const { url, ca, folder } = await start({
    tls: true,
    args: ["--tls-auth-clients", "yes", "--tls-ca-cert-file", "ca.pem"],
  });
  await expect(open(`${url}?ca=${ca}`).read(["a"])).rejects.toThrow();
  expect(await open(`${url}?ca=${ca}&cert=${folder}/server.pem&key=${folder}/server.key`).read(["a"])).toEqual([]);
});
