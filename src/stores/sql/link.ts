// One SQL connection: queuing, transactions and reconnecting.
import { AsyncLocalStorage } from "node:async_hooks";
import { isDeepStrictEqual } from "node:util";
import { sql } from "kysely";
import { timed } from "../../model/debug.ts";
import { codeOf, type StoreError } from "../../model/errors.ts";
import { CircuitBreaker, type Timeouts } from "../circuit-breaker.ts";
import { Queue } from "../queue.ts";
import type { Sql } from "./database.ts";
import { withoutValues } from "./describe.ts";
import { type Ask, type Connection, type Dialect, NO_RESULT, type Result, toRows } from "./dialect.ts";

/** One flow's sole use of the connection: a statement, or a whole transaction. */
interface Turn {
  readonly connection: Connection;
  readonly statements: Queue;
  failure?: StoreError;
}

/** Shares one connection between async flows, and opens it again after a cut, but never inside a transaction. */
export class Link {
  readonly #dialect: Dialect;
  readonly #breaker: CircuitBreaker;
  readonly #turns = new Queue();
  readonly #context = new AsyncLocalStorage<Turn>();
  #transaction: Turn | undefined;
  #open: { connection: Connection; timeouts: Timeouts } | undefined;

  constructor(dialect: Dialect, timeouts: Partial<Timeouts>) {
    this.#dialect = dialect;
    this.#breaker = new CircuitBreaker(dialect.name, { ...timeouts, ...dialect.timeouts });
  }

  run(statement: Sql, unless?: string): Promise<Result> {
    const own = this.#ownTransaction();
    return own ? this.#send(own, statement, unless) : this.#take((turn) => this.#send(turn, statement, unless));
  }

  readonly ask: Ask = async (statement, unless) => {
    const { names, rows } = await this.run(statement, unless);
    return toRows(names, rows);
  };

  async transaction<T>(work: () => Promise<T>, alone: boolean): Promise<T> {
    if (this.#ownTransaction()) throw new Error(`a transaction was begun inside another on ${this.#dialect.name}`);
    return this.#take(async (turn) => {
      this.#transaction = turn;
      try {
        return await this.#context.run(turn, async () => {
          await this.#dialect.begin(this.ask, alone);
          const result = await work();
          await this.run(sql`commit`);
          return result;
        });
      } catch (error) {
        await this.#tidy(turn, sql`rollback`);
        throw error;
      } finally {
        if (alone && this.#dialect.release) await this.#tidy(turn, this.#dialect.release);
        this.#transaction = undefined;
        // While it is enabled, every promise in the process is slower.
        this.#context.disable();
      }
    });
  }

  close(): Promise<void> {
    return this.#turns.run(() => this.#disconnect());
  }

  #ownTransaction(): Turn | undefined {
    return this.#context.getStore() === this.#transaction ? this.#transaction : undefined;
  }

  #take<T>(work: (turn: Turn) => Promise<T>): Promise<T> {
    return this.#turns.run(async () => work({ connection: await this.#connect(), statements: new Queue() }));
  }

  #send(turn: Turn, statement: Sql, unless?: string): Promise<Result> {
    return turn.statements.run(async () => {
      // The server may have rolled back already, and would then commit each later statement by itself.
      if (turn.failure) throw turn.failure;
      try {
        return await timed(
          this.#dialect.name,
          () => withoutValues(statement),
          () => turn.connection.run(statement),
        );
      } catch (error) {
        if (unless !== undefined && codeOf(error) === unless) return NO_RESULT;
        turn.failure = this.#breaker.failed(error, this.#dialect.explain);
        throw turn.failure;
      }
    });
  }

  /** If this fails, closing the connection has the same effect. */
  #tidy(turn: Turn, statement: Sql): Promise<unknown> {
    return turn.statements.run(() => turn.connection.run(statement)).catch(() => this.#disconnect());
  }

  async #connect(): Promise<Connection> {
    const timeouts = this.#breaker.timeouts();
    if (this.#open?.connection.alive && isDeepStrictEqual(this.#open.timeouts, timeouts)) return this.#open.connection;
    await this.#disconnect();
    try {
      const connection = await timed(
        this.#dialect.name,
        () => "connect",
        () => this.#dialect.connect(timeouts),
      );
      this.#open = { connection, timeouts };
      return this.#open.connection;
    } catch (error) {
      throw this.#breaker.failed(error, this.#dialect.explain);
    }
  }

  async #disconnect(): Promise<void> {
    const open = this.#open;
    this.#open = undefined;
    await open?.connection.close().catch(() => {});
  }
}
