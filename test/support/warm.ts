// Starting Node and loading the bundle is most of what a command costs, so tests reuse a process between commands.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

const loop = fileURLToPath(new URL("command-loop.js", import.meta.url));

let idle: ReturnType<typeof start> | undefined;

function start(env) {
  const child = spawn(process.execPath, [loop], { env, stdio: ["ignore", "pipe", "pipe", "pipe"] });
  return { child, env: JSON.stringify(env), closed: once(child, "close") };
}

/** Resolves to what the stream gives before the mark or its end, without the last line break. */
function readUntil(stream, mark: string): Promise<string> {
  return new Promise((resolve) => {
    let text = "";
    const finish = () => {
      stream.off("data", add).off("end", finish);
      resolve(text.replace(mark, "").replace(/\r?\n$/, ""));
    };
    const add = (chunk) => {
      text += chunk;
      if (text.endsWith(mark)) finish();
    };
    stream.setEncoding("utf8").on("data", add).on("end", finish);
  });
}

export async function runWarm(args: string[], cwd: string, env: Record<string, string | undefined>) {
  const reused = idle?.env === JSON.stringify(env) ? idle : undefined;
  if (reused) idle = undefined;
  const runner = reused ?? start(env);
  const [, out, err, channel] = runner.child.stdio;
  const mark = randomUUID();
  channel.write(`${JSON.stringify({ args, cwd, mark })}\n`);
  const ended = Promise.race([once(channel, "data"), runner.closed]);
  const [stdout, stderr, [status]] = await Promise.all([readUntil(out, mark), readUntil(err, mark), ended]);
  if (runner.child.exitCode === null && runner.child.signalCode === null) {
    idle?.child.stdio[3].end();
    idle = runner;
  }
  return { exitCode: status === null ? undefined : Number(status), stdout, stderr };
}
