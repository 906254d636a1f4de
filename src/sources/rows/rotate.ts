// A column that all of an account's sessions are checked against. It cannot be emptied, so it gets a new random value.
import { randomBytes } from "node:crypto";
import { StoreError } from "../../model/errors.ts";
import type { Row } from "../../stores/sql/database.ts";
import { isEmpty, textOf } from "../fields.ts";
import { clearToken, type EditMaker, updateEach } from "./edits.ts";

/** The app hands the new value out at the next sign-in. So it begins with a mark and its time, which tell how new it is. */
const MARK = "5e5";
const TIME_DIGITS = 11;
const ROTATED = new RegExp(`^${MARK}([\\da-f]{${TIME_DIGITS}})[\\da-f]+$`);
/** This leaves 72 random bits. */
export const SHORTEST_ROTATED = 32;
const UUID = /^(\w{8})-?(\w{4})-?(\w{4})-?(\w{4})-?(\w{12})$/;

export function rotate(column: string): EditMaker {
  return (context) => {
    const { table, now } = context;
    const stored = (row: Row): string => textOf(row[column]) ?? "";
    return {
      columns: [column],
      identity: [column],
      holds: (row) => !isEmpty(row[column]),
      describe(row) {
        const time = Number.parseInt(ROTATED.exec(stored(row).replaceAll("-", ""))?.[1] ?? "", 16);
        return time <= now() ? { rotatedAt: time } : {};
      },
      revoke: (rows) =>
        updateEach(context, rows, (row) => {
          if ((table.column(column).length ?? SHORTEST_ROTATED) < SHORTEST_ROTATED)
            throw new StoreError(
              `${table.table.name}.${column} is too short for rotate, which needs ${SHORTEST_ROTATED} characters`,
            );
          const value = sameShape(stored(row), now());
          return { [column]: Buffer.isBuffer(row[column]) ? Buffer.from(value) : value };
        }),
    };
  };
}

/** Where a token cannot be NULL, the app may hand out whatever replaces it, so that is rotated too. */
export function clearOrRotate(column: string): EditMaker {
  return (context) => {
    const cleared = clearToken(column)(context);
    const { nullable, length = SHORTEST_ROTATED } = context.table.column(column);
    if (nullable || length < SHORTEST_ROTATED) return cleared;
    const { describe, revoke } = rotate(column)(context);
    return { ...cleared, describe, revoke };
  };
}

/** A UUID stays one. Anything else becomes hex digits, which every alphabet of tokens has. */
function sameShape(old: string, now: number): string {
  const length = Math.max(old.length, SHORTEST_ROTATED);
  const digits = MARK + Math.floor(now).toString(16).padStart(TIME_DIGITS, "0") + randomBytes(length).toString("hex");
  return old.length === 36 && UUID.test(old)
    ? digits.slice(0, 32).replace(UUID, "$1-$2-$3-$4-$5")
    : digits.slice(0, length);
}
