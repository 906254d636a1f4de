import assert from "node:assert/strict";
import { onSqliteSite, python } from "./django.ts";
import { bareNode, inTurns, measure, measureSessctl } from "./measure.ts";
import { amount, faster, memoryUnder, within } from "./table.ts";

const SESSIONS_EACH = 10;
const SESSIONS = "select count(*) from django_session";

/** `locked` is how long the first account took to be disabled, as another connection sees it. */
function offboard(count, people) {
  return onSqliteSite(count, async ({ app, value }) => {
    const names = Array.from({ length: people }, (_, n) => `user${n + 1}`);
    const startedAt = performance.now();
    let locked = 0;
    const watcher = setInterval(() => {
      if (value("select is_active from auth_user where id = 1")) return;
      locked = (performance.now() - startedAt) / 1000;
      clearInterval(watcher);
    }, 5).unref();
    const result = await measureSessctl(app, ["offboard", ...names, "--yes", "--settle", "0s"]);
    assert.ok(locked > 0);
    assert.equal(value(SESSIONS), count - people * SESSIONS_EACH);
    return { ...result, locked };
  });
}

function decodeLoop(count) {
  return onSqliteSite(count, async ({ inProject, value }) => {
    const result = await measure(python("peer.py", "decode", "1"), inProject);
    assert.equal(value(SESSIONS), count - SESSIONS_EACH);
    return result;
  });
}

export async function offboardRows({ rows, runs }) {
  const [one, loop, hundred, tenth] = await inTurns(runs, [
    () => offboard(rows, 1),
    () => decodeLoop(rows),
    () => offboard(rows, 100),
    () => offboard(rows / 10, 1),
  ]);
  const [node] = await inTurns(21, [bareNode]);
  const [many, few] = [rows, rows / 10].map((count) => `${amount(count)} sessions`);
  return [
    faster(6, `\`offboard\` with read-back, ${many}`, one, "Django's `get_decoded()` loop", loop),
    within(5.6, `until the account is locked, ${many}`, { wall: one.locked }, "`node -e 0`", node),
    within(5.6, `until the account is locked, ${few}`, { wall: tenth.locked }, "`node -e 0`", node),
    within(1.5, "`offboard` of 100 people", hundred, "one person", one),
    within(10, `\`offboard\`, ${many}`, one, few, tenth),
    memoryUnder(200, `peak memory of \`offboard\`, ${many}`, one, few, tenth),
  ];
}
