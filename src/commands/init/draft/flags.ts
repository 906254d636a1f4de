// Drafts what to write into a flag or a role column. A value is offered only if the column's type, rows or constraint has it.
import { textOf } from "../../../sources/fields.ts";
import { ENABLED, ORDINARY_ROLE, STATUS } from "../../../sources/unmapped/fields.ts";
import { isText, snake } from "../../../sources/unmapped/names.ts";
import { distinct, sample } from "../../../sources/unmapped/samples.ts";
import type { Column } from "../../../stores/sql/database.ts";
import type { Schema } from "./guess.ts";
import { timeColumn } from "./times.ts";

export const VAGUE_FLAG = /^(is_|user_|account_)?(status|state|deleted|archived)(_at)?$/;
const SAYS_DISABLED = /^(disabled|deactivated|inactive|suspended|blocked|banned)$/i;
/** True and false as text. A ticked checkbox sends "on", and an unticked one nothing. */
const SWITCHES = [
  ["on", ""],
  ["on", "off"],
  ["Y", "N"],
  ["y", "n"],
  ["yes", "no"],
  ["true", "false"],
  ["t", "f"],
  ["1", "0"],
];

/** Without a value, there is only the doubt. */
export interface Setting {
  readonly value?: unknown;
  readonly doubt?: string;
}

export async function offValue({ site, accountTable }: Schema, flag: Column): Promise<Setting> {
  const name = snake(flag.name);
  if (flag.family === "time" || /_(at|on)$/.test(name)) {
    const as = (await timeColumn(site.database, accountTable, flag))?.as ?? (isText(flag) ? "datetime" : "seconds");
    // A lock after failed logins lifts by itself, and apps erase rows that were marked as deleted.
    const doubt = /locked|deleted|archived/.test(name) ? "the app may undo this, or erase the account" : undefined;
    return { value: `{${as}}`, doubt };
  }
  const cells = await sample(site.database, accountTable, flag);
  const values = [...cells.map((cell) => textOf(cell) ?? ""), ...(flag.allowed ?? [])];
  const word = values.find((value) => SAYS_DISABLED.test(value));
  if (word !== undefined) return { value: word, doubt: "which value the app takes as disabled is a guess" };

  const [pair, rival] = SWITCHES.filter((words) => values.every((value) => words.includes(value)));
  // A SQLite column with no type keeps "0" as text, which an app would take for true.
  const holdsNumbers = !isText(flag) || cells.some((cell) => typeof cell === "number" || typeof cell === "bigint");
  const isNumeric = holdsNumbers && values.every((value) => /^[01]$/.test(value));
  const isSwitch = isNumeric || (pair !== undefined && rival === undefined);
  const isStatusWithOneValue = STATUS.test(name) && flag.family !== "boolean" && new Set(values).size < 2;
  if (!isSwitch || isStatusWithOneValue) return { doubt: "no row or constraint shows which value means disabled" };
  const on = !ENABLED.test(name) && !STATUS.test(name);
  const isPlain = !VAGUE_FLAG.test(name) && !/(^|_)locked/.test(name);
  const number = flag.family === "boolean" ? on : Number(on);
  return {
    value: isNumeric ? number : pair?.[on ? 0 : 1],
    doubt: isPlain ? undefined : "whether this value keeps a person out is a guess",
  };
}

export async function noRights({ site, accountTable }: Schema, column: Column): Promise<Setting> {
  const values = [...distinct(await sample(site.database, accountTable, column)), ...(column.allowed ?? [])];
  const ordinary = values.find((value) => ORDINARY_ROLE.test(value) || /^(0|\[\]|\{\})$/.test(value));
  if (ordinary === undefined && !column.nullable)
    return { doubt: "it holds rights, and no row or constraint shows the value for none" };
  const value = ordinary === "0" && !isText(column) ? 0 : (ordinary ?? null);
  return { value, doubt: "it holds rights, and the value for none is a guess" };
}
