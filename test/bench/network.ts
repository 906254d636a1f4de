// Lists and many apps on PostgreSQL, behind a relay that counts round trips and can delay them.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { startPostgres } from "../live/support/servers.ts";
import { companyApp, companySql, OFFBOARD_LIST, QUICKLY, writeLeavers } from "./company.ts";
import { configured, inTurns } from "./measure.ts";
import { countUnder, within } from "./table.ts";

const DELAY = 20;
const LIST = 1000;
const env = { SESSCTL_JOURNAL_KEY: "0123456789abcdef0123456789abcdef" };

async function startRelay(port) {
  const relay = { delay: 0, trips: 0 };
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port, host: "127.0.0.1", noDelay: true });
    const later = (step) => (relay.delay > 0 ? setTimeout(step, relay.delay) : step());
    let isAsking = false;
    client.on("data", (bytes) => {
      if (!isAsking) relay.trips++;
      isAsking = true;
      later(() => upstream.write(bytes));
    });
    upstream.on("data", (bytes) => {
      isAsking = false;
      client.write(bytes);
    });
    client.on("close", () => later(() => upstream.destroy())).on("error", () => undefined);
    upstream.on("close", () => client.end()).on("error", () => undefined);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return Object.assign(relay, { to: (url) => Object.assign(new URL(url), { port: server.address().port }).href });
}

async function onServer(work) {
  const server = await startPostgres({ args: ["--max_connections=120"] });
  try {
    const relay = await startRelay(server.port);
    const company = async (accounts) => {
      const { url, query } = await server.createDatabase();
      await query(companySql(accounts, "md5(random()::text)"));
      const disabled = async () => Number((await query("select count(*) as n from users where active = 0"))[0].n);
      return { app: companyApp(relay.to(url)), disabled };
    };
    return await work({ server, relay, company });
  } finally {
    await server.stop();
  }
}

export const networkRows = ({ runs }) =>
  onServer(async ({ server, relay, company }) => {
    /** The journal exists already, as it would on the day. */
    async function prepare(leavers, delay) {
      const { app, disabled } = await company(2 * LIST);
      const { cwd, run } = configured({ apps: { app }, journal: relay.to((await server.createDatabase()).url) }, env);
      writeLeavers(cwd, leavers);
      relay.delay = 0;
      await run("purge");
      Object.assign(relay, { delay, trips: 0 });
      return { run, disabled };
    }

    async function trips(leavers) {
      const { run, disabled } = await prepare(leavers, 0);
      await run(...OFFBOARD_LIST);
      const offboard = relay.trips;
      assert.equal(await disabled(), leavers);
      await run("verify");
      return { offboard, verify: relay.trips - offboard };
    }

    /** Another operator begins at the first lock, and must get through. */
    async function untilLocked(leavers) {
      const { run, disabled } = await prepare(leavers, DELAY);
      const startedAt = performance.now();
      const list = run(...OFFBOARD_LIST);
      const until = async (count) => {
        while ((await disabled()) < count) await Promise.race([sleep(10), list]);
        return (performance.now() - startedAt) / 1000;
      };
      await until(1);
      const [wall] = await Promise.all([until(leavers), list, run("contain", `u${2 * LIST}`, ...QUICKLY)]);
      assert.equal(await disabled(), leavers + 1);
      return { wall };
    }

    const [many, few] = [await trips(LIST), await trips(1)];
    const [all, one] = await inTurns(runs, [() => untilLocked(LIST), () => untilLocked(1)]);
    return [
      countUnder(300, "round trips of `offboard`, a list of 1,000", many.offboard, "one person", few.offboard),
      countUnder(300, "round trips of `verify`, a ledger of 1,000", many.verify, "one person", few.verify),
      within(5, `until a list of 1,000 is locked, ${DELAY} ms a round trip`, all, "one person", one),
    ];
  });

export const appRows = ({ runs }) =>
  onServer(async ({ relay, company }) => {
    const companies = [];
    for (let n = 0; n < 51; n++) companies.push(await company(runs + 2));
    relay.delay = DELAY;
    const offboardIn = (some) => {
      const { run } = configured({ apps: Object.fromEntries(some.map(({ app }, n) => [`app${n}`, app])) });
      let done = 0;
      return async () => {
        const result = await run("offboard", `u${++done + 1}`, ...QUICKLY);
        for (const { disabled } of some) assert.equal(await disabled(), done);
        return result;
      };
    };
    const [fifty, one] = await inTurns(runs, [offboardIn(companies.slice(1)), offboardIn(companies.slice(0, 1))]);
    return [within(3, `\`offboard\` in 50 apps, ${DELAY} ms a round trip`, fifty, "one app", one)];
  });
