// `whose` on a mapped app: each way of storing a secret, each way of pasting one, and --revoke.
import { createHash, pbkdf2Sync } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { execa } from "execa";
import { expect, test } from "vitest";
import { bin, sessctl } from "../../../support/cli.ts";
import { operator } from "../../../support/mapped-app.ts";
import { sessctlOnTerminal } from "../../../support/pty.ts";

const hash = (name, text, encoding = "hex") => createHash(name).update(text).digest(encoding);
const jwt = (claims) =>
  [{ alg: "HS256" }, claims, "signed"].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
const token = (name) => `T${hash("sha1", name).slice(0, 31)}`;
const SID = "Zk3v9QxT7bLw2Hn8RcYp5sJd";
const KEY = "AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl";
const CLIENT = "7d1c2f0e-5b7a-4c1e-9f55-0a1b2c3d4e5f";
const GROUPED = "abcd EFGH ijkl MNOP qrst UVwx";

/** What is pasted, and what the store holds. The salted values were written by PHP 8.2 and WordPress 6.1. */
const STORED = [
  [token("raw"), token("raw")],
  [`Authorization: Bearer ${token("sha256")}`, hash("sha256", token("sha256"))],
  [`7|${token("piped")}`, hash("sha256", token("piped")).toUpperCase()],
  [`Basic ${btoa(`alice:${token("basic")}`)}`, hash("sha512", token("basic"), "base64")],
  [`API_KEY="pat_${token("prefixed")}"`, hash("sha256", token("prefixed"), "base64url")],
  [`https://app.example/reset?token=${token("link")}&lang=en`, hash("sha1", token("link"), "buffer")],
  [jwt({ jti: token("jti"), sub: "21" }), token("jti")],
  [GROUPED, "$generic$ywVcWaGb44suUSsdgZC6wNp7GlvhmaV1hHQccGsy"],
  [token("bcrypt"), "$2y$04$C86tUBxRUTWjDPoCslBWu.tl3P.sR.VnUnSJywEcz9ZfOVh50M5KK"],
  [token("phpass"), "1700000000:$P$7iqY/EgzJcBQa6co.5qy.vUlVRDsFP1"],
  [
    token("django"),
    `pbkdf2_sha256$50$pepper$${pbkdf2Sync(token("django"), "pepper", 50, 32, "sha256").toString("base64")}`,
  ],
];

function scene(more = {}) {
  const sources = {
    sessions: { kind: "session", table: "sessions", owner: "user_id" },
    tokens: { kind: "token", table: "tokens", owner: "user_id", label: "name" },
    keys: { kind: "token", table: "ssh_keys", owner: "user_id" },
    grants: { kind: "token", table: "grants", owner: "user_id", claim: "gnt" },
    salted: {
      kind: "token",
      table: "salted",
      owner: "user_id",
      salted: { scheme: "sha256(salt+secret)", hash: "sum", salt: "salt" },
    },
  };
  const accounts = { table: "users", id: "id", names: ["name"], disable: { active: 0 } };
  const app = { profile: "custom", database: "sqlite:app.db", accounts, sources };
  const { cwd } = operator({ apps: { app, ...more } });
  const db = new Database(join(cwd, "app.db"));
  db.exec(`pragma synchronous = off;
    create table users (id integer primary key, name text, active int);
    create table sessions (sid text primary key, user_id int);
    create table tokens (id integer primary key, user_id int, name text, token_hash, token_family text);
    create table ssh_keys (id integer primary key, user_id int, content text);
    create table grants (id integer, client_id text, user_id int, primary key (id, client_id));
    create table salted (id integer primary key, user_id int, salt text, sum text);
    insert into users values (2, 'alice', 1), (21, 'malice', 1);
    insert into sessions values ('${SID}', 2), ('${SID}x', 21), ('${token("visitor")}', null);
    insert into ssh_keys values (1, 2, 'ssh-ed25519 ${KEY} alice@laptop.example');
    insert into grants values (5, '${CLIENT}', 21);
    insert into salted values (1, 2, 'NaCl', '${hash("sha256", `NaCl${token("salted")}`)}');
    insert into tokens values (90, 21, 'malice-deploy-token', '${token("malice")}', null);
    insert into tokens values (91, 21, 'a', '${token("a")}', '${token("shared")}'), (92, 2, 'b', '${token("b")}', '${token("shared")}');`);
  for (const [, stored] of STORED)
    db.prepare("insert into tokens (user_id, name, token_hash) values (2, 'ci', ?)").run(stored);
  const whose = (lines, ...flags) => sessctl(["whose", ...flags], { cwd, input: [lines].flat().join("\r\n") });
  const malices = () =>
    ["sessions", "tokens", "grants"].map((table) => db.prepare(`select * from ${table} where user_id = 21`).all());
  return { cwd, db, whose, malices };
}

const REVOKE = ["--revoke", "--yes", "--settle", "0s"];
const summary = ({ strings }) =>
  strings.map(({ matches }) => matches.map(({ state, owners }) => `${state} ${owners.map(({ name }) => name)}`).join());

