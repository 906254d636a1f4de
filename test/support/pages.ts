import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const root = join(import.meta.dirname, "../..");

export const pages = [
  "README.md",
  ...readdirSync(join(root, "docs"), { recursive: true }).map((name) => `docs/${name}`),
]
  .filter((path) => path.endsWith(".md"))
  .map((path) => {
    const text = readFileSync(join(root, path), "utf8");
    const fences = [...text.matchAll(/^```(\w*)\n(.*?)^```$/gms)];
    const blocks = (language?: string) =>
      fences.filter((each) => !language || each[1] === language).map((each) => each[2]);
    return { path, text, blocks };
  });

/** The arguments of each sessctl command in a piece of shell, a crontab or a CI job. */
export function commandsIn(text: string): string[][] {
  const lines = text
    .replaceAll("\\\n", " ")
    .matchAll(/(?:^\s*(?:\$ |- )?|root\s+|run: |&& |\| |bin\/)sessctl ([^\n]*)/gm);
  return [...lines].map(([, line]) => {
    const words = line.replace(/\$\(cat \S+\.head\)/, "0".repeat(64)).match(/(?:"[^"]*"|'[^']*'|\S)+/g);
    const end = words.findIndex((word) => /^(\d?[<>]|[|&;#]|"\$@"$)/.test(word));
    return words.slice(0, end < 0 ? undefined : end).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
  });
}
