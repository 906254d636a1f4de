// The entry point.
import manifest from "../../package.json" with { type: "json" };
import { collectSooner } from "./heap.ts";
import { loadProgram, loadProgramToDebug } from "./load.ts";

const args = process.argv.slice(2);

// A reader that has gone away must not stop an offboarding half way.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);

if (args.length === 1 && (args[0] === "--version" || args[0] === "-V")) process.stdout.write(`${manifest.version}\n`);
else {
  // If the work stops with nothing left to wait for, Node ends quietly, and that must not read as closed.
  process.exitCode = 3;
  void (args.includes("--debug") ? loadProgramToDebug() : loadProgram()).parseAndRun(args);
  // V8 refuses compiled code once a flag has changed, so this waits until what the first lock needs is loaded.
  setTimeout(collectSooner, 100).unref();
}
