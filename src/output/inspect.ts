import type { InspectResult, LimitResult } from "../access/inspect.ts";
import type { AppResult, HoldingResult, TargetResult } from "../model/result.ts";
import { formatDuration } from "../model/time.ts";
import { matchLines } from "./access.ts";
import { colour } from "./colour.ts";
import { remarkLines } from "./remarks.ts";
import { type Cell, table } from "./table.ts";
import { blocks, count, moment, plain, relative } from "./text.ts";

export function inspectText({ apps, limits }: InspectResult, now: number): string {
  return blocks(
    ...apps.map((app) =>
      appLines(
        app,
        limits.filter((limit) => limit.app === app.app),
        now,
      ),
    ),
    remarkLines(apps, now),
  );
}

function appLines(app: AppResult, limits: readonly LimitResult[], now: number): string[] {
  return [
    ...matchLines(app),
    ...app.targets.flatMap((target) => [
      ...(target.holdings.length > 0 ? [holdingTable(target.holdings, now)] : []),
      ...summaryLines(target, now),
      ...limitLines(target, limits, now),
    ]),
  ];
}

function holdingTable(holdings: readonly HoldingResult[], now: number): string {
  const ago = (time: string | undefined): string => (time ? relative(time, now) : "");
  const rows = holdings.map((holding): Cell[] => [
    holding.kind,
    holding.label ? `${holding.source}: ${holding.label}` : holding.source,
    holding.fingerprint,
    ago(holding.startedAt),
    ago(holding.lastUsedAt),
    endCell(holding, now),
  ]);
  return table(["Kind", "What", "Fingerprint", "Started", "Last used", "Ends"], rows);
}

function endCell({ expiresAt, absoluteAt, expired, kind }: HoldingResult, now: number): Cell {
  if (!expiresAt) return { text: "never", paint: kind === "token" || kind === "session" ? colour.red : String };
  if (expired) return { text: `expired ${relative(expiresAt, now)}`, paint: colour.dim };
  return absoluteAt && absoluteAt !== expiresAt
    ? `${relative(expiresAt, now)}; if used, ${relative(absoluteAt, now)}`
    : relative(expiresAt, now);
}

function summaryLines({ holdings, steps, verdict }: TargetResult, now: number): string[] {
  const live = holdings.filter(({ expired }) => !expired);
  const carried = live.filter(({ kind }) => kind === "token" || kind === "session");
  const ends = carried.map(({ absoluteAt, expiresAt }) => absoluteAt ?? expiresAt);
  const last = ends.toSorted().at(-1);
  const unlisted = steps.reduce((sum, { remaining }) => sum + (remaining ?? 0), 0) - holdings.length;
  const lines: string[] = [];
  if (live.some(({ kind }) => kind === "password")) lines.push("The password is set, and never expires.");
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
