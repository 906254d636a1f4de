// How long a list keeps the app from writing to its SQLite database.
import assert from "node:assert/strict";
import { numbers, OFFBOARD_LIST, onCompany } from "./company.ts";
import { inTurns } from "./measure.ts";
import { amount, within } from "./table.ts";

/** `wall` is the longest that another connection, which tries every millisecond, could not begin a write. */
async function longestHold(database, running) {
  let [freeAt, longest] = [performance.now(), 0];
  let wasLocked = false;
  const timer = setInterval(() => {
    try {
      database.exec("begin immediate; rollback");
      if (wasLocked) longest = Math.max(longest, performance.now() - freeAt);
      [freeAt, wasLocked] = [performance.now(), false];
    } catch (error) {
      assert.match(error.code, /^SQLITE_BUSY/);
      wasLocked = true;
    }
  }, 1);
  await running.finally(() => clearInterval(timer));
  return { wall: longest / 1000 };
}

export async function stallRows({ rows, runs }) {
  const leavers = rows / 100;
  const expired = `${numbers(rows / 5)} insert into sessions select hex(randomblob(16)), i % ${leavers} + 1, 1600000000 from n`;
  const holdOf = (more, args, left) => () =>
    onCompany(leavers + 1, more, async ({ run, database, count }) => {
      const result = await longestHold(database, run(...args));
      assert.equal(count("sessions"), left);
      return result;
    });
  const [list, purge] = await inTurns(runs, [
    holdOf("", OFFBOARD_LIST, 2),
    holdOf(expired, ["purge"], 2 * leavers + 2),
  ]);
  return [
    within(1, `longest hold of SQLite's write lock, a list of ${amount(leavers)}`, list, "a `purge` batch", purge),
  ];
}
