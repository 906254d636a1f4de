// The kinds of error, each of which decides an exit status.
import { debugStack } from "./debug.ts";

/** Bad usage, bad config or a guard that said no. Nothing has changed; the exit status is 2. */
export class Refusal extends Error {}

/** The operator said no when asked. */
export class Cancelled extends Refusal {
  constructor(message = "cancelled; nothing was changed") {
    super(message);
  }
}

/** A store could not be read or written. The message names the store and the cause, and holds no secret. */
export class StoreError extends Error {
  /** A deadlock or a lost race: the same work may succeed at once. */
  readonly transient: boolean;

  constructor(message: string, { transient = false }: { transient?: boolean } = {}) {
    super(message);
    this.transient = transient;
  }
}

/** An error becomes one line of a result here, so this is where --debug shows its stack. */
/** The store answered, but lacks a table or a column that the mapping names. */
export class SchemaError extends StoreError {}

export function messageOf(error: unknown): string {
  debugStack(error);
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or driver error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}
