// The plan and result of `restore` as text.
import type { FactorResult, ItemResult, RestoredAccount, RestoreResult } from "../access/results.ts";
import { accountText } from "./access.ts";
import { colour } from "./colour.ts";
import { failedLine, noteLine } from "./remarks.ts";
import { type Cell, table } from "./table.ts";
import { blocks, count, plain } from "./text.ts";

/** A plan until it has a run. */
export function restoreText({ accounts, left = [], errors, run, dryRun, person }: RestoreResult): string {
  return blocks(
    ...accounts.map((account) => accountLines(account, run !== undefined)),
    accounts.length === 0
      ? `No account of ${plain(person)} is restored. What was still pending ${run ? "is" : "will be"} called off.`
      : "",
    left.map(({ message }) => `${colour.yellow.bold("Left")} ${plain(message)}`),
    errors.map(({ app, message }) => failedLine(app, message)),
    dryRun ? colour.bold("Dry run: nothing was changed.") : run && colour.dim(`Run ${run}`),
  );
}

function accountLines(
  { app, account, enabled, items, address, factors = [], swept, newPassword, notes }: RestoredAccount,
  done: boolean,
): string[] {
  const rows = items.map((item): Cell[] => [
    item.source,
    item.source === "enabled" ? "login" : (item.label ?? ""),
    statusCell(item, done),
  ]);
  rows.push(...factors.map((each): Cell[] => [each.source, each.label ?? each.kind, factorCell(each, done)]));
  return [
    `${colour.bold(app)}: ${plain(accountText({ ...account, enabled }))}`,
    rows.length > 0 ? table(["Source", "What", "Result"], rows) : "Nothing is waiting to be given back.",
    ...items.flatMap(({ source, cause }) => (cause ? `${colour.red.bold("Not back")} ${source}: ${plain(cause)}` : [])),
    ...(address ? [`Address: ${plain(address)}, as confirmed.`] : []),
    ...(factors.some(({ kind, status }) => kind === "factor" && status !== "kept")
      ? ["The person has to enrol a second factor again."]
      : []),
    ...(swept > 0 ? [`First revoked again: ${count(swept, "credential")} that had come back.`] : []),
    ...(done ? [`The account is ${enabled ? colour.green("enabled") : colour.yellow("still disabled")}.`] : []),
    "The old password, tokens and sessions do not come back.",
    `New password: ${plain(newPassword)}`,
    ...notes.map((note) => noteLine(note)),
  ];
}

function factorCell({ status }: FactorResult, done: boolean): Cell {
  if (status === "kept") return { text: "kept", paint: colour.yellow };
  if (status === "removed") return "removed";
  return done ? { text: "was not removed", paint: colour.red } : "will be removed";
}

function statusCell({ status }: ItemResult, done: boolean): Cell {
  if (status === "restored") return { text: "given back", paint: colour.green };
  if (status === "withheld") return "stays withdrawn";
  return status === "planned" && !done ? "will come back" : { text: "did not come back", paint: colour.red };
}
