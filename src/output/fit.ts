// Fits text to the width of the terminal, and loses none of it.
import widthOf from "fast-string-width";

/** As in Markdown, a line with this margin is code: a command or a part of a file. */
export const CODE = "    ";

/** A text may end with a command, after a colon and with no full stop. */
const TRAILING = /^(.*(?:\b[Rr]un(?: on the host)?|\bor|(?=: sessctl (?!can)))): (.*[^.])$/;
const SHELL_WORD = /(?:'[^']*'|"[^"]*"|\\.|\S)+/g;

/** Undefined where nobody is looking, as in a pipe. Sentences then stay whole, for grep. */
export function columnsOf(stream: NodeJS.WriteStream): number | undefined {
  return stream.columns || Number(process.env.COLUMNS) || undefined;
}

/** Wraps at spaces, so that an id or a path stays whole. A command can still be pasted. */
export function fitted(text: string, columns = columnsOf(process.stdout)): string {
  return columns === undefined ? text : text.replace(/^.+$/gm, (line) => fitLine(line, columns));
}

export function splitCommand(text: string): { words: string; command?: string } {
  const [, words, command] = TRAILING.exec(text) ?? [];
  return words === undefined ? { words: text } : { words: `${words}:`, command };
}

function fitLine(line: string, columns: number): string {
  if (widthOf(line) <= columns) return line;
  const text = line.trimStart();
  const margin = line.slice(0, line.length - text.length);
  if (margin && /^sessctl .*[^.]$/.test(text)) return continued(margin, text, columns);
  if (margin.startsWith(CODE)) return line;
  const { words, command } = splitCommand(text);
  const hanging = `${margin}  `.slice(0, text.startsWith("- ") ? undefined : Math.max(margin.length, 2));
  // Loading it takes 12 ms, for which no lock should wait.
  const { wrapAnsi }: typeof import("fast-wrap-ansi") = require("fast-wrap-ansi");
  const lines = wrapAnsi(words, columns - hanging.length).replaceAll("\n", `\n${hanging}`);
  return `${margin}${lines}${command ? `\n${fitLine(CODE + command, columns)}` : ""}`;
}

/** Breaks a command between its words, with the shell's backslash. */
function continued(margin: string, command: string, columns: number): string {
  const [first, ...words] = command.match(SHELL_WORD) ?? [];
  const lines = [margin + first];
  for (const word of words) {
    const last = lines.pop();
    lines.push(...(widthOf(`${last} ${word} \\`) > columns ? [`${last} \\`, `${CODE}  ${word}`] : [`${last} ${word}`]));
  }
  return lines.join("\n");
}
