// A document as Markdown.
import { plain } from "../text.ts";
import type { Block, Cell, Column, Document, Row } from "./model.ts";

export function* markdown({ title, subtitle, blocks }: Document): Generator<string> {
  yield `# ${escaped(title)}\n\n${escaped(subtitle)}\n`;
  for (const block of blocks) {
    yield "\n";
    yield* linesOf(block);
  }
}

function* linesOf(block: Block): Generator<string> {
  if ("verdict" in block) yield `**${escaped(block.verdict)}**: ${escaped(block.text)}\n`;
  else if ("heading" in block) {
    yield `${"#".repeat(block.level)} ${escaped(block.heading)}${block.badge ? ` (${escaped(block.badge.text)})` : ""}\n`;
  } else if ("paragraph" in block) yield `${escaped(block.paragraph)}\n`;
  else if ("facts" in block) {
    for (const [name, value] of block.facts) if (value !== undefined) yield `- ${escaped(name)}: ${cellOf(value)}\n`;
  } else if ("columns" in block) yield* tableOf(block.columns, block.rows);
  else {
    const parts = block.bars[0]?.parts ?? [];
    yield* tableOf(
      [{ title: "App" }, ...parts.map(({ name }) => ({ title: name, numeric: true })), { title: "" }],
      block.bars.map((bar) => [bar.label, ...bar.parts.map(({ value }) => value), bar.remark ?? ""]),
    );
  }
}

function* tableOf(all: readonly Column[], rows: Iterable<Row>): Generator<string> {
  const columns = all.filter(({ axis }) => !axis);
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |\n`;
  yield line(columns.map(({ title }) => escaped(title)));
  yield line(columns.map(({ numeric }) => (numeric ? "--:" : "---")));
  for (const row of rows) {
    yield line(
      columns.map((_, index) =>
        "group" in row ? (index === 0 ? `**${escaped(row.group)}**` : "") : cellOf(row[index] ?? ""),
      ),
    );
  }
}

function cellOf(cell: Cell): string {
  if (typeof cell === "number") return cell.toLocaleString("en-US");
  if (typeof cell === "string") return escaped(cell);
  if ("lines" in cell) return cell.lines.map(escaped).join("; ");
  if ("span" in cell) return "";
  // Nothing can be escaped inside a code span, so only what cannot end one goes there.
  const text = cell.code && !/[`|<]/.test(cell.text) ? `\`${plain(cell.text)}\`` : escaped(cell.text);
  return cell.below ? `${text} (${escaped(cell.below)})` : text;
}

/** Also keeps a bare address from becoming a link, and a line's first character from starting a list. */
function escaped(text: string): string {
  return plain(text)
    .replace(/[\\`*_[\]|~#$!@]|:(?=\/\/)|(?<=www|^\d+)\.|^[-+=]/gi, "\\$&")
    .replace(/[&<>]/g, (character) => ({ "&": "&amp;", "<": "&lt;" })[character] ?? "&gt;");
}