test("it finds each stored form, revokes only those, and then knows them as revoked, without showing or keeping any", async () => {
  const { cwd, whose, malices } = scene();
  const lines = [
    ...STORED.map(([pasted]) => pasted),
    token("salted"),
    `Cookie: theme=dark; connect.sid=s%3A${SID}.c2lnbmF0dXJl%2Bc2lnbmF0dXJl; _ga=GA1.2.3`,
    `from="10.0.0.1" ssh-ed25519 ${KEY} somebody@else`,
  ];
  const before = malices();
  const found = await whose(lines, "--json", "--debug");
  expect([found.status, summary(found.json)]).toEqual([0, lines.map(() => "live alice")]);
  const fingerprints = ({ strings }) => strings.map(({ matches }) => matches[0].fingerprint);
  const inspected = await sessctl(["inspect", "alice", "--json"], { cwd });
  for (const fingerprint of fingerprints(found.json)) expect(inspected.stdout).toContain(fingerprint);

  const revoked = await whose(lines, ...REVOKE, "--debug");
  expect(revoked.status, revoked.output).toBe(0);
  const again = await whose(lines, "--json");
  expect([again.status, summary(again.json)]).toEqual([0, lines.map(() => "revoked alice")]);
  expect(fingerprints(again.json)).toEqual(fingerprints(found.json));
  expect(summary((await whose(token("b"), "--json")).json)).toEqual(["live alice"]);
  expect(malices()).toEqual(before);

  const kept = [
    found.output,
    revoked.output,
    again.output,
    readFileSync(join(cwd, ".sessctl/journal.db"), "latin1"),
  ].join();
  const secrets = [
    SID,
    KEY,
    GROUPED.replaceAll(" ", ""),
    ...["raw", "sha256", "bcrypt", "salted"].map(token),
    STORED[1][1],
    STORED[8][1],
  ];
  expect(secrets.filter((secret) => kept.includes(secret))).toEqual([]);
}, 60_000);

test("a name, a shared value, a client's id or a claim revokes nothing", async () => {
  const { whose, malices } = scene();
  const before = malices();
  const lines = [
    "malice-deploy-token",
    token("shared"),
    CLIENT,
    SID.slice(0, -1),
    jwt({ sub: "21" }),
    jwt({ gnt: 5 }),
    token("visitor"),
  ];
  const { status, json } = await whose(lines, ...REVOKE, "--json");
  expect([status, summary(json)]).toEqual([1, ["", "", "", "", "", "live malice", "live "]]);
  expect(json.strings[4].hints).toEqual([{ app: "app", owner: { id: "21", name: "malice" } }]);
  expect((await whose(jwt({ gnt: 5 }), ...REVOKE)).status).toBe(1);
  expect(malices()).toEqual(before);
});

test("an app that cannot be searched is not a 'no'", async () => {
  const down = { profile: "django", database: "sqlite:missing.db" };
  const { status, stdout } = await scene({ down }).whose(token("nobody's"));
  expect([status, stdout]).toEqual([3, expect.stringContaining("down was not fully searched")]);
});

test("it refuses an argument, no input, a private key, too much, and --revoke with nobody to ask", async () => {
  const { whose } = scene();
  const refused = await Promise.all([
    whose("", SID),
    whose("\n"),
    whose(`-----BEGIN OPENSSH PRIVATE KEY-----\n${SID}`),
    whose(SID.repeat(2000)),
    whose(SID, "--revoke"),
  ]);
  expect(refused.map(({ status, output }) => [status, output.includes(SID)])).toEqual(refused.map(() => [2, false]));
}, 60_000);

test("on a terminal it hides a paste of several lines, and asks before it revokes", async () => {
  const { cwd, db } = scene();
  const terminal = sessctlOnTerminal(["whose", "--revoke", "--settle", "0s"], { cwd });
  await terminal.see("stays hidden");
  terminal.type(`${SID}\r${token("raw")}\r`);
  await terminal.see("Revoke these?");
  terminal.type("y\r");
  const { status, screen } = await terminal.end();
  expect([status, screen.includes(SID), screen.includes("Line 2")], screen).toEqual([0, false, true]);
  expect(db.prepare("select count(*) from sessions where user_id = 2").pluck().get()).toBe(0);
}, 60_000);

test("with piped input it asks on the terminal", async () => {
  const { cwd } = scene();
  writeFileSync(join(cwd, "leaked.txt"), SID);
  const line = `stty cols 160 rows 50; '${process.execPath}' '${bin}' whose --revoke < leaked.txt`;
  const child = execa("script", ["-qefc", line, "/dev/null"], { cwd, reject: false });
  let screen = "";
  child.stdout.on("data", (chunk) => (screen += chunk));
  await expect.poll(() => screen, { timeout: 30_000 }).toContain("Revoke these?");
  child.stdin.write("n\r");
  expect((await child).exitCode).toBe(2);
}, 60_000);
