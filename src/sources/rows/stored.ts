// Picks the cells of a session's or token's row that a leaked string can be compared with.
import type { Holding } from "../../model/holding.ts";
import { unique } from "../../model/lists.ts";
import { Secret } from "../../model/secret.ts";
import { claimText, type Stored } from "../../model/stored.ts";
import type { Row } from "../../stores/sql/database.ts";
import { textOf } from "../fields.ts";
import type { SourceMapping } from "../mapping.ts";
import { snake } from "../unmapped/names.ts";
import { secretColumns } from "./disarm.ts";
import type { RowTable } from "./table.ts";

/** Other names, in snake case, for the column of a secret, a hash or a public key. */
const ALSO_STORED = /(^|_)(key|code)$|digest|fingerprint|pubkey|key_(data|text|blob)|^content$/;
/** Such an id is a client's or a team's, which other people's rows have too. */
const SHARED_ID = /^(?!.*(session|token|key)_id$).*_id$/;

/** `identity` is the columns that make up the key. `columns` must be read for `of` to work. */
export function storedCells(
  table: RowTable,
  mapping: SourceMapping,
  identity: readonly string[],
  isAccounts: boolean,
): { columns: string[]; of(row: Row): Holding["stored"] } {
  const { kind, column, salted, claim } = mapping;
  if (kind !== "token" && kind !== "session") return { columns: [], of: () => undefined };
  // The rest of a row that holds other things too is not this credential.
  const isOwnRow = column === undefined && !isAccounts;
  const others = kind === "token" ? table.table.columns.filter(({ name }) => ALSO_STORED.test(snake(name))) : [];
  const guessed = isOwnRow ? [...secretColumns(table, mapping), ...others].map(({ name }) => name) : [];
  const names = unique([...identity, ...guessed]).filter((name) => !SHARED_ID.test(snake(name)));
  const [id = ""] = table.key;

  function stored(row: Row): Stored {
    const text = (name: string): string => textOf(row[name]) ?? "";
    const texts = [...names.map(text), ...(claim === undefined ? [] : [claimText(claim, text(id))])];
    const values = [...texts, ...(salted ? [text(salted.hash)] : [])].map((each) => new Secret(each));
    if (!salted) return { values, salts: [] };
    const { scheme, rounds, bytes } = salted;
    const ends = salted.ends && text(salted.ends) ? new Secret(text(salted.ends)) : undefined;
    return { values, salts: [{ scheme, rounds, bytes, salt: text(salted.salt), ends }] };
  }
  return {
    columns: [...names, ...[salted?.hash, salted?.salt, salted?.ends].flatMap((name) => name ?? [])],
    of: (row) => () => stored(row),
  };
}
