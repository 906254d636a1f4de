import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { createServer } from "node:tls";
import { expect, it, onTestFinished } from "vitest";
import { withStatus } from "../commands/probe/support.ts";
import { type LiveApp, passwordOf, working } from "../support/app.ts";
import { sessctl } from "../support/cli.ts";
import { startDemo } from "../support/demo.ts";
import { tempFolder } from "../support/process.ts";
import { makeCertificates } from "../support/servers/common.ts";
import { startDjango } from "./apps/django.ts";
import { startGitea } from "./apps/gitea.ts";

const DJANGO = {
  login: { path: "/admin/login/", fields: { next: "/admin/" } },
  csrf: { field: "csrfmiddlewaretoken" },
  signedIn: { path: "/admin/" },
  logout: { path: "/admin/logout/" },
};
const GITEA = {
  login: { path: "/user/login", userField: "user_name" },
  signedIn: { path: "/user/settings", contains: "full_name" },
  logout: { path: "/user/logout" },
};

/** Probes as alice, and proves that her own other session and all of malice's credentials are untouched. */
async function probe(app: LiveApp, entry: object, paths: object) {
  onTestFinished(() => app.stop());
  const cwd = tempFolder();
  const { url, database, sessions } = app;
  const settings = { url, user: "alice", password: passwordOf("alice"), timeout: "60s", ...paths };
  const config = { version: 1, apps: { app: { database, sessions, ...entry, probe: settings } } };
  writeFileSync(join(cwd, "sessctl.yaml"), JSON.stringify(config));
  const own = (await app.signIn("alice")).filter(({ name }) => name === "session");
  const others = await app.signIn("malice");

  const { status, json, output } = await sessctl(["probe", "app", "--json"], { cwd });
  expect(status, output).toBe(1);
  expect(output).not.toContain(passwordOf("alice"));
  expect(await working(own)).toEqual(["session"]);
  expect(await working(others)).toEqual(others.map(({ name }) => name));
  expect(json.checks.at(-1)).toMatchObject({ check: "revocation", status: "pass", tookMs: expect.any(Number) });
  return { fail: withStatus(json.checks, "fail"), skip: withStatus(json.checks, "skip") };
}

it("finds what Django's defaults lack", async () => {
  expect(await probe(await startDjango(), { profile: "django", options: { sessionEngine: "db" } }, DJANGO)).toEqual({
    fail: ["secure", "host-prefix", "hsts"],
    skip: ["old-id-dead"],
  });
});

it("finds what Gitea's defaults lack", async () => {
  const app = await startGitea({ sessions: "file" });
  expect(await probe(app, { profile: "gitea", options: { sessionProvider: "file" } }, GITEA)).toEqual({
    fail: ["secure", "host-prefix", "id-128-bits", "invented-id", "no-store", "hsts"],
    skip: [],
  });
  const setsCookie = async (cookie: string) =>
    (await fetch(`${app.url}/user/login`, { headers: { cookie } })).headers.getSetCookie().join();
  expect(await setsCookie("")).toMatch(/i_like_gitea=[\da-f]{16};/);
  expect(await setsCookie("i_like_gitea=0123456789abcdef")).not.toContain("i_like_gitea");
});

it("probes over https, once the certificate's authority is trusted", async () => {
  const app = await startDemo();
  onTestFinished(() => app.stop());
  const { ca, cert, key } = await makeCertificates(tempFolder());
  const front = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (socket) =>
    pipeline(socket, connect(Number(new URL(app.url).port), "127.0.0.1"), socket, () => {}),
  );
  await once(front.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void front.close());
  const url = `https://127.0.0.1:${(front.address() as AddressInfo).port}`;
  writeFileSync(app.config, readFileSync(app.config, "utf8").replace(app.url, url));
  const others = await app.signIn("malice");

  const untrusted = await sessctl(["probe", "portal"], { cwd: app.folder });
  expect(untrusted).toMatchObject({ status: 3, stderr: expect.stringContaining("NODE_EXTRA_CA_CERTS") });
  const trusted = await sessctl(["probe", "portal", "--json"], { cwd: app.folder, env: { NODE_EXTRA_CA_CERTS: ca } });
  expect(trusted.json, trusted.output).toMatchObject({ verdict: "pass", url });
  expect(withStatus(trusted.json.checks, "pass")).toHaveLength(trusted.json.checks.length);
  expect(await working(others)).toHaveLength(others.length);
});
