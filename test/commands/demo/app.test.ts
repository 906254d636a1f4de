import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { passwordOf, working } from "../../support/app.ts";
import { type DemoApp, REMEMBER_COOKIE, SESSION_COOKIE, startDemo } from "../../support/demo.ts";
import { HttpClient } from "../../support/http.ts";

const ALL = ["password", "session", "remember-me", "API token", "reset link"];

let app: DemoApp;
beforeAll(async () => {
  app = await startDemo();
});
afterAll(() => app.stop());

const status = async (client: HttpClient) => (await client.get("/me")).status;
const ticketOf = (browser: HttpClient) => JSON.parse(readFileSync(app.sessionFile(browser), "utf8"));

function age(browser: HttpClient, field: string, minutes: number) {
  const ticket = ticketOf(browser);
  writeFileSync(app.sessionFile(browser), JSON.stringify({ ...ticket, [field]: ticket[field] - minutes * 60 }));
}

describe("sessions", () => {
  it("keeps the ticket in a file, under a random id that is new at login", async () => {
    const browser = new HttpClient(app.url);
    await browser.get("/login");
    const before = browser.snapshot();
    await browser.post("/login", { json: { username: "bob", password: passwordOf("bob") } });
    expect(browser.cookie(SESSION_COOKIE)).toMatch(/^[0-9a-f]{64}$/);
    expect(ticketOf(browser)).toMatchObject({ user_id: 3, roles: ["staff"] });
    expect(existsSync(app.sessionFile(before))).toBe(false);
    expect(await status(before)).toBe(401);
  });

  it("refuses a wrong password, a form without its CSRF token, and an id that is a path", async () => {
    const client = new HttpClient(app.url);
    expect((await client.post("/login", { json: { username: "bob", password: "no" } })).status).toBe(401);
    expect((await client.post("/login", { form: { username: "bob", password: passwordOf("bob") } })).status).toBe(403);
    const id = (await app.browser("bob")).cookie(SESSION_COOKIE);
    expect(await status(new HttpClient(app.url, { [SESSION_COOKIE]: `../sessions/${id}` }))).toBe(401);
  });

  it.each([
    ["session_last_activity", 29, 200],
    ["session_last_activity", 30, 401],
    ["session_started_at", 479, 200],
    ["session_started_at", 480, 401],
  ])("with %s %i minutes ago answers %i", async (field, minutes, expected) => {
    const browser = await app.browser("bob");
    age(browser, field, minutes);
    expect(await status(browser)).toBe(expected);
  });

  it("reads its limits from the settings table", async () => {
    const browser = await app.browser("bob");
    age(browser, "session_last_activity", 45);
    expect(await status(browser)).toBe(401);
    app.sql("UPDATE settings SET value = '60' WHERE name = 'session_idle_minutes'");
    expect(await status(browser)).toBe(200);
    app.sql("UPDATE settings SET value = '30' WHERE name = 'session_idle_minutes'");
  });

  it("resets only the idle limit on keep-alive", async () => {
    const browser = await app.browser("bob");
    age(browser, "session_last_activity", 20);
    age(browser, "session_started_at", 20);
    const before = ticketOf(browser);
    const ends = (await browser.post("/keep-alive")).json();
    expect(ends.absoluteEndsAt).toBe(before.session_started_at + 480 * 60);
    expect(ends.idleEndsAt).toBeGreaterThanOrEqual(before.session_last_activity + 50 * 60);
  });

  it("trusts its copy of the rights until authz_version changes", async () => {
    const browser = await app.browser("malice");
    app.sql("DELETE FROM user_roles WHERE user_id = 21 AND role = 'billing'");
    expect((await browser.get("/me")).json().roles).toEqual(["billing", "staff"]);
    app.sql("UPDATE users SET authz_version = authz_version + 1 WHERE id = 21");
    expect((await browser.get("/me")).json().roles).toEqual(["staff"]);
  });

  it("writes a deleted session back at the end of a slow request", async () => {
    const browser = await app.browser("bob");
    const { token } = await app.startSlowRequest(browser, 1000);
    rmSync(app.sessionFile(browser));
    expect(await (await token).works()).toBe(true);
    expect(await status(browser)).toBe(200);
  });
});

describe("remember-me", () => {
  const remembered = async () => (await app.browser("bob", { remember: true })).snapshot(REMEMBER_COOKIE);

  it("is stored hashed, and works once", async () => {
    const browser = await remembered();
    const copy = browser.snapshot();
    const [selector, token] = browser.cookie(REMEMBER_COOKIE).split(":");
    const rows = app.sql("SELECT * FROM user_remember_tokens WHERE selector = ?", selector);
    expect(rows).toHaveLength(1);
    expect(JSON.stringify(rows)).not.toContain(token);
    expect(await status(browser)).toBe(200);
    expect(await status(copy)).toBe(401);
    expect(await status(browser.snapshot(REMEMBER_COOKIE))).toBe(200);
  });

  it("is blocked by 5 failures, for 15 minutes", async () => {
    const browser = await remembered();
    const guess = new HttpClient(app.url, { [REMEMBER_COOKIE]: `${browser.cookie(REMEMBER_COOKIE).split(":")[0]}:x` });
    for (let failure = 1; failure <= 4; failure++) await status(guess);
    expect(await status(browser)).toBe(200);
    await status(guess);
    expect(await status(browser.snapshot(REMEMBER_COOKIE))).toBe(401);
    app.sql("UPDATE remember_failures SET failed_at = datetime(failed_at, '-15 minutes')");
    expect(await status(browser.snapshot(REMEMBER_COOKIE))).toBe(200);
  });

  it("ends with logout, as the session does", async () => {
    const browser = await app.browser("bob", { remember: true });
    const copy = browser.snapshot();
    await browser.post("/logout");
    expect(browser.cookies.size).toBe(0);
    expect(await status(copy)).toBe(401);
  });
});

it("stops only the password when an account is merely switched off", async () => {
  const credentials = await app.signIn("alice");
  expect(await working(credentials)).toEqual(ALL);
  app.sql("UPDATE users SET active = 0 WHERE id = 2");
  expect(await working(credentials)).toEqual(ALL.slice(1));
  app.sql("UPDATE users SET authz_version = authz_version + 1 WHERE id = 2");
  expect(await working(credentials)).toEqual(ALL.slice(2));
  await app.reEnable("alice");
  expect(await working(credentials)).toEqual(ALL);
  expect(app.sql("SELECT DISTINCT event FROM audit_events WHERE user_id = 2").map(({ event }) => event)).toEqual([
    "login",
    "token created",
    "logout",
    "remember-me login",
    "login failed",
  ]);
});

it("sets a password once through a link that is mailed to known addresses only", async () => {
  const client = new HttpClient(app.url);
  expect(await app.resetLink("nobody@example.test")).toBeUndefined();
  const link = await app.resetLink("admin@example.test");
  expect((await client.post(link, { json: { password: "new" } })).status).toBe(200);
  expect((await client.post(link, { json: { password: "newer" } })).status).toBe(401);
  expect((await client.post("/login", { json: { username: "admin", password: "new" } })).status).toBe(200);
});

it("keeps its stores across a restart", async () => {
  const { cookies } = await app.browser("bob");
  await app.stop();
  app = await startDemo({ folder: app.folder });
  expect(await status(new HttpClient(app.url, Object.fromEntries(cookies)))).toBe(200);
});
