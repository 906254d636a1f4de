import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "../support/process.ts";
import { onSqliteSite } from "./django.ts";
import { inTurns, measureSessctl } from "./measure.ts";
import { amount, memoryUnder } from "./table.ts";

function audit(count) {
  return onSqliteSite(count, async ({ app }) => {
    const file = join(tempFolder(), "audit.json");
    const result = await measureSessctl(app, ["audit", "--fail-on", "none", "--format", "json", "--output", file]);
    assert.match(readFileSync(file, "utf8"), new RegExp(`: ${count}\\b`));
    return result;
  });
}

export async function auditRows({ rows, runs }) {
  const [many, few] = await inTurns(runs, [() => audit(rows), () => audit(rows / 10)]);
  const work = `peak memory of \`audit\`, ${amount(rows)} sessions`;
  return [memoryUnder(200, work, many, `${amount(rows / 10)} sessions`, few)];
}
