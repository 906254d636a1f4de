import type { Preview } from "../access/result/preview.ts";
import { groupBy } from "../model/lists.ts";
import type { AccessResult, AccountResult, AppResult, StepResult, TargetResult, Verdict } from "../model/result.ts";
import { colour, inColourOf } from "./colour.ts";
import { factorList } from "./holdings.ts";
import { remarkLines, skippedLines } from "./remarks.ts";
import { scrubLines } from "./scrub.ts";
import { type Cell, table } from "./table.ts";
import { blocks, count, moment, plain, relative } from "./text.ts";

type Counts = Pick<StepResult, "source" | "found" | "removed" | "remaining">;

/** With more accounts than this in an app, its steps are added up. */
const MOST_APART = 3;

/** The result of offboard, contain, revoke or verify. `nothingLeft` is what "closed" means for the command. */
export function accessText(result: AccessResult, now: number, nothingLeft: string): string {
  if (result.dryRun) {
    return blocks(planText({ ...result, waiting: [] }, now), colour.bold("Dry run: nothing was changed."));
  }
  const remaining = ({ remaining }: Counts): Cell =>
    remaining === null
      ? { text: "not read", paint: colour.magenta }
      : { text: remaining, paint: remaining > 0 ? colour.red.bold : colour.green };
  return blocks(
    stepTable(result.apps, ["Found", "Removed", "Remaining"], (step) => [step.found, step.removed, remaining(step)]),
    peopleTable(result),
    [
      verdictSentence(result, now, nothingLeft),
      ...cameBackLines(result),
      ...factorLines(result.apps),
      ...remarkLines(result.apps, now),
      ...skippedLines(result),
    ],
    scrubLines(result.scrubbed ?? []),
    result.run && colour.dim(`Run ${result.run}`),
  );
}

function cameBackLines({ apps }: AccessResult): string[] {
  return apps.flatMap(({ app, targets }) =>
    targets.flatMap((target) => {
      const sources = target.steps.filter(({ cameBack }) => cameBack).map(({ source }) => source);
      if (sources.length === 0) return [];
      return `${colour.yellow.bold("Came back")} in ${app}, for ${plain(whoIs(target))}, and removed again: ${plain(sources.join(", "))}.`;
    }),
  );
}

function factorLines(apps: readonly AppResult[]): string[] {
  return apps.flatMap(({ app, targets }) =>
    targets.flatMap((target) => {
      if (!target.factors) return [];
      const list = plain(`in ${app}, for ${whoIs(target)}: ${factorList(target.factors)}.`);
      return `${colour.bold("Second factors and further addresses")} ${list} sessctl restore removes them.`;
    }),
  );
}

/** Who was matched in each app, and what will go. */
export function planText(plan: Preview, now: number): string {
  const { apps, waiting, notCovered = [] } = plan;
  const going = ({ found, remaining }: Counts): Cell[] => [remaining === null ? "all that is found" : found];
  return blocks(
    [
      ...apps.flatMap(matchLines),
      ...waiting.map((app) => `${colour.bold(app)}: has not answered yet; the same name is looked up when it does`),
      ...notCovered.map((app) => `${colour.bold(app)}: left out by --app`),
    ],
    stepTable(apps, ["Will go"], going),
    [...factorLines(apps), ...remarkLines(apps, now), ...skippedLines(plan)],
  );
}

export function matchLines({ app, targets, untouched }: AppResult): string[] {
  const unmatched = untouched.flatMap(({ person, why, exposures }) =>
    why === "no-match" && exposures.length === 0 ? plain(person) : [],
  );
  const doubted = untouched.filter(
    ({ why, exposures }) => why !== "refused" && (why === "skipped" || exposures.length > 0),
  );
  return [
    ...targets.map(
      ({ person, account }) =>
        `${colour.bold(app)}: ${plain(account ? `${person} is ${accountText(account)}` : person)}`,
    ),
    ...doubted.map(({ person }) => `${colour.bold(app)}: nothing certain for ${plain(person)}; see below`),
    ...(unmatched.length > 0 ? [`${colour.bold(app)}: no account for ${unmatched.join(", ")}`] : []),
  ];
}

export function accountText({ id, name, emails, enabled, admin, deleted }: AccountResult): string {
  const state = deleted ? "deleted" : !enabled && "disabled";
  return `${name} (${[`id ${id}`, ...emails.filter((email) => email !== name), admin && "administrator", state].filter(Boolean).join(", ")})`;
}

