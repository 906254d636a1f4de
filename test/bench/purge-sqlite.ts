import assert from "node:assert/strict";
import { once } from "node:events";
import { execa } from "execa";
import { onSqliteSite, python } from "./django.ts";
import { inTurns, measure, measureSessctl } from "./measure.ts";
import { amount, faster, memoryUnder, within } from "./table.ts";

/** `stall` is the longest that Django took meanwhile to save a session. */
function besideWriter(count, order, purge) {
  const work = async (site) => {
    const [program, ...args] = python("peer.py", "write");
    const writer = execa(program, args, site.inProject);
    await Promise.race([once(writer.stdout, "data"), writer]);
    const result = await purge(site).finally(() => writer.stdin.end());
    const stall = Number((await writer).stdout.split("\n").at(-1));
    assert.equal(site.value("select count(*) from django_session where expire_date < datetime()"), 0);
    assert.ok(site.value("select count(*) from django_session") >= count / 2);
    return { ...result, stall };
  };
  return onSqliteSite(count, work, order);
}

export const sqliteRows = (size) => rowsFor(size, "random", "expiries in no order");
export const agedRows = (size) => rowsFor(size, "aged", "the oldest expired");

async function rowsFor({ rows, runs }, order, words) {
  const purge = ({ app }) => measureSessctl(app, ["purge"]);
  const [own, peer, tenth] = await inTurns(runs, [
    () => besideWriter(rows, order, purge),
    () => besideWriter(rows, order, ({ inProject }) => measure(python("manage.py", "clearsessions"), inProject)),
    () => besideWriter(rows / 10, order, purge),
  ]);
  const [many, few] = [rows, rows / 10].map((count) => `${amount(count)} rows`);
  const work = `\`purge\`, SQLite, ${many}, ${words}`;
  return [
    faster(30, `longest writer stall in ${work}`, { wall: own.stall }, "`clearsessions`", { wall: peer.stall }),
    within(2, work, own, "`clearsessions`", peer),
    within(10, work, own, few, tenth),
    memoryUnder(200, `peak memory of ${work}`, own, few, tenth),
  ];
}
