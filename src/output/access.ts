import type { Preview } from "../access/result/preview.ts";
import { groupBy } from "../model/lists.ts";
import type { AccessResult, AccountResult, AppResult, StepResult, TargetResult, Verdict } from "../model/result.ts";
import { colour, inColourOf } from "./colour.ts";
import { remarkLines } from "./remarks.ts";
import { scrubLines } from "./scrub.ts";
import { type Cell, table } from "./table.ts";
import { blocks, count, moment, plain, relative } from "./text.ts";

type Counts = Pick<StepResult, "source" | "found" | "removed" | "remaining">;

/** With more accounts than this in an app, its steps are added up. */
const MOST_APART = 3;

/** The result of offboard, contain, revoke or verify. `nothingLeft` is what "closed" means for the command. */
export function accessText(result: AccessResult, now: number, nothingLeft: string): string {
  if (result.dryRun) {
    return blocks(planText({ apps: result.apps, waiting: [] }, now), colour.bold("Dry run: nothing was changed."));
  }
  const remaining = ({ remaining }: Counts): Cell =>
    remaining === null
      ? { text: "not read", paint: colour.magenta }
      : { text: remaining, paint: remaining > 0 ? colour.red.bold : colour.green };
  return blocks(
    stepTable(result.apps, ["Found", "Removed", "Remaining"], (step) => [step.found, step.removed, remaining(step)]),
    peopleTable(result),
    [verdictSentence(result, now, nothingLeft), ...remarkLines(result.apps, now)],
    scrubLines(result.scrubbed ?? []),
    result.run && colour.dim(`Run ${result.run}`),
  );
}

/** Who was matched in each app, and what will go. */
export function planText({ apps, waiting }: Preview, now: number): string {
  const going = ({ found, remaining }: Counts): Cell[] => [remaining === null ? "all that is found" : found];
  return blocks(
    [
      ...apps.flatMap(matchLines),
      ...waiting.map((app) => `${colour.bold(app)}: has not answered yet; the same name is looked up when it does`),
    ],
    stepTable(apps, ["Will go"], going),
    remarkLines(apps, now),
  );
}

export function matchLines({ app, targets, untouched }: AppResult): string[] {
  const unmatched = untouched.flatMap(({ person, why }) => (why === "no-match" ? plain(person) : []));
  return [
    ...targets.map(
      ({ person, account }) =>
        `${colour.bold(app)}: ${plain(account ? `${person} is ${accountText(account)}` : person)}`,
    ),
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
      const why =
        errors.length > 0
          ? "did not answer"
          : untouched.some(({ why }) => why === "refused")
            ? "refused"
            : "no account";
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
function peopleTable({ people }: AccessResult): string {
  if (people.length < 2) return "";
  const rows = people
    .toSorted(
      (a, b) => Number(a.verdict === "closed" && a.accounts > 0) - Number(b.verdict === "closed" && b.accounts > 0),
    )
    .map(({ person, accounts, verdict, verdicts }): Cell[] => [
      person,
      accounts,
      accounts === 0 && verdict === "closed"
        ? "no account found"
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
    closed: () => nothingLeft,
    closing: () =>
      `the stores are clean, but what is listed below works until ${moment(closesAt)} (${relative(closesAt, now)}).`,
    open: () =>
      remaining > 0
        ? `${count(remaining, "holding remains", "holdings remain")}.`
        : "what is listed below needs a person.",
    unknown: () => "sessctl could not look everywhere, so a way in may remain.",
  };
  const shown = result.verdicts.filter((verdict) => verdict !== "closing" || result.verdict === "closing");
  return shown.map((verdict) => `${inColourOf(verdict, verdict.toUpperCase())}: ${sentences[verdict]()}`).join("\n");
}
