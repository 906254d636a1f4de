import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { readdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { removeFolder, tempFolder } from "../support/process.ts";
import { createSqlite } from "../support/servers/sqlite.ts";
import { inTurns, measure, measureSessctl, settleDisk } from "./measure.ts";
import { amount, within } from "./table.ts";

/** A folder of PHP sessions, of which every second one was last used a week ago. */
async function onFolder(count, purge) {
  const folder = tempFolder("sessions");
  const old = Date.now() / 1000 - 7 * 86_400;
  for (let n = 0; n < count; n++) {
    const path = join(folder, `sess_${hash("md5", String(n))}`);
    writeFileSync(path, `user_id|i:${n};`);
    if (n % 2) utimesSync(path, old, old);
  }
  await settleDisk(folder);
  const result = await purge(folder);
  assert.equal(readdirSync(folder).length, count / 2);
  await removeFolder(folder);
  return result;
}

export async function fileRows({ rows, runs }) {
  const count = rows / 5;
  const database = createSqlite(join(tempFolder(), "app.db"));
  await database.query("create table users (id integer primary key, name text, active integer)");
  const app = (sessions) => ({
    profile: "php",
    database: database.url,
    accounts: { table: "users", id: "id", names: ["name"], disable: { active: 0 } },
    sessions,
    options: { owner: "user_id", lastUsed: { field: "$mtime", as: "seconds", limit: "1d" } },
  });
  const find = (folder) => ["find", folder, "-type", "f", "-name", "sess_*", "-mmin", "+1440", "-delete"];
  const [own, peer] = await inTurns(runs, [
    () => onFolder(count, (folder) => measureSessctl(app(folder), ["purge"])),
    () => onFolder(count, (folder) => measure(find(folder))),
  ]);
  return [within(1.5, `\`purge\`, ${amount(count)} session files`, own, "`find -delete`", peer)];
}
