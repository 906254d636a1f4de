// The result of `inspect` as text.
import type { InspectResult, LimitResult } from "../access/results.ts";
import { unique } from "../model/lists.ts";
import type { AppResult, HoldingResult, StepResult, TargetResult } from "../model/result.ts";
import { formatDuration } from "../model/time.ts";
import { accountText, untouchedTexts } from "./access.ts";
import { colour } from "./colour.ts";
import { age, isCarried, stepsInWords } from "./holdings.ts";
import { noteLines, openLines } from "./remarks.ts";
import { type Cell, table } from "./table.ts";
import { blocks, count, moment, plain, relative } from "./text.ts";

export function inspectText(result: InspectResult, now: number): string {
  const { apps, limits } = result;
  return blocks(
    ...apps.map((app) =>
      appLines(
        app,
        limits.filter((limit) => limit.app === app.app),
        now,
      ),
    ),
    noteLines(apps),
    openLines(result, now),
  );
}

function appLines(app: AppResult, limits: readonly LimitResult[], now: number): string[] {
  const name = colour.bold(app.app);
  return [
    ...app.targets.flatMap((target) => [
      `${name}: ${plain(target.account ? accountText(target.account) : target.person)}`,
      ...heldLines(target, now),
      ...summaryLines(target, now),
      ...limitLines(target, limits, now),
    ]),
    ...untouchedTexts(app).map(([people, why]) => `${name}: ${plain(`${why} for ${people}`)}`),
  ];
}

/** Only sessions and tokens have times, and can be revoked by their fingerprint. */
function heldLines({ holdings, steps }: TargetResult, now: number): string[] {
  const found = ({ remaining }: StepResult): number => remaining ?? 0;
  const rest = stepsInWords(
    steps.filter((step) => !isCarried(step)),
    found,
    Infinity,
  );
  const rows = holdings
    .filter(isCarried)
    .map((holding): Cell[] => [
      holding.label ? `${holding.source}: ${holding.label}` : holding.source,
      holding.fingerprint,
      age(holding.startedAt, now, holding.zoneUnknown),
      age(holding.lastUsedAt, now, holding.zoneUnknown),
      endCell(holding, now),
    ]);
  const vague = unique(holdings.flatMap(({ source, zoneUnknown }) => (zoneUnknown ? source : [])));
  return [
    rest && plain(`Holds ${rest}`),
    table(["Session or token", "Fingerprint", "Started", "Last used", "Ends"], rows),
    vague.length > 0 ? plain(`The times in ${vague.join(", ")} have no known zone, so each may be up to 26h off.`) : "",
  ].filter(Boolean);
}

function endCell({ expiresAt, absoluteAt, expired }: HoldingResult, now: number): Cell {
  if (!expiresAt) return { text: "never", paint: colour.red };
  if (expired) return { text: `expired ${relative(expiresAt, now)}`, paint: colour.dim };
  return absoluteAt && absoluteAt !== expiresAt
    ? `${relative(expiresAt, now)}; if used, ${relative(absoluteAt, now)}`
    : relative(expiresAt, now);
}

function summaryLines({ holdings, steps, verdict }: TargetResult, now: number): string[] {
  const carried = holdings.filter((holding) => isCarried(holding) && !holding.expired);
  const ends = carried.map(({ absoluteAt, expiresAt }) => absoluteAt ?? expiresAt);
  const last = ends.toSorted().at(-1);
  const unlisted = steps.reduce((sum, { remaining }) => sum + (remaining ?? 0), 0) - holdings.length;
  const lines: string[] = [];
  if (ends.includes(undefined)) {
    lines.push(
      `${count(ends.filter((end) => !end).length, "token or session has", "tokens or sessions have")} no end.`,
    );
  } else if (last) lines.push(`The last token or session ends at ${moment(last)} (${relative(last, now)}).`);
  if (unlisted > 0) lines.push(`${count(unlisted, "more holding is", "more holdings are")} not listed.`);
  return verdict === "closed" ? ["No way in was found."] : lines;
}

/** A session's limit means little beside a token that opens a new one. */
function limitLines({ holdings }: TargetResult, limits: readonly LimitResult[], now: number): string[] {
  const [first] = limits.filter(({ idle, absolute }) => idle ?? absolute);
  const renewing = holdings.filter(({ signsIn, expired }) => signsIn && !expired);
  const longest =
    renewing.find(({ expiresAt }) => !expiresAt) ??
    renewing.toSorted((a, b) => `${a.expiresAt}`.localeCompare(`${b.expiresAt}`)).at(-1);
  if (!longest) return [];
  const span = longest.expiresAt ? `for another ${formatDuration(Date.parse(longest.expiresAt) - now)}` : "with no end";
  const stated = [
    first?.absolute && `after ${formatDuration(first.absolute)}`,
    first?.idle && `after ${formatDuration(first.idle)} idle`,
  ].filter(Boolean);
  const opening = stated.length > 0 ? `Sessions end ${stated.join(", or ")}, but` : "Whenever sessions end,";
  return [colour.yellow(`${opening} ${plain(longest.source)} opens new ones ${span}.`)];
}
