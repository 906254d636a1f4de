// A document as HTML.
import { plain } from "../text.ts";
import type { Bar, Block, Cell, Column, Document, Span, Tone } from "./model.ts";
import { STYLE } from "./style.ts";

/** One file, with no script and nothing to fetch. Its policy forbids both. */
export function* html({ title, subtitle, blocks }: Document): Generator<string> {
  yield `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escaped(title)}</title>
<style>${STYLE}</style>
</head>
<body>
<header><h1>${escaped(title)}</h1><p>${escaped(subtitle)}</p></header>
<main>
`;
  for (const block of blocks) yield* partsOf(block);
  yield "</main>\n</body>\n</html>\n";
}

function* partsOf(block: Block): Generator<string> {
  if ("verdict" in block) {
    yield `<p class="verdict ${block.tone}"><strong>${escaped(block.verdict)}</strong> ${escaped(block.text)}</p>\n`;
  } else if ("heading" in block) {
    const { level, heading, badge } = block;
    yield `<h${level}>${escaped(heading)}${badge ? ` ${badgeOf(badge.text, badge.tone)}` : ""}</h${level}>\n`;
  } else if ("paragraph" in block) yield `<p>${escaped(block.paragraph)}</p>\n`;
  else if ("facts" in block) {
    const pairs = block.facts.map(([name, value]) =>
      value === undefined ? "" : `<dt>${escaped(name)}</dt><dd>${contentOf(value)}</dd>`,
    );
    yield `<dl>${pairs.join("")}</dl>\n`;
  } else if ("bars" in block) yield chartOf(block.bars);
  else {
    const { columns, rows } = block;
    yield `<div class="scroll"><table>\n<thead><tr>${columns.map(headOf).join("")}</tr></thead>\n<tbody>\n`;
    for (const row of rows) {
      if ("group" in row) yield `<tr class="group"><td colspan="${columns.length}">${escaped(row.group)}</td></tr>\n`;
      else
        yield `<tr>${row.map((cell, index) => `<td${alignmentOf(columns[index])}>${contentOf(cell)}</td>`).join("")}</tr>\n`;
    }
    yield "</tbody>\n</table></div>\n";
  }
}

function headOf(column: Column): string {
  const { title, width, axis } = column;
  const ends = axis ? `<span class="axis">${axis.map((end) => `<span>${escaped(end)}</span>`).join("")}</span>` : "";
  return `<th${alignmentOf(column)}${width ? ` style="width:${width}%"` : ""}>${escaped(title)}${ends}</th>`;
}

function alignmentOf(column: Column | undefined): string {
  return column?.numeric ? ' class="numeric"' : "";
}

function contentOf(cell: Cell): string {
  if (typeof cell === "number") return cell.toLocaleString("en-US");
  if (typeof cell === "string") return escaped(cell);
  if ("lines" in cell) return cell.lines.map(escaped).join("<br>");
  if ("span" in cell) return spanOf(cell.span);
  const { text, tone, code, below } = cell;
  const main = tone ? badgeOf(text, tone) : code ? `<code>${escaped(text)}</code>` : escaped(text);
  return below ? `${main}<small>${escaped(below)}</small>` : main;
}

function badgeOf(text: string, tone: Tone): string {
  return `<span class="badge ${tone}">${escaped(text)}</span>`;
}

function spanOf({ from, to, tone, endless, now }: Span): string {
  const at = (share: number): string => `${(share * 100).toFixed(1)}%`;
  return [
    `<svg class="span ${tone}" aria-hidden="true"><line x2="100%" y1="7" y2="7"/>`,
    `<line class="stretch" x1="${at(from)}" x2="${at(to)}" y1="7" y2="7"/>`,
    now === undefined ? "" : `<line class="now" x1="${at(now)}" x2="${at(now)}" y2="14"/>`,
    endless
      ? '<svg x="100%" overflow="visible"><path d="M-3 1l9 6-9 6z"/></svg>'
      : `<circle cx="${at(to)}" cy="7" r="5"/>`,
    "</svg>",
  ].join("");
}

function chartOf(bars: readonly Bar[]): string {
  const longest = Math.max(1, ...bars.map(({ parts }) => parts.reduce((sum, { value }) => sum + value, 0)));
  const rows = bars.map(({ label, parts, remark }) => {
    const pieces = parts.map(({ name, tone, value }) => {
      const style = `width:${((value / longest) * 75).toFixed(1)}%`;
      return value > 0 ? `<i class="${tone}" style="${style}" title="${escaped(name)}">${value}</i>` : "";
    });
    return `<b>${escaped(label)}</b><div class="bar">${pieces.join("")}<small>${escaped(remark ?? "")}</small></div>`;
  });
  const legend = (bars[0]?.parts ?? []).map(({ name, tone }) => badgeOf(`■ ${name}`, tone)).join(" ");
  return `<figure class="chart">\n${rows.join("\n")}\n<figcaption class="legend">${legend}</figcaption></figure>\n`;
}

function escaped(text: string): string {
  return plain(text).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
