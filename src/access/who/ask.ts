// Puts "same person?" to the operator, and keeps the answers as links.
import type { AppHandle } from "../../model/app.ts";
import type { Env, RunEnv } from "../../model/env.ts";
import type { Link, Person } from "../../model/journal.ts";
import { type AppPlan, matchesOf } from "./app-plan.ts";
import type { Doubt } from "./doubts.ts";
import { linkOf, writeLinks } from "./links.ts";
import { weighNamesakes } from "./namesakes.ts";
import { answered, type Planning, type PlanOptions, planAll } from "./plan.ts";
import { secondRound } from "./second-round.ts";

export interface Question extends Required<Pick<Doubt, "person" | "account">> {
  readonly app: string;
}

/** Shows the plans and asks each question. An undefined answer leaves the account a candidate. */
export type Ask = (plans: readonly AppPlan[], questions: readonly Question[]) => Promise<(boolean | undefined)[]>;

/** As `planAll`. With `ask`, it goes on until every candidate has been put to the operator. */
export async function planAsking(
  env: Env,
  handles: readonly AppHandle[],
  people: readonly Person[],
  { ask, ...options }: PlanOptions & { readonly ask?: Ask },
): Promise<Planning[]> {
  const answers: Link[] = [];
  const put = new Set<string>();
  const keyOf = ({ app, person, account }: Question): string => JSON.stringify([app, person, account.id]);
  for (;;) {
    const plannings = await planAll(env, handles, people, { ...options, answers });
    if (!ask) return plannings;
    const plans = await secondRound(env, answered(plannings), people);
    const questions = plans.flatMap(questionsIn).filter((question) => !put.has(keyOf(question)));
    if (questions.length === 0) return plannings;
    const given = await ask(plans, questions);
    for (const [index, question] of questions.entries()) {
      const same = given[index];
      put.add(keyOf(question));
      if (same !== undefined) answers.push(linkOf(question.app, question.person, question.account, same));
    }
  }
}

function questionsIn({ name: app, doubts = [] }: AppPlan): Question[] {
  return doubts.flatMap(({ kind, person, account }) =>
    kind === "candidate" && account ? { app, person, account } : [],
  );
}

/** The accounts that the name matched are linked too, so that any of their names leads to the answers. */
export function linksFrom(plans: readonly AppPlan[]): Link[] {
  const answers = plans.flatMap(({ answers = [] }) => answers);
  const people = new Set(answers.map(({ person }) => person));
  const undoubted = weighNamesakes(
    plans,
    [...people].map((name) => ({ name })),
    "refuse",
  );
  const matched = undoubted.flatMap((plan) =>
    matchesOf(plan)
      .filter(({ person, subject, linked }) => people.has(person) && !subject.deleted && !linked)
      .map(({ person, subject }) => linkOf(plan.name, person, subject, true)),
  );
  return [...matched, ...answers];
}

export function keepAnswers(env: RunEnv, plans: readonly AppPlan[]): Promise<void> {
  return writeLinks(env, linksFrom(plans), "link.kept");
}
