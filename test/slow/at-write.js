// Loaded into sessctl with --import. Just after write number FAULT_AT, the process is killed.
import childProcess from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import Database from "better-sqlite3";

let writes = 0;

function wrote() {
  if (++writes !== Number(process.env.FAULT_AT)) return;
  fs.writeSync(2, "[fault]\n");
  process.kill(process.pid, "SIGKILL");
}

function after(owner, name, then) {
  const original = owner[name];
  owner[name] = function (...args) {
    const result = original.apply(this, args);
    then.call(this, result);
    return result;
  };
}

for (const name of ["unlinkSync", "renameSync", "linkSync", "writeFileSync"]) after(fs, name, wrote);
after(childProcess, "spawn", (child) => child.once("exit", wrote));
after(Object.getPrototypeOf(new Database(":memory:").prepare("select 1")), "run", function () {
  if (!this.database.inTransaction && /^\s*(commit|insert|update|delete)/i.test(this.source)) wrote();
});
syncBuiltinESMExports();