function stepTable(apps: readonly AppResult[], head: readonly string[], cellsOf: (step: Counts) => Cell[]): string {
  const rows = apps.flatMap(({ app, targets, untouched, errors }): Cell[][] => {
    if (targets.length === 0) {
      const why = errors.length > 0 ? "did not answer" : whyUntouched(untouched);
      return errors.length + untouched.length > 0
        ? [[app, { text: why, paint: colour.dim }, "", ...head.map(() => "")]]
        : [];
    }
    const groups =
      targets.length > MOST_APART
        ? [addedUp(targets)]
        : targets.map((each) => ({ who: whoIs(each), steps: each.steps }));
    return groups.flatMap(({ who, steps }) =>
      steps.map((step, index) => [index === 0 ? app : "", index === 0 ? who : "", step.source, ...cellsOf(step)]),
    );
  });
  return rows.length > 0 ? table(["App", "Account", "Step", ...head], rows) : "";
}

function whyUntouched(untouched: AppResult["untouched"]): string {
  const why = (["refused", "not-asked", "skipped"] as const).find((one) => untouched.some((each) => each.why === one));
  return (
    why?.replace("-", " ") ?? (untouched.some(({ exposures }) => exposures.length > 0) ? "left alone" : "no account")
  );
}

function whoIs({ account, person }: TargetResult): string {
  return account ? `${account.name} (id ${account.id})` : person;
}

function addedUp(targets: readonly TargetResult[]): { who: string; steps: Counts[] } {
  const bySource = groupBy(
    targets.flatMap(({ steps }) => steps),
    ({ source }) => source,
  );
  const steps = [...bySource].map(([source, same]) => {
    const sum = (key: "found" | "removed" | "remaining"): number =>
      same.reduce((total, step) => total + (step[key] ?? 0), 0);
    const remaining = same.some((step) => step.remaining === null) ? null : sum("remaining");
    return { source, found: sum("found"), removed: sum("removed"), remaining };
  });
  return { who: count(targets.filter(({ account }) => account).length, "account"), steps };
}

/** The worst first, so that a cut list still shows them. */
function peopleTable({ people, apps }: AccessResult): string {
  if (people.length < 2) return "";
  const untouched = apps.flatMap((app) => app.untouched);
  const skipped = new Set(untouched.flatMap(({ person, why }) => (why === "skipped" ? person : [])));
  const rows = people
    .toSorted(
      (a, b) => Number(a.verdict === "closed" && a.accounts > 0) - Number(b.verdict === "closed" && b.accounts > 0),
    )
    .map(({ person, accounts, verdict, verdicts }): Cell[] => [
      person,
      accounts,
      accounts === 0 && verdict === "closed"
        ? skipped.has(person)
          ? "skipped"
          : "no account found"
        : { text: verdicts.join(", "), paint: (text) => inColourOf(verdict, text) },
    ]);
  return table(["Person", "Accounts", "Verdict"], rows);
}

function verdictSentence(result: AccessResult, now: number, nothingLeft: string): string {
  const { closesAt = "" } = result;
  const remaining = result.apps
    .flatMap(({ targets }) => targets.flatMap(({ steps }) => steps))
    .reduce((sum, step) => sum + (step.remaining ?? 0), 0);
  const sentences: Record<Verdict, () => string> = {
    closed: () => `${nothingLeft}${result.passedOver ? " That leaves out what is skipped below." : ""}`,
    closing: () =>
      `the stores are clean, but what is listed below works until ${moment(closesAt)} (${relative(closesAt, now)}). Run sessctl verify after that.`,
    open: () =>
      remaining > 0
        ? `${count(remaining, "holding remains", "holdings remain")}.`
        : "what is listed below needs a person.",
    unknown: () => "sessctl could not look everywhere, so a way in may remain.",
  };
  const shown = result.verdicts.filter((verdict) => verdict !== "closing" || result.verdict === "closing");
  const lines = shown.map((verdict) => `${inColourOf(verdict, verdict.toUpperCase())}: ${sentences[verdict]()}`);
  const unasked = result.apps.filter(({ untouched }) => untouched.some(({ why }) => why === "not-asked"));
  const missed = [...(result.notCovered ?? []), ...unasked.map(({ app }) => app)];
  return `${lines.join("\n")}${missed.length > 0 ? ` Not covered: ${plain(missed.join(", "))}.` : ""}`;
}
