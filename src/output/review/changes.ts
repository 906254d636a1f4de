// A list of changes on a terminal.
import type { Change, ChangesResult } from "../../commands/review/result.ts";
import { groupBy } from "../../model/lists.ts";
import { colour } from "../colour.ts";
import { type Row, table } from "../table.ts";
import { count, moment, plain } from "../text.ts";
import { gapsOf } from "./words.ts";

export function changesText(result: ChangesResult): string {
  const { since, changes, apps } = result;
  const cells = changes.map((change) => {
    const { app, account, what, how, detail, takenAt } = change;
    const title = what === "left-behind" ? "left behind" : `${how} ${what.replace("-", " ")}`;
    const text = `${title}${detail ? `: ${detail}` : ""}${takenAt ? " (now revoked)" : ""}`;
    return { when: whenOf(change), who: account ? `${app}: ${account.name}` : app, text };
  });
  const rows = cells.flatMap(({ when, who, text }, index): Row[] => [
    ...(who === cells[index - 1]?.who ? [] : [[{ text: who, paint: colour.bold }]]),
    [when.map((line) => `  ${line}`), text],
  ]);
  const byGap = groupBy(
    apps.flatMap(({ app, cannotKnow }) => cannotKnow.map((gap) => ({ app, gap }))),
    ({ gap }) => gap,
  );
  const [compared] = apps.flatMap(({ comparedWith }) => comparedWith ?? []).sort();
  const gaps = [
    ...[...byGap].map(([gap, own]) => `${own.map(({ app }) => app).join(", ")}: ${gap}`),
    "What was made and removed again between two looks leaves no trace. The apps' own logs may have it.",
  ];
  return [
    colour.bold(
      `${changes.length === 0 ? "No changes" : count(changes.length, "change")} found since ${moment(since)}.`,
    ),
    table(["When (UTC)", "Change"], rows),
    ...gapsOf(result).map((gap) => colour.magenta(plain(`NOT READ ${gap}`))),
    compared && `Compared with the snapshots from ${moment(compared)} on.`,
    colour.bold("What this cannot know:"),
    ...gaps.map((gap) => plain(`- ${gap}`)),
  ]
    .filter(Boolean)
    .join("\n");
}

function whenOf({ at, after = "", by = "" }: Change): string[] {
  const minute = (time: string): string => time.slice(0, 16).replace("T", " ");
  return at ? [minute(at)] : [`after ${minute(after)}`, `by ${minute(by)}`];
}
