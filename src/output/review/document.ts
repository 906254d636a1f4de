// A review as a page to print and sign, and as CSV.
import type { ReviewedPerson, ReviewResult } from "../../commands/review/result.ts";
import { csv } from "../document/csv.ts";
import type { Block, Document, Row } from "../document/model.ts";
import { count, moment } from "../text.ts";
import { credentialsOf, gapsOf, pairText, ROSTER, rightLines, summaryOf, WHY } from "./words.ts";

export function reviewDocument(result: ReviewResult): Document {
  return { title: "Access review", subtitle: `Made by sessctl at ${moment(result.at)}`, blocks: blocksOf(result) };
}

function* blocksOf(result: ReviewResult): Generator<Block> {
  const { people, pairs, apps } = result;
  const gaps = gapsOf(result);
  if (gaps.length > 0) yield { verdict: "INCOMPLETE", tone: "unknown", text: "Not everything could be read." };
  yield { paragraph: summaryOf(result) };
  yield {
    facts: [
      ["Apps", apps.map(({ app, accounts }) => `${app} (${count(accounts, "account")})`).join(", ")],
      ...gaps.map((gap) => ["Not read", gap] as const),
    ],
  };
  const sections = {
    "Belongs to nobody": people.filter(({ roster }) => roster === "nobody"),
    "Who has what": people.filter(({ roster }) => roster !== "nobody"),
  };
  for (const [heading, some] of Object.entries(sections)) {
    if (some.length === 0) continue;
    yield { heading, level: 2 };
    const widths = { App: 10, Account: 21, State: 14, Rights: 31, Holds: 12, "Last use": 12 };
    yield { columns: Object.entries(widths).map(([title, width]) => ({ title, width })), rows: rowsOf(some) };
  }
  if (pairs.length === 0) return;
  yield { heading: "Likely one person's, and not linked yet", level: 2 };
  yield {
    columns: [{ title: "Accounts", width: 45 }, { title: "If they are" }],
    rows: pairs.map((pair) => [
      { text: pairText(pair), below: WHY[pair.why] },
      { text: pair.link, code: true },
    ]),
  };
}

function* rowsOf(people: readonly ReviewedPerson[]): Generator<Row> {
  for (const { person, roster, accounts } of people) {
    yield { group: roster === "protected" ? `${person} (${ROSTER[roster]})` : person };
    for (const account of accounts) {
      const { app, id, name, emails, state, admin, rights, lastUsedAt } = account;
      const isInUse = state === "enabled";
      const badge = admin && isInUse ? "administrator" : state;
      yield [
        app,
        { text: name, below: [`id ${id}`, ...emails.filter((email) => ![name, person].includes(email))].join(", ") },
        {
          text: badge,
          tone: isInUse ? (admin ? "waiting" : "mild") : "quiet",
          below: admin && !isInUse ? "administrator" : undefined,
        },
        { lines: rightLines(rights) },
        { lines: credentialsOf(account) },
        lastUsedAt?.slice(0, 10) ?? "",
      ];
    }
  }
}

/** One row for each account. What could not be read gets a row too, so that the list is not taken for whole. */
export function reviewCsv({ people, pairs, apps }: ReviewResult): Iterable<string> {
  const likely = new Map<string, string[]>();
  for (const { accounts } of pairs) {
    for (const own of accounts) {
      const others = accounts.filter((other) => other !== own).map(({ app, name }) => `${name} in ${app}`);
      likely.set(`${own.app}/${own.id}`, [...(likely.get(`${own.app}/${own.id}`) ?? []), ...others]);
    }
  }
  const head =
    "person,roster,app,account_id,account,addresses,state,administrator,rights,tokens,keys,second_factors,last_used,likely_same_person".split(
      ",",
    );
  function* rows(): Generator<(string | number | undefined)[]> {
    for (const { app, errors } of apps) {
      for (const error of errors) yield head.map((title) => ({ app, state: `not read: ${error}` })[title as "app"]);
    }
    for (const { person, roster, accounts } of people) {
      for (const { app, id, name, emails, state, admin, rights, tokens, keys, secondFactors, lastUsedAt } of accounts) {
        const who = [person, roster, app, id, name, emails.join(", "), state, admin ? "yes" : "no"];
        yield [
          ...who,
          rights.join(" | "),
          tokens,
          keys,
          secondFactors,
          lastUsedAt,
          likely.get(`${app}/${id}`)?.join(" | "),
        ];
      }
    }
  }
  return csv(head, rows());
}
