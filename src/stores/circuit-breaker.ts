// How long a store is waited for, and the words for the ways in which a connection fails.
import { codeOf, messageOf, StoreError } from "../model/errors.ts";
import { formatDuration, MINUTE, SECOND } from "../model/time.ts";

/** Milliseconds. */
export interface Timeouts {
  readonly connect: number;
  readonly lock: number;
  readonly statement: number;
}

/** Why a driver failed, in words that hold no stored value. */
export interface Failure {
  readonly reason: string;
  readonly kind?: "silent" | "locked" | "slow" | "transient" | "withheld";
}

/** Somebody else held a lock for longer than sessctl waits. */
export class Locked extends StoreError {}

/** The server has disabled this command, or forbids it to this user. */
export class Withheld extends StoreError {}

class Silence extends Error {}

export const LOCKED: Failure = { kind: "locked", reason: "locked by another program for too long" };
export const SLOW: Failure = { kind: "slow", reason: "a statement timed out; ?timeout=60s in the URL allows longer" };
export const DEADLOCK: Failure = { kind: "transient", reason: "a deadlock or a conflict with another transaction" };
export const READ_ONLY: Failure = { reason: "it is a read-only replica, or set to read-only; use the primary" };
export const CUT: Failure = { reason: "the connection was lost" };

const TIMEOUTS: Timeouts = { connect: 5 * SECOND, lock: 5 * SECOND, statement: 7 * SECOND };
const COOLDOWN = MINUTE;

/** A store gets one full wait. For a minute after that, a command's other steps do not queue up behind it again. */
export class CircuitBreaker {
  readonly #name: string;
  readonly #timeouts: Timeouts;
  readonly #last = new Map<Failure["kind"], { at: number; error: StoreError }>();

  constructor(name: string, { connect, lock, statement }: Partial<Timeouts>) {
    this.#name = name;
    this.#timeouts = {
      connect: connect ?? TIMEOUTS.connect,
      lock: lock ?? TIMEOUTS.lock,
      statement: statement ?? TIMEOUTS.statement,
    };
  }

  /** How long to wait now. Throws if the store has just been silent. */
  timeouts(): Timeouts {
    const silent = this.#recent("silent");
    if (silent) throw silent;
    const { connect, lock, statement } = this.#timeouts;
    return {
      connect,
      lock: this.#recent("locked") ? Math.min(lock, 200) : lock,
      statement: this.#recent("slow") ? Math.min(statement, SECOND) : statement,
    };
  }

  /** Notes a driver's error and words it. `explain` knows the driver's own codes. */
  failed(error: unknown, explain: (error: unknown) => Failure | undefined): StoreError {
    if (error instanceof StoreError) return error;
    const { kind, reason } = explain(error) ?? explainNetwork(error);
    const Kind = kind === "locked" ? Locked : kind === "withheld" ? Withheld : StoreError;
    const failure = new Kind(`${this.#name}: ${reason}`, { transient: kind === "transient" });
    this.#last.set(kind, { at: performance.now(), error: failure });
    return failure;
  }

  #recent(kind: Failure["kind"]): StoreError | undefined {
    const last = this.#last.get(kind);
    return last && performance.now() - last.at < COOLDOWN ? last.error : undefined;
  }
}

/** Rejects when `work` takes too long, after calling `abandon` to free its socket. */
export function within<T>(ms: number, work: Promise<T>, abandon: () => void): Promise<T> {
  return new Promise((resolve, reject) => {
    let settled = false;
    const giveUp = (): void => {
      if (settled) return;
      reject(new Silence(`no answer within ${formatDuration(ms)}`));
      abandon();
    };
    // Timers run before sockets are read, and the answer may have come while this process was busy.
    const timer = setTimeout(() => setImmediate(giveUp), ms);
    work.then(resolve, reject).finally(() => {
      settled = true;
      clearTimeout(timer);
    });
  });
}

function explainNetwork(error: unknown): Failure {
  if (error instanceof Silence) return { kind: "silent", reason: error.message };
  const code = codeOf(error) ?? "";
  const message = messageOf(error);
  if (code === "ECONNREFUSED") return { reason: "connection refused" };
  if (code === "ENOENT") return { reason: "there is no such socket" };
  if (code === "ENOTFOUND") return { reason: "the host name is unknown" };
  if (code === "ECONNRESET" || code === "EPIPE") return CUT;
  if (["ETIMEDOUT", "EHOSTUNREACH", "ENETUNREACH", "EAI_AGAIN"].includes(code)) {
    return { kind: "silent", reason: `unreachable (${code})` };
  }
  if (/certificate/i.test(message)) {
    const remedy = "name its CA with ca=FILE in the URL, or encrypt without checking with sslmode=no-verify";
    return { reason: `its TLS certificate was not accepted: ${message}; ${remedy}` };
  }
  return { reason: message || code };
}
