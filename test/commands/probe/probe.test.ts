import { randomBytes } from "node:crypto";
import { createServer, type RequestListener } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { runProbe } from "../../../src/commands/probe/probe.ts";
import { probeSchema } from "../../../src/config/probe.ts";
import { type DemoApp, startDemo } from "../../support/demo.ts";
import { freePort } from "../../support/process.ts";
import { demoProbe, withStatus } from "./support.ts";

const probe = (url: string, settings?: object) =>
  runProbe(probeSchema.parse(demoProbe(url, settings)), { now: Date.now });

async function serve(listener: RequestListener): Promise<string> {
  const server = createServer(listener);
  const port = await freePort();
  await new Promise<void>((resolve) => server.listen(port, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${port}`;
}

/** An app whose login page is `page`, and whose login asks `accepts` and then redirects to `next`. */
function tinyApp({ page = "", accepts = (_headers, _body: string) => true, next = "/me", logout = 200 }) {
  const ids = new Set<string>();
  return serve(async (request, response) => {
    const id = /sid=(\w+)/.exec(request.headers.cookie ?? "")?.[1];
    if (request.url === "/me") return response.writeHead(ids.has(id) ? 200 : 401).end();
    if (request.url === "/logout") return response.writeHead(logout).end();
    if (request.method === "GET") return response.writeHead(200, { "set-cookie": "XSRF=a%3Db" }).end(page);
    if (!accepts(request.headers, await text(request))) return response.writeHead(403).end();
    const fresh = randomBytes(16).toString("hex");
    ids.add(fresh);
    response.writeHead(307, { "set-cookie": `sid=${fresh}`, location: next }).end();
  });
}

describe("on the demo app", () => {
  let app: DemoApp;
  beforeAll(async () => {
    app = await startDemo();
  });
  afterAll(() => app.stop());

  it.each([
    [{ password: "Wrong-password" }, "could not sign in as bob: the login ended in HTTP 401"],
    [{ csrf: undefined }, "the login ended in HTTP 403"],
    [{ csrf: { field: "_token" } }, "/login (HTTP 200) has no input or meta tag named _token"],
    [{ signedIn: { path: "/login" } }, "/login answers without a login"],
    [{ cookie: "sessionid" }, "set probe.cookie to one of: __Host-sid"],
    [{ login: { path: "/login", fields: { remember: true } } }, "one of: __Host-sid, __Host-remember"],
  ])("explains the wrong setting %j", async (settings, message) => {
    await expect(probe(app.url, settings)).rejects.toThrow(message);
  });

  it("skips what is not configured", async () => {
    const checks = await probe(app.url, { logout: undefined });
    expect(withStatus(checks, "skip")).toEqual(["logout-ends-session", "logout-expires-cookie", "revocation"]);
  });
});

it("follows no redirect to another origin", async () => {
  let visits = 0;
  const other = await serve((_, response) => response.end(`${++visits}`));
  const checks = await probe(await tinyApp({ next: `${other}/me` }), { csrf: undefined });
  expect(withStatus(checks, "pass")).toContain("new-id");
  expect(visits).toBe(0);
});

it.each([
  ["an input", `<INPUT data-name="x" value='a&#x3D;b' name=csrf>`, { field: "csrf" }],
  ["a meta tag", '<meta name="csrf" content="a&#61;b">', { field: "csrf", header: "X-Token" }],
  ["a cookie", "", { cookie: "XSRF", header: "X-Token" }],
])("takes the CSRF token from %s", async (_, page, csrf) => {
  const accepts = (headers, body) => ("header" in csrf ? headers["x-token"] === "a=b" : body.endsWith("&csrf=a%3Db"));
  expect(withStatus(await probe(await tinyApp({ page, accepts }), { csrf }), "unknown")).toEqual([]);
});

it.each([403, 429, 500])("does not judge a logout that gives HTTP %i", async (logout) => {
  const checks = await probe(await tinyApp({ logout }), { csrf: undefined });
  expect(withStatus(checks, "unknown")).toEqual(["logout-ends-session", "logout-expires-cookie"]);
});

it("names the cause when the app is down, silent or endless", async () => {
  await expect(probe(`http://127.0.0.1:${await freePort()}`)).rejects.toThrow("/me: ECONNREFUSED");
  await expect(probe(await serve(() => {}), { timeout: "100ms" })).rejects.toThrow("no answer within 100ms");
  await expect(probe(await serve((_, response) => response.write(Buffer.alloc(6e6))))).rejects.toThrow("over 5 MB");
});

it.each([
  [{ url: "http://shop.example.test" }, "unencrypted"],
  [{ url: "http://127.0.0.1.example.test" }, "unencrypted"],
  [{ url: "https://shop.example.test/app" }, "only a scheme, host and port"],
  [{ url: "shop.example.test" }, "expected a URL"],
  [{ signedIn: { path: "//other.example.test/" } }, "starts with one slash"],
  [{ login: { path: "https://other.example.test/" } }, "starts with one slash"],
  [{ csrf: { header: "X-Token" } }, "expected `field`"],
])("refuses the setting %j", (settings, message) => {
  expect(probeSchema.safeParse(demoProbe("https://shop.example.test", settings)).error.message).toContain(message);
});
