import { cpus, totalmem } from "node:os";
import { Argument, Command, InvalidArgumentError } from "commander";
import { bin } from "../support/cli.ts";
import { auditRows } from "./audit.ts";
import { hostRows } from "./hosts.ts";
import { journalRows } from "./journal.ts";
import { bareNode, inTurns, measure } from "./measure.ts";
import { memoryRows } from "./memory.ts";
import { appRows, networkRows } from "./network.ts";
import { offboardRows } from "./offboard.ts";
import { fileRows } from "./purge-files.ts";
import { mariadbRows, postgresRows } from "./purge-servers.ts";
import { agedRows, sqliteRows } from "./purge-sqlite.ts";
import { reviewRows } from "./review.ts";
import { stallRows } from "./stall.ts";
import { HEADER, within } from "./table.ts";

async function versionRows() {
  const [own, node] = await inTurns(41, [() => measure([process.execPath, bin, "--version"]), bareNode]);
  return [within(1.6, "`--version`", { wall: own.wall }, "`node -e 0`", { wall: node.wall })];
}

const groups = {
  version: versionRows,
  offboard: offboardRows,
  sqlite: sqliteRows,
  "sqlite-aged": agedRows,
  postgres: postgresRows,
  mariadb: mariadbRows,
  files: fileRows,
  audit: auditRows,
  hosts: hostRows,
  review: reviewRows,
  network: networkRows,
  apps: appRows,
  stall: stallRows,
  journal: journalRows,
  memory: memoryRows,
};

const atLeast = (least) => (text) => {
  if (!(Number(text) >= least)) throw new InvalidArgumentError(`Expected a number from ${least} up.`);
  return Number(text);
};

const program = new Command("npm run bench --")
  .description("Makes its data, runs sessctl and its peers in turns, and prints a Markdown table of ratios.")
  .addArgument(new Argument("[groups...]", "which rows to measure; all by default").choices(Object.keys(groups)))
  .option("--scale <factor>", "1 is a million sessions and 200,000 files", atLeast(0.01), 1)
  .option("--runs <count>", "report the median of this many runs", atLeast(1), 1)
  .parse();
const { scale, runs } = program.opts();
const size = { rows: Math.round(scale * 1000) * 1000, runs };

const machine = `${cpus().length} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB`;
console.log(`${machine}, Node ${process.versions.node}; \`--scale ${scale} --runs ${runs}\`.\n\n${HEADER}`);
for (const name of program.args.length > 0 ? program.args : Object.keys(groups)) {
  const startedAt = performance.now();
  console.log((await groups[name](size)).join("\n"));
  console.error(`${name} took ${Math.round((performance.now() - startedAt) / 1000)} s`);
}
