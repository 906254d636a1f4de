// The entry point.
import manifest from "../../package.json" with { type: "json" };

const args = process.argv.slice(2);

// A reader that has gone away must not stop an offboarding half way.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);

// Only code that is loaded after this gets its source lines in stack traces.
if (args.includes("--debug")) process.setSourceMapsEnabled(true);

// Loading the parser takes half as long as starting Node.
if (args.length === 1 && (args[0] === "--version" || args[0] === "-V")) process.stdout.write(`${manifest.version}\n`);
else await (await import("./parse.ts")).parseAndRun(args);
