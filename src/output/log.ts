import { peopleIn } from "../commands/evidence/events.ts";
import type { EntryResult } from "../commands/evidence/log.ts";
import { describe } from "../model/account.ts";
import type { LogCheck } from "../model/journal.ts";
import { chunks } from "../model/lists.ts";
import { TAKEN_EVENT } from "../model/taken.ts";
import { colour } from "./colour.ts";
import { holdingName } from "./holdings.ts";
import { type Cell, table } from "./table.ts";
import { count, moment, plain } from "./text.ts";

const HEAD = ["#", "Time", "Run", "By", "App", "What happened"];
const PAGE = 100;
const MOST_NAMED = 10;

/** With `cut`, only the latest entries. */
export async function* logTable(entries: AsyncIterable<EntryResult>, cut: boolean): AsyncGenerator<string> {
  let rows: Cell[][] = [];
  let total = 0;
  for await (const entry of entries) {
    rows.push([entry.seq, moment(entry.at), entry.run, entry.operator ?? "", entry.app ?? "", sentenceOf(entry)]);
    total++;
    if (rows.length <= PAGE) continue;
    if (!cut) yield `${table(HEAD, rows.slice(0, PAGE))}\n`;
    rows = rows.slice(cut ? 1 : PAGE);
  }
  if (total === 0) yield "No entry matches.\n";
  for (const page of chunks(rows, PAGE)) yield `${table(HEAD, page)}\n`;
  if (cut && total > PAGE)
    yield `The last ${PAGE} of ${count(total, "entry", "entries")}; --output FILE has them all.\n`;
}

export function sentenceOf({ event, person, data }: EntryResult): string {
  const { command, mode, account, verdict, removed, source, id, reason, ticket } = data;
  const who = account ? `${account.name} (id ${account.id})` : person;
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
    case TAKEN_EVENT: {
      const names = data.holdings?.map(holdingName) ?? [];
      const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
      return `taking from ${who}: ${names.slice(0, MOST_NAMED).join(", ")}${more}`;
    }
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
