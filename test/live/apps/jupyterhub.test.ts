import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { parse, stringify } from "yaml";
import { working } from "../../support/app.ts";
import { initConfig } from "../../support/init.ts";
import { freePort } from "../../support/process.ts";
import {
  expectAllWork,
  expectNoSecrets,
  offboard,
  proveIssuedAgain,
  proveReadings,
  run,
  signedIn,
} from "../support/prove.ts";
import { proveWhose } from "../support/whose.ts";
import { type LiveHub, startJupyterHub } from "./jupyterhub.ts";

let hub: LiveHub;
beforeAll(async () => {
  hub = await startJupyterHub();
});
afterAll(() => hub?.stop());

const change = (config: string, ...args: string[]) => run(config, ...args, "--yes", "--settle", "0s");
const exposuresOf = ({ json }) =>
  json.apps[0].targets[0].exposures.map(({ id }) => id.replace(/^hub\/|\/2$/g, "")).sort();
async function rightsOf(name: string) {
  const { admin, groups, roles } = (await hub.api("GET", `/users/${name}`)).json();
  const shares = (await hub.api("GET", `/users/${name}/shared`)).json().items.length;
  return { admin, groups, roles: roles.sort(), shares };
}

test("the edits alone leave it open, and each exposure is real", async () => {
  const config = await initConfig([hub.folder, "--name", "hub"]);
  const alice = [...(await signedIn(hub, "alice")), await hub.notebook("alice")];
  const malice = [...(await signedIn(hub, "malice")), await hub.notebook("malice")];
  await hub.api("POST", "/shares/malice/", { user: "alice" });
  await hub.api("POST", "/shares/alice/", { user: "admin" });
  const { code } = (await hub.api("POST", "/share-codes/alice/", {})).json();
  const accept = `/hub/accept-share?code=${code}`;
  const guest = await hub.login("admin");
  alice.push({ name: "share code", secrets: [code], works: async () => (await guest.get(accept)).status === 200 });
  await expectAllWork([...alice, ...malice]);
  const before = await rightsOf("alice");
  await proveReadings(config, "admin");
  const stored = (credentials) => credentials.filter(({ name }) => name !== "notebook cookie");
  const proveRevoked = await proveWhose(config, alice, malice);

  const closed = await offboard(config, "alice");
  expect([closed.json.verdict, exposuresOf(closed)], closed.output).toEqual([
    "open",
    ["hub-memory", "other-servers", "running-server", "server-cache", "sso/authenticator"],
  ]);
  expect(await working(alice)).toEqual(["notebook cookie"]);
  expect((await rightsOf("alice")).admin).toBe(true);
  await expectAllWork(malice);
  expectNoSecrets(config, [...alice, ...malice], [closed.output, ...(await proveRevoked([]))]);

  await hub.restart();
  expect(exposuresOf(await run(config, "verify"))).toEqual(["hub-memory", "other-servers", "sso/authenticator"]);
  expect(await rightsOf("alice")).toMatchObject({ admin: false, groups: [], shares: 0 });
  // Her password is the directory's. The cookie that it gets her holds the value that sessctl wrote.
  expect(await working(stored(alice))).toEqual(["password"]);
  const [session] = await signedIn(hub, "alice");
  hub.allow("admin", "malice");
  await change(config, "verify", "--fix");
  expect(await session.works()).toBe(false);

  const restored = await change(config, "restore", "alice");
  expect(restored.status, restored.output).toBe(0);
  await hub.restart();
  expect(await rightsOf("alice")).toEqual(before);
  expect(await working([...stored(alice), session])).toEqual([]);
  hub.allow("admin", "alice", "malice");
  await proveIssuedAgain(hub, config, "alice");
  await expectAllWork(stored(malice));
});

test("with the directory and the restart seen to, it is closed", async () => {
  // Stands for systemd and the directory, since this process owns the hub.
  const steps = { "/bar": () => hub.allow("admin", "malice"), "/restart": hub.restart };
  const manager = createServer(async (request, response) => response.end(await steps[request.url]()));
  const port = await freePort();
  manager.listen(port, "127.0.0.1");
  onTestFinished(() => void manager.close());
  const ask = (path: string) => [process.execPath, "-e", `fetch("http://127.0.0.1:${port}${path}")`];
  const config = await initConfig(["--database", hub.database, "--name", "hub"]);
  const written = parse(readFileSync(config, "utf8"));
  expect(written.apps.hub.profile).toBe("jupyterhub");
  written.apps.hub.after = {
    "sso/authenticator": ask("/bar"),
    "hub-memory": ask("/restart"),
    "other-servers": ["true"],
  };
  writeFileSync(config, stringify(written));

  hub.allow("admin", "alice", "malice");
  const [alice, malice] = [await signedIn(hub, "alice"), await signedIn(hub, "malice")];
  await expectAllWork([await hub.notebook("alice")]);
  const closed = await offboard(config, "alice");
  expect(closed.json.verdict, closed.output).toBe("closed");
  expect((await hub.api("GET", "/users/alice")).json().servers).toEqual({});
  expect(await working(alice)).toEqual([]);

  await hub.reEnable("alice");
  expect(await working(alice)).toEqual([]);
  await expectAllWork(malice);
});

test("purge deletes only the tokens that have expired", async () => {
  const config = await initConfig([hub.folder]);
  const malice = await signedIn(hub, "malice");
  await hub.api("POST", "/users/malice/tokens", { note: "brief", expires_in: 3600 });
  await hub.api("POST", "/users/malice/tokens", { note: "stale", expires_in: 3600 });
  hub.sql("update api_tokens set expires_at = '2020-01-01 00:00:00.000000' where note = 'stale'");
  expect((await run(config, "purge")).status).toBe(0);
  expect(hub.sql("select note from api_tokens where note in ('brief', 'stale')")).toEqual([{ note: "brief" }]);
  await expectAllWork(malice);
});
