// What --debug prints: each request to a store with its time, and where an error was thrown. Never a stored value.

let print: ((line: string) => void) | undefined;
const traced = new WeakSet<Error>();

/** Without `to`, debugging is off. */
export function debugTo(to: typeof print): void {
  print = to;
}

/** Lines begin with the milliseconds since the process started. */
export function debug(message: string): void {
  print?.(`debug ${performance.now().toFixed(0).padStart(6)}ms  ${message}`);
}

/** Runs a request to a store. `describe` is called only when debugging, and must leave out every value. */
export function timed<T>(store: string, describe: () => string, request: () => Promise<T>): Promise<T> {
  if (!print) return request();
  const startedAt = performance.now();
  return request().finally(() => debug(`${store}: ${describe()} (${(performance.now() - startedAt).toFixed(1)}ms)`));
}

/** The message is left out, because a driver's own may quote a row. */
export function debugStack(error: unknown): void {
  if (!print || !(error instanceof Error) || traced.has(error)) return;
  traced.add(error);
  const frames = (error.stack ?? "").replace(error.message, "").match(/^ {4}at .*/gm) ?? [];
  debug([`${error.constructor.name} thrown`, ...frames].join("\n"));
}
