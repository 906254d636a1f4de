// The plan and the result of offboard, contain, revoke and verify, for a terminal.
import type { Preview } from "../access/result/preview.ts";
import { groupBy, unique } from "../model/lists.ts";
import type { AccessResult, AccountResult, AppResult, StepResult, TargetResult, Verdict } from "../model/result.ts";
import { colour, inColourOf } from "./colour.ts";
import { accountName, factorList, isCarried, stepsInWords } from "./holdings.ts";
import { noteLines, openLines } from "./remarks.ts";
import { scrubLines } from "./scrub.ts";
import { type Cell, type Row, table, tableLines } from "./table.ts";
import { blocks, count, firstOf, moment, plain, relative } from "./text.ts";

interface Wording {
  /** What "closed" means for the command. */
  readonly nothingLeft: string;
  readonly retry?: string;
  readonly residualData?: string;
  readonly verbose?: boolean;
}

/** With more accounts than this, those that are closed share one row in each app. */
const MOST_APART = 20;

export function accessText(
  result: AccessResult,
  now: number,
  { nothingLeft, retry, residualData, verbose }: Wording,
): string {
  const { apps, dryRun, run, scrubbed = [] } = result;
  if (dryRun)
    return blocks(planText({ ...result, waiting: [] }, now, verbose), colour.bold("Dry run: nothing was changed."));
  return blocks(
    verbose ? stepTable(apps) : "",
    resultTable(result),
    [
      ...cameBackLines(apps),
      ...factorLines(apps),
      ...newNoteLines(apps, verbose),
      ...scrubLines(scrubbed),
      ...(residualData ? [colour.dim(residualData)] : []),
    ],
    [verdictSentence(result, now, nothingLeft), ...(run ? [colour.dim(`Run ${run}`)] : [])],
    openLines(result, now, retry),
  );
}

/** Who was matched in each app, and what will go. */
export function planText(plan: Preview, now: number, verbose = false): string {
  const { apps, waiting, notCovered = [] } = plan;
  const rows = apps.flatMap(({ app, targets, untouched, errors }): Row[] => [
    ...worthShowing(targets, apps).map((target) => [app, whoIs(target, accountText), goingText(target.steps)]),
    ...untouchedTexts({ untouched, errors }).map(([people, why]) => [app, people, dim(why)]),
  ]);
  return blocks(
    verbose ? stepTable(apps) : "",
    table(["App", "Account", "Will go"], rows),
    [
      ...waiting.map((app) => `${colour.bold(app)}: has not answered yet; the same name is looked up when it does`),
      ...notCovered.map((app) => `${colour.bold(app)}: left out by --app`),
      ...factorLines(apps),
      ...noteLines(apps),
    ],
    openLines(plan, now),
  );
}

export function accountText({ id, name, emails, enabled, admin, deleted }: AccountResult): string {
  const state = deleted ? "deleted" : !enabled && "disabled";
  return `${name} (${[`id ${id}`, ...emails.filter((email) => email !== name), admin && "administrator", state].filter(Boolean).join(", ")})`;
}

/** Pairs of some people and why nothing is done for them in an app. */
export function untouchedTexts({ untouched, errors }: Pick<AppResult, "untouched" | "errors">): [string, string][] {
  const byWhy = groupBy(untouched, ({ why, exposures }) => {
    if (why === "no-match") return exposures.length > 0 ? "no certain match" : "no account";
    return why === "pending" || (errors.length > 0 && why !== "refused") ? "no answer" : why.replace("-", " ");
  });
  return [...byWhy].map(([why, same]) => [
    firstOf(
      same.map(({ person }) => person),
      3,
    ),
    why,
  ]);
}

function resultTable({ apps }: AccessResult): string {
  const isLong = apps.reduce((sum, { targets }) => sum + targets.length, 0) > MOST_APART;
  const rowOf = (app: string, who: string, verdict: Verdict, what: Cell): Row => [
    app,
    who,
    { text: verdict, paint: (text) => inColourOf(verdict, text) },
    what,
  ];
  const rows = apps.flatMap(({ app, verdict, targets, untouched, errors }): Row[] => {
    const closed = isLong ? targets.filter((target) => target.verdict === "closed" && target.account) : [];
    const together = new Set(closed.length > 1 ? closed : []);
    const apart = worthShowing(targets, apps).filter((target) => !together.has(target));
    const without = untouchedTexts({ untouched, errors });
    if (targets.length + without.length === 0 && errors.length > 0) without.push(["", "no answer"]);
    return [
      ...apart.map((target) => rowOf(app, whoIs(target), target.verdict, doneText(target.steps))),
      ...(together.size > 0
        ? [rowOf(app, count(closed.length, "account"), "closed", doneText(closed.flatMap(({ steps }) => steps)))]
        : []),
      ...without.map(([people, why]) =>
        targets.length > 0 || verdict === "closed"
          ? [app, people, "", dim(why)]
          : rowOf(app, people, verdict, dim(why)),
      ),
    ];
  });
  // What is not closed is never cut off, however long the list.
  return [...tableLines(["App", "Account", "Verdict", "Removed"], () => rows)].join("").trimEnd();
}

