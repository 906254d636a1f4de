// The audit log as text.
import { peopleIn } from "../commands/evidence/events.ts";
import type { EntryResult } from "../commands/evidence/result.ts";
import { describe } from "../model/account.ts";
import type { LogCheck } from "../model/result.ts";
import { TAKEN_EVENT } from "../model/taken.ts";
import { colour } from "./colour.ts";
import { accountName, holdingName } from "./holdings.ts";
import { type Row, table } from "./table.ts";
import { count, firstOf, plain, utc } from "./text.ts";

const HEAD = ["#", "Time (UTC)", "App", "What happened"];
const PAGE = 100;
const MOST_NAMED = 10;

/** With `cut`, only the latest entries. */
export async function* logTable(entries: AsyncIterable<EntryResult>, cut: boolean): AsyncGenerator<string> {
  let page: EntryResult[] = [];
  let total = 0;
  for await (const entry of entries) {
    page.push(entry);
    total++;
    if (page.length <= PAGE) continue;
    if (!cut) yield pageText(page.slice(0, PAGE));
    page = page.slice(cut ? 1 : PAGE);
  }
  yield total === 0 ? "No entry matches.\n" : pageText(page);
  if (cut && total > PAGE)
    yield `The last ${PAGE} of ${count(total, "entry", "entries")}; --output FILE has them all.\n`;
}

/** Each run has a heading, again wherever another run came between. */
function pageText(page: readonly EntryResult[]): string {
  const rows = page.flatMap((entry, index): Row[] => {
    const { seq, at, run, operator, app } = entry;
    const heading = [{ text: `Run ${run}${operator ? ` by ${operator}` : ""}`, paint: colour.bold }];
    return [...(run === page[index - 1]?.run ? [] : [heading]), [seq, utc(at), app ?? "", sentenceOf(entry)]];
  });
  return `${table(HEAD, rows)}\n`;
}

export function sentenceOf({ event, person, data }: EntryResult): string {
  const { command, mode, account, verdict, removed, source, id, reason, ticket } = data;
  const who = account ? accountName(account) : person;
  const linked = data.linked && describe(data.linked);
  switch (event) {
    case "run.started": {
      const people = peopleIn(data);
      const whom = people.length > 3 ? count(people.length, "person", "people") : people.join(", ");
      return [command, whom, "started", ticket && `[${ticket}]`, reason && `(${reason})`].filter(Boolean).join(" ");
    }
    case "run.finished":
      return `${command} finished${verdict ? `: ${verdict}` : ""}`;
    case "account.started":
      return `began to ${mode} ${who}`;
    case "account.pending":
      return `no answer yet about ${who}`;
    case "account.refused":
      return `refused to close ${who}`;
    case "account.checked":
      return `${verdict}: ${who}, ${removed} removed`;
    case TAKEN_EVENT:
      return `taking from ${who}: ${firstOf(data.holdings?.map(holdingName) ?? [], MOST_NAMED)}`;
    case "account.restored":
      return `restored ${who}${data.address ? ` with the address ${data.address}` : ""}`;
    case "app.stopping":
      return `stopping the app to edit ${source}`;
    case "app.started":
      return `started the app after editing ${source}`;
    case "app.command":
      return `ran after.${data.name}`;
    case "checklist.step":
      return `step ${id} ${data.status}: ${data.detail}`;
    case "link.kept":
      return `${linked} is ${data.same ? "" : "not "}${person}`;
    case "link.forgotten":
      return `forgot whether ${linked} is ${person}`;
    case "finding.accepted":
      return `accepted ${id} (${reason})`;
    default:
      return event;
  }
}

export function logCheckText({ entries, trimmed, head, fault }: LogCheck): string {
  const passed = count(entries, "entry", "entries");
  if (fault) return `${colour.red.bold("BROKEN")} at entry ${fault.seq}: ${plain(fault.reason)}. ${passed} passed.`;
  return [
    `${colour.green.bold("INTACT")}: ${passed}${trimmed > 0 ? `, after ${trimmed} that retention dropped` : ""}.`,
    `Head: ${head}`,
    colour.dim(
      "Keep the head on another machine. With --head it shows later whether the log was cut off or rewritten.",
    ),
  ].join("\n");
}
