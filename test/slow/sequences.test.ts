import { utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { close } from "../../src/access/offboard.ts";
import { restore } from "../../src/access/restore.ts";
import { revoke } from "../../src/access/revoke.ts";
import { verify } from "../../src/access/verify.ts";
import { purge } from "../../src/commands/purge/purge.ts";
import { configuredApps } from "../../src/config/apps.ts";
import { journalOf, loadConfig } from "../../src/config/config.ts";
import { openJournal } from "../../src/journal/open.ts";
import { Refusal } from "../../src/model/errors.ts";
import { estate, PEOPLE, seconds } from "../support/portal.ts";

const NOW = { force: false, settle: 0, dryRun: false };
const USERS = ["alice", "bob"];

const user = fc.constantFrom(...USERS);
const kinds = fc.subarray(["session", "token"], { minLength: 1 });
const step = fc.oneof(
  fc.tuple(fc.constantFrom("signIn", "offboard", "contain", "issueAgain", "issueAgain"), user),
  fc.tuple(fc.constant("race"), user, fc.constantFrom("offboard", "contain", "fix"), fc.nat(40)),
  fc.tuple(fc.constant("restore"), user, fc.boolean()),
  fc.tuple(fc.constant("revoke"), fc.constantFrom(...USERS, "all"), kinds),
  fc.tuple(fc.constantFrom("backUp", "restoreBackup", "restoreBackup", "purge")),
);

/** The stores, beside a model of what must be true of them. Its clock moves in whole seconds, so nothing waits. */
function world() {
  const { portal, root } = estate(["portal"], (config) => {
    const started = { field: "at", as: "seconds" };
    config.apps.portal.sources.links = { kind: "password", table: "links", owner: "user_id", started };
  });
  portal.sql("create table links (user_id integer, subject text primary key, at integer)");
  portal.sql("insert into links select id, username, 1700000000 from users");
  portal.sql("create table orders (user_id integer references users (id), total integer)");
  portal.sql("insert into orders select id, 10 from users");
  const config = loadConfig(join(root, "sessctl.yaml"));
  let clock = seconds(-300);
  const now = () => clock * 1000;
  const stateOf = (name) => portal.stateOf(PEOPLE[name]);
  const credentialsOf = (name, which = ["password", "token", "session"]) => {
    const { user, tokens, resets, sessions } = stateOf(name);
    const password = user.password_hash.includes("sessctldead") ? [] : [user.password_hash];
    password.push(
      ...portal.sql("select subject || at as link from links where user_id = ?", user.id).map(({ link }) => link),
    );
    return which.flatMap((kind) => ({ password, token: [...tokens, ...resets], session: sessions })[kind]);
  };
  /** Every row of every table, and every session, except what these people may lose. */
  const rowsBesides = (names) => {
    const isTheirs = (table, row) =>
      table !== "orders" &&
      names.some(
        (name) => (table === "users" ? row.id : row.user_id) === PEOPLE[name] || row.email === `${name}@example.test`,
      );
    const tables = portal.sql("select name from sqlite_master where type = 'table'").map(({ name }) => name);
    return [
      ...tables.flatMap((table) => portal.sql(`select * from ${table}`).filter((row) => !isTheirs(table, row))),
      ...Object.keys(PEOPLE).flatMap((name) => (names.includes(name) ? [] : stateOf(name).sessions)),
    ];
  };
  const dead = new Set();
  const closed = new Map();
  let putBack = portal.backUp();

  async function run(command) {
    const journal = await openJournal({ ...journalOf(config), mode: "write" });
    const apps = await configuredApps(config, [], now);
    const by = { operator: "test", host: "test" };
    try {
      return await command({ journal, by, now, signal: new AbortController().signal, progress() {} }, apps);
    } finally {
      await Promise.all([journal.close(), apps[0].site.close()]);
    }
  }
  const check = (fix) => run((env, apps) => verify(env, apps, [], { fix, settle: 0, record: false }));

  async function shut(mode, name) {
    for (const credential of credentialsOf(name)) dead.add(credential);
    const { user, roles } = stateOf(name);
    const earlier = closed.get(name);
    closed.set(name, {
      active: user.active,
      roles,
      ...earlier,
      mode: earlier?.mode === "offboard" ? "offboard" : mode,
    });
    expect((await run((env, apps) => close(env, apps, [{ name }], { ...NOW, mode }))).verdict).toBe("closed");
    if (closed.get(name).mode === "contain") expect(stateOf(name).roles).toEqual(roles);
  }

  function breaches() {
    return USERS.flatMap((name) => {
      const { user, roles } = stateOf(name);
      const mode = closed.get(name)?.mode;
      const rights = mode ? [...(user.active ? ["enabled"] : []), ...(mode === "offboard" ? roles : [])] : [];
      return [...rights, ...credentialsOf(name).filter((credential) => mode || dead.has(credential))];
    });
  }

  const steps = {
    offboard: (name) => shut("offboard", name),
    contain: (name) => shut("contain", name),
    backUp: () => {
      putBack = portal.backUp();
    },
    signIn(name) {
      if (!stateOf(name).user.active) return;
      portal.addToken(PEOPLE[name], clock);
      portal.addSession(PEOPLE[name], clock);
    },
    issueAgain(name) {
      if (closed.has(name)) return;
      portal.sql("update users set password_hash = ? where id = ?", `$2y$10$${portal.secret(53)}`, PEOPLE[name]);
      portal.sql("insert or ignore into links values (?, ?, ?)", PEOPLE[name], name, clock);
      return USERS.flatMap((each) => credentialsOf(each));
    },
    /** A restore and another run go on at once. Whichever wins, the account is as the ledger says. */
    async race(name, other, delay) {
      if (!closed.has(name)) return;
      const restoring = run((env, apps) =>
        restore(
          env,
          apps,
          { people: [{ name }] },
          { ...NOW, emails: [{ address: `${name}@example.test` }], rights: true },
        ),
      );
      const second = sleep(delay).then(() =>
        other === "fix" ? check(true) : run((env, apps) => close(env, apps, [{ name }], { ...NOW, mode: other })),
      );
      for (const { reason } of await Promise.allSettled([restoring, second]))
        if (reason) expect(reason).toBeInstanceOf(Refusal);
      const entries = await run(({ journal }) => journal.entries.list());
      const { state, mode } = entries.find(({ person }) => person === name);
      if (other === "fix") expect(state).toBe("restored");
      if (state !== "restored") closed.set(name, { ...closed.get(name), mode });
      else {
        expect(stateOf(name).user.active).toBeGreaterThanOrEqual(closed.get(name).active);
        closed.delete(name);
      }
    },
    async restore(name, rights) {
      const before = closed.get(name);
      if (!before) return;
      closed.delete(name);
      expect(
        (
          await run((env, apps) =>
            restore(
              env,
              apps,
              { people: [{ name }] },
              { ...NOW, emails: [{ address: `${name}@example.test` }], rights },
            ),
          )
        ).errors,
      ).toEqual([]);
      const { user, roles } = stateOf(name);
      expect(user.active).toBeGreaterThanOrEqual(before.active);
      if (rights) expect(roles).toEqual(expect.arrayContaining(before.roles));
      else if (before.mode === "offboard") expect(roles).toEqual([]);
    },
    async revoke(name, kinds) {
      for (const each of name === "all" ? USERS : [name])
        for (const credential of credentialsOf(each, kinds)) dead.add(credential);
      const selector = name === "all" ? { all: true, except: [{ name: "malice" }] } : { user: { name } };
      expect((await run((env, apps) => revoke(env, apps, selector, { ...NOW, kinds }))).verdict).toBe("closed");
    },
    async purge() {
      const expired = portal.addSession(PEOPLE.malice, clock - 7200);
      utimesSync(expired, clock - 7200, clock - 7200);
      await run((env, apps) => purge(env, apps, { grace: 0, maxSkew: Infinity }));
      expect(stateOf("malice").sessions).not.toContain(basename(expired));
    },
    async restoreBackup() {
      putBack();
      const rightful = USERS.flatMap((name) => credentialsOf(name)).filter((each) => !breaches().includes(each));
      if (breaches().length > 0) expect((await check(false)).verdict).toBe("open");
      for (const name of closed.keys()) for (const credential of credentialsOf(name)) dead.add(credential);
      expect((await check(true)).verdict).toBe("closed");
      return rightful;
    },
  };

  const malice = stateOf("malice");
  return async ([name, ...args]) => {
    clock += 2;
    const before = USERS.flatMap((each) => credentialsOf(each));
    const named =
      name === "restoreBackup" || args[0] === "all" ? [...USERS, "admin"] : USERS.filter((each) => each === args[0]);
    const others = rowsBesides(named);
    const rightful = (await steps[name](...args)) ?? before.filter((credential) => !dead.has(credential));
    expect(breaches()).toEqual([]);
    expect(USERS.flatMap((each) => credentialsOf(each))).toEqual(expect.arrayContaining(rightful));
    expect([stateOf("malice"), rowsBesides(named)]).toEqual([malice, others]);
  };
}

test("after any sequence, what was revoked is gone and all else is there", { timeout: 300_000 }, async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 12 }), async (sequence) => {
    const take = world();
    for (const each of [...sequence, ["restoreBackup"]]) await take(each);
  });
  await fc.assert(property, { seed: 2026, numRuns: 25 });
});