/** Revoked credentials are looked for in every app. Beside an account, the apps that have none of them get no row. */
function worthShowing(targets: readonly TargetResult[], apps: readonly AppResult[]): readonly TargetResult[] {
  const hasAccount = apps.some((app) => app.targets.some(({ account, owners }) => account ?? owners));
  return targets.filter(
    ({ account, steps, verdict }) =>
      account || !hasAccount || verdict !== "closed" || steps.some(({ found }) => found > 0),
  );
}

function doneText(steps: readonly StepResult[]): Cell {
  const held = stepsInWords(steps, ({ remaining }) => remaining ?? 0);
  const unread = unique(steps.flatMap(({ source, remaining }) => (remaining === null ? source : [])));
  const lines = [
    stepsInWords(steps, ({ removed }) => removed),
    held && `STILL HELD: ${held}`,
    unread.length > 0 ? `NOT READ: ${firstOf(unread, 3)}` : "",
  ].filter(Boolean);
  return lines.length > 0 ? lines : dim("nothing to remove");
}

/** A slow source is searched only once the accounts are locked. */
function goingText(steps: readonly StepResult[]): Cell {
  const later = steps.flatMap(({ source, remaining }) => (remaining === null ? `any ${source}` : []));
  return [...later, stepsInWords(steps, ({ found }) => found)].filter(Boolean).join(", ") || dim("nothing to remove");
}

function dim(text: string): Cell {
  return { text, paint: colour.dim };
}

function stepTable(apps: readonly AppResult[]): string {
  const rows = apps.flatMap(({ app, targets }) =>
    targets.flatMap((target) =>
      target.steps.map(
        ({ source, found, removed, remaining }, index): Row => [
          ...(index === 0 ? [app, whoIs(target)] : ["", ""]),
          ...[source, found, removed, remaining ?? "not read"],
        ],
      ),
    ),
  );
  return table(["App", "Account", "Step", "Found", "Removed", "Remaining"], rows);
}

/** With the name that was asked for, where the account goes by another. */
function whoIs(
  { account, owners, person }: TargetResult,
  nameOf: (account: AccountResult) => string = accountName,
): string {
  if (!account) return owners?.map(nameOf).join(", ") ?? person;
  const isOwn = [account.name, ...account.emails].some((name) => name.toLowerCase() === person.toLowerCase());
  return `${nameOf(account)}${isOwn ? "" : ` for ${person}`}`;
}

/** The notes on an account that is closed, and had nothing to remove, were printed when it was closed. */
function newNoteLines(apps: readonly AppResult[], verbose = false): string[] {
  const isNews = ({ verdict, steps }: TargetResult): boolean =>
    verbose || verdict !== "closed" || steps.some(({ found }) => found > 0) || steps.every(isCarried);
  const lines = noteLines(
    apps.map((app) => ({
      ...app,
      targets: app.targets.map((target) => (isNews(target) ? target : { ...target, notes: [] })),
    })),
  );
  const rest = noteLines(apps).length - lines.length;
  return rest > 0 ? [...lines, colour.dim(`--verbose shows ${count(rest, "note")} on what was closed before.`)] : lines;
}

function cameBackLines(apps: readonly AppResult[]): string[] {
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

function verdictSentence(result: AccessResult, now: number, nothingLeft: string): string {
  const { closesAt = "", people } = result;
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
  const tally = [
    ...groupBy(people, ({ verdict, accounts }) => (accounts === 0 && verdict === "closed" ? "left alone" : verdict)),
  ].map(([verdict, same]) => `${same.length.toLocaleString("en-US")} ${verdict}`);
  return [
    lines.join("\n"),
    people.length > 1 && `Of ${count(people.length, "person", "people")}: ${tally.join(", ")}.`,
    missed.length > 0 && `Not covered: ${plain(missed.join(", "))}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
