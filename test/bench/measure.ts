import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { stringify } from "yaml";
import { bin } from "../support/cli.ts";
import { tempFolder } from "../support/process.ts";

// Reading more certificates can double the time that Node takes to start, which would flatter every ratio to it.
delete process.env.NODE_EXTRA_CA_CERTS;

const folder = tempFolder("bench");
let measured = 0;

/** Runs a program to a successful end. `wall` and `cpu` are seconds, and `memory` is its peak in MB. */
export async function measure(command, options = {}) {
  const usage = join(folder, String(++measured));
  const startedAt = performance.now();
  await execa("/usr/bin/time", ["-o", usage, "-f", "%U %S %M", ...command], options);
  const wall = (performance.now() - startedAt) / 1000;
  const [user, system, kilobytes] = readFileSync(usage, "utf8").split(" ").map(Number);
  return { wall, cpu: user + system, memory: (kilobytes * 1024) / 1e6 };
}

/** A new folder with this config, and the way to measure sessctl there. */
export function configured(config, env = {}) {
  const cwd = tempFolder("config");
  writeFileSync(join(cwd, "sessctl.yaml"), stringify({ version: 1, ...config }));
  return { cwd, run: (...args) => measure([process.execPath, bin, ...args], { cwd, env }) };
}

/** Runs sessctl on one app, with a new journal. */
export const measureSessctl = (app, args) => configured({ apps: { app } }).run(...args);

/** Gives the contestants turns, so that a slow spell of the machine hits them all. Resolves to the medians of each. */
export async function inTurns(runs, contestants) {
  const results = contestants.map(() => []);
  for (let run = 0; run < runs; run++) {
    for (const [index, contestant] of contestants.entries()) results[index].push(await contestant());
  }
  const median = (all, figure) => all.map((each) => each[figure]).sort((a, b) => a - b)[all.length >> 1];
  return results.map((all) => Object.fromEntries(Object.keys(all[0]).map((figure) => [figure, median(all, figure)])));
}

/** Writes out what making the data has left in memory, so that no contestant pays for it. */
export const settleDisk = (folder) => execa("sync", ["--file-system", folder]);

export const bareNode = () => measure([process.execPath, "-e", "0"]);
