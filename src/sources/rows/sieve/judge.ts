// The sieve's test of whether encoded rows all belong to other accounts.
import { decoder, type Format } from "../../../codecs/formats.ts";
import { type SubjectKeys, Subjects } from "../../../model/account.ts";
import type { Owner } from "../../../model/holding.ts";
import { eachAt, type Fields, type Path, textOf, valueAt } from "../../fields.ts";
import { mentionsIn } from "../../unmapped/impersonators.ts";

/** Whose entries are wanted, and where an encoded column names them. It is plain data, so a thread can be sent it. */
export interface Wanted {
  readonly column: string;
  readonly format: Format;
  /** Each path begins with the column. */
  readonly places: readonly { readonly path: Path; readonly by: Owner["by"] }[];
  readonly people: readonly SubjectKeys[];
}

/** The encoded cells of a few rows, as a JSON list. Each is a `Listed`. */
export type Cells = string;
/** Text, bytes in hex, or null for anything else. */
export type Listed = string | readonly [hex: string] | null;

/** Tells of each list whether every cell in it decodes, and names none of the people. */
export function foreignTest({ format, places, people }: Wanted): (lists: readonly Cells[]) => boolean[] {
  const decode = decoder(format);
  const subjects = Subjects.of(people);
  const isForeign = (cell: Listed): boolean => {
    if (cell === null) return false;
    const body = decode(typeof cell === "string" ? cell : Buffer.from(cell[0], "hex"));
    if (subjects && mentionsIn(body, subjects).length > 0) return false;
    const fields: Fields = (path) => valueAt(body, path, 1);
    return places.every(({ path, by }) =>
      eachAt(fields, path).every((field) => {
        if (field === undefined || field === null) return true;
        const value = textOf(field);
        return value !== undefined && subjects?.owns([{ by, value }]) === false;
      }),
    );
  };
  return (lists) =>
    lists.map((cells) => {
      try {
        return (JSON.parse(cells) as Listed[]).every(isForeign);
      } catch {
        // The scan meets the same fault, and reports it.
        return false;
      }
    });
}
