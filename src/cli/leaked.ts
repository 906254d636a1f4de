// Reads leaked strings from standard input or a hidden prompt. No message here quotes them.
import { createInterface } from "node:readline";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { Line } from "../commands/whose/leak.ts";
import { Cancelled, Refusal } from "../model/errors.ts";
import { Secret } from "../model/secret.ts";

const MOST_STRINGS = 1000;
const MOST_KIB = 256;
const LONGEST_LINE_KIB = 32;
/** The lines of one paste arrive within this many milliseconds of each other. */
const PASTE_GAP = 200;

export async function readLeaked(): Promise<Line[]> {
  const input = process.stdin.isTTY ? await typed() : await piped();
  if (/-----BEGIN [A-Z ]*PRIVATE KEY/.test(input))
    throw new Refusal("that is a private key. Look up its public half: ssh-keygen -y -f FILE | sessctl whose");
  const all = input.split(/\r\n?|\n/).map((text, index) => ({ line: index + 1, text: text.trim() }));
  const lines = all.filter(({ text }) => text !== "" && !text.startsWith("# "));
  if (lines.length === 0) throw new Refusal("there is nothing to look up. Give one string a line on standard input");
  if (lines.length > MOST_STRINGS) throw new Refusal(`that is more than ${MOST_STRINGS} strings; give fewer at a time`);
  const long = lines.find(({ text }) => text.length > LONGEST_LINE_KIB * 1024);
  if (long) throw new Refusal(`line ${long.line} is longer than ${LONGEST_LINE_KIB} KiB; give one string a line`);
  return lines.map(({ line, text }) => ({ line, text: new Secret(text) }));
}

async function piped(): Promise<string> {
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of process.stdin) {
    size += piece.length;
    if (size > MOST_KIB * 1024) throw new Refusal(`that is more than ${MOST_KIB} KiB; give fewer strings at a time`);
    pieces.push(piece);
  }
  return legacyHookDecode(Buffer.concat(pieces), "utf-8");
}

/** With no output, readline echoes nothing. It takes a whole paste, so that no line is left for the shell's history. */
function typed(): Promise<string> {
  const reader = createInterface({ input: process.stdin, terminal: true, historySize: 0 });
  process.stderr.write("Paste the token, cookie or key, and press Enter (it stays hidden): ");
  const lines: string[] = [];
  let timer: NodeJS.Timeout | undefined;
  const finishSoon = (): void => {
    clearTimeout(timer);
    // The last line of a paste may still wait for its Enter.
    timer = setTimeout(() => reader.line === "" && reader.close(), PASTE_GAP);
  };
  return new Promise<string>((resolve, reject) => {
    reader.on("line", (line) => {
      lines.push(line);
      finishSoon();
    });
    reader.on("SIGINT", () => {
      reject(new Cancelled());
      reader.close();
    });
    reader.on("close", () => resolve(lines.join("\n")));
  }).finally(() => process.stderr.write("\n"));
}
