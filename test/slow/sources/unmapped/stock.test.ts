// Each profile's sample, as it is and with one thing changed. What was changed ends either gone or not exit 0.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { accountsOf, businessTables, CHANGES, retypeOwners, seeded } from "../../../sources/unmapped/variants.ts";
import { SAMPLES, sample } from "../../../support/samples.ts";

const SEED = Number(process.env.SEED ?? 1);
const exposuresOf = ({ json }) => json.apps[0].targets.flatMap(({ exposures }) => exposures.map(({ id }) => id));

// These go by the exit status, which tells nothing where the stock app is open already.
const CLOSED = Object.keys(SAMPLES).filter((profile) => SAMPLES[profile].verdict === "closed");

describe.each(CLOSED)("%s", (profile) => {
  test("ends closed after init, beside twenty business tables and every change made for another account", async () => {
    const { db, cwd, app, look, change, malicesRows } = sample(profile);
    const accounts = accountsOf(db);
    db.exec(businessTables(accounts));
    rmSync(join(cwd, "sessctl.yaml"));
    const options = Object.entries(app.options).flatMap(([key, value]) => ["--option", `${key}=${value}`]);
    const sessions = app.sessions ? ["--sessions", app.sessions] : [];
    const init = await look("init", "--yes", "--profile", profile, "--database", app.database, ...sessions, ...options);
    expect([init.status, init.json.unsure], init.output).toEqual([0, []]);
    const random = seeded(`${SEED} ${profile}`);
    for (const make of Object.values(CHANGES)) db.exec(make(accounts, accounts.malice, random).sql);
    const before = malicesRows();
    const run = await change("offboard", "alice@example.test");
    expect([exposuresOf(run), run.status], run.output).toEqual([[], 0]);
    expect(malicesRows()).toEqual(before);
  });

  test(`names each change made for this account, and prints no secret (seed ${SEED})`, async () => {
    const { db, change, look } = sample(profile);
    const accounts = accountsOf(db);
    const random = seeded(`${SEED} ${profile}`);
    expect((await change("offboard", "alice@example.test")).status).toBe(0);
    for (const [kind, make] of Object.entries(CHANGES)) {
      const { sql, undo, name, secret } = make(accounts, accounts.alice, random);
      db.exec(sql);
      const run = await look("verify");
      expect([run.status, JSON.stringify(run.json.apps)], `${kind}: ${sql}`).toEqual([
        1,
        expect.stringContaining(name),
      ]);
      expect(run.output).not.toContain(secret);
      db.exec(undo);
    }
  });

  test(`with owners stored as another type, ends as closed as before or not exit 0 (seed ${SEED})`, async () => {
    const [stock, changed] = [sample(profile), sample(profile)];
    retypeOwners(changed.db, seeded(`${SEED} ${profile}`).pick("text", "blob", "real"));
    expect((await stock.change("offboard", "alice@example.test")).status).toBe(0);
    const { status, json } = await changed.change("offboard", "alice@example.test");
    const removed = ({ apps }) => apps[0].targets[0].steps.map(({ source, removed }) => [source, removed]);
    expect(status !== 0 || changed.rows().length === stock.rows().length, JSON.stringify(removed(json))).toBe(true);
  });
});
