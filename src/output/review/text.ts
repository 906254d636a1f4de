// A review on a terminal.
import type { ReviewResult } from "../../commands/review/result.ts";
import { colour } from "../colour.ts";
import { CODE } from "../fit.ts";
import { type Row, tableLines } from "../table.ts";
import { blocks, count, plain } from "../text.ts";
import { credentialsOf, gapsOf, pairText, ROSTER, rightLines, summaryOf, WHY } from "./words.ts";

const MOST_PEOPLE = 200;
const MOST_PAIRS = 20;
const MOST_RIGHTS = 12;

export function* reviewText(result: ReviewResult, cut: boolean): Generator<string> {
  const some = <T>(all: readonly T[], most: number): readonly T[] => (cut ? all.slice(0, most) : all);
  const rest = (all: readonly unknown[], most: number, noun: string, plural?: string): string[] =>
    cut && all.length > most ? [`… and ${count(all.length - most, noun, plural)}; --output FILE has them all`] : [];
  function* rows(): Generator<Row> {
    for (const { person, roster, accounts } of some(result.people, MOST_PEOPLE)) {
      yield [{ text: roster === "nobody" ? `${person}: ${ROSTER.nobody.toUpperCase()}` : person, paint: colour.bold }];
      for (const account of accounts) {
        const { app, name, state, admin, rights, lastUsedAt } = account;
        yield [
          [`  ${app}: ${name}`, ...(state === "enabled" ? [] : [`  ${state}`])],
          [
            ...(admin ? ["ADMINISTRATOR"] : []),
            ...rightLines(some(rights, MOST_RIGHTS)),
            ...rest(rights, MOST_RIGHTS, "more right"),
          ],
          [...credentialsOf(account), ...(lastUsedAt ? [`used ${lastUsedAt.slice(0, 10)}`] : [])],
        ];
      }
    }
  }
  yield* tableLines(["Account", "Rights", "Holds"], rows);
  const pairs = some(result.pairs, MOST_PAIRS).flatMap((pair) => [
    plain(`  ${pairText(pair)}: ${WHY[pair.why]}`),
    CODE + plain(pair.link),
  ]);
  yield `\n${blocks(
    [...rest(result.people, MOST_PEOPLE, "more person", "more people"), reviewSummary(result)],
    pairs.length > 0
      ? [
          colour.bold("Likely one person's, and not linked yet:"),
          ...pairs,
          ...rest(result.pairs, MOST_PAIRS, "more pair"),
        ]
      : undefined,
  )}\n`;
}

export function reviewSummary(result: ReviewResult): string {
  const gaps = gapsOf(result).map((gap) => colour.magenta(plain(`NOT READ ${gap}`)));
  return [plain(summaryOf(result)), ...gaps].join("\n");
}
