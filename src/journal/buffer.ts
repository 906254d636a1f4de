// Collects the changes of one journal write and sends them in bulk, so that a long list costs few round trips.
import { sql } from "kysely";
import type { LogEvent } from "../model/journal.ts";
import { Queue } from "../stores/queue.ts";
import type { Database, Sql } from "../stores/sql/database.ts";
import type { Sign } from "./key.ts";
import { append, type Unchained } from "./log.ts";
import { rowsFrom } from "./schema.ts";

/** In characters. */
const MOST_HELD = 1_000_000;

const insert = (rows: Sql, onConflict: Sql): Sql => sql`
  insert into sessctl_registers (register, scope, key, value)
  select value ->> 0, value ->> 1, value ->> 2, value ->> 3 from ${rows} where true
  on conflict (register, scope, key) do ${onConflict}`;

const STATEMENTS = {
  put: (rows: Sql) => insert(rows, sql`update set value = excluded.value`),
  keep: (rows: Sql) => insert(rows, sql`nothing`),
  drop: (rows: Sql) => sql`
    delete from sessctl_registers
    where (register, scope, key) in (select value ->> 0, value ->> 1, value ->> 2 from ${rows})`,
  dropScope: (rows: Sql) => sql`
    delete from sessctl_registers where (register, scope) in (select value ->> 0, value ->> 1 from ${rows})`,
};

export type Change = keyof typeof STATEMENTS;
/** As stored. */
export type RegisterRow = readonly [register: string, scope: string, key?: string, value?: string];

/** Lives as long as one transaction. */
export class WriteBuffer {
  readonly #database: Database;
  readonly #sign: Sign;
  readonly #flushes = new Queue();
  #rows = new Map<Change, Map<string, RegisterRow>>();
  /** A register waits for one kind of change at a time, so the order of the statements does not matter. */
  readonly #waitsFor = new Map<string, Change>();
  /** Each as "register scope". */
  readonly #scopes = new Set<string>();
  #events: Unchained[] = [];
  #held = 0;

  constructor(database: Database, sign: Sign) {
    this.#database = database;
    this.#sign = sign;
  }

  async change(change: Change, row: RegisterRow): Promise<void> {
    const [register, scope, key, value = ""] = row;
    const isFull = this.#held > MOST_HELD || (this.#waitsFor.get(register) ?? change) !== change;
    const flushed = isFull ? this.flush() : undefined;
    const rows = this.#rows.get(change) ?? new Map<string, RegisterRow>();
    const id = `${register} ${scope} ${key}`;
    if (change !== "keep" || !rows.has(id)) rows.set(id, row);
    this.#rows.set(change, rows);
    this.#waitsFor.set(register, change);
    this.#scopes.add(`${register} ${scope}`);
    this.#held += id.length + value.length;
    await flushed;
  }

  async log(event: LogEvent): Promise<void> {
    const entry = JSON.stringify(event);
    this.#events.push({ run: event.run, entry });
    this.#held += entry.length;
    if (this.#held > MOST_HELD) await this.flush();
  }

  /** Comes before a read of the register, or of one scope in it. */
  settle(register: string, scope?: string): Promise<void> {
    const isWaiting = scope === undefined ? this.#waitsFor.has(register) : this.#scopes.has(`${register} ${scope}`);
    return isWaiting ? this.flush() : this.#flushes.run(async () => undefined);
  }

  flush(): Promise<void> {
    const [changes, events] = [this.#rows, this.#events];
    [this.#rows, this.#events, this.#held] = [new Map(), [], 0];
    this.#waitsFor.clear();
    this.#scopes.clear();
    return this.#flushes.run(async () => {
      for (const [change, rows] of changes) {
        await this.#database.execute(STATEMENTS[change](rowsFrom(this.#database, [...rows.values()])));
      }
      if (events.length > 0) await append(this.#database, this.#sign, events);
    });
  }
}
