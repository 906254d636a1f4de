// Runs the built command again and again in one process: one request a line on descriptor 3, and one answer.
// Each command's output ends with the request's mark, on both streams.
import { Socket } from "node:net";
import { createInterface } from "node:readline";
import { setImmediate as nextTurn } from "node:timers/promises";
import program from "../../dist/program.cjs";

const channel = new Socket({ fd: 3 });
const exit = process.exit;
const streams = [process.stdout, process.stderr];
const inUse = () => process.getActiveResourcesInfo().filter((kind) => !/^(PipeWrap|CloseReq|Immediate)$/.test(kind));

process.exit = (status) => {
  process.exitCode = status ?? process.exitCode;
};

for await (const line of createInterface({ input: channel })) {
  const { args, cwd, mark } = JSON.parse(line);
  process.chdir(cwd);
  process.argv.splice(2, Infinity, ...args);
  process.exitCode = 0;
  await program.parseAndRun(args);

  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.removeAllListeners(signal);
  await nextTurn();
  // A command that could not finish may have left a connection or a lock, which only the end of the process frees.
  const reusable = process.exitCode !== 3 && inUse().length === 0;
  for (const stream of streams) await new Promise((resolve) => stream.write(mark, resolve));
  if (!reusable) exit();
  channel.write(`${process.exitCode}\n`);
}
exit(0);
