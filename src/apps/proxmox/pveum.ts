import { formatDuration, SECOND, type Store, StoreError } from "../../kit/index.ts";

const READ_TIMEOUT = 10 * SECOND;
/** pveum waits up to ten seconds for the cluster's lock, and then names the cause itself. */
const WRITE_TIMEOUT = 25 * SECOND;

export interface Call {
  /** `pveum` unless given. */
  readonly program?: "pvesh";
  /** Such as `user modify`. */
  readonly command: string;
  readonly args?: readonly string[];
  readonly options?: Readonly<Record<string, string>>;
  /** For a secret, which must stay out of the process list. */
  readonly input?: string;
}

/** Proxmox's own command, which takes the cluster's locks. `via` is an ssh command that reaches a node. */
export class Pveum implements Store {
  readonly name: string;
  readonly #via: readonly string[];

  constructor(via: readonly string[] = []) {
    this.#via = via;
    // The other words of `via` may hold a password, as in `sshpass -p`.
    this.name = via.length > 0 ? "pveum over ssh" : "pveum";
  }

  transaction<T>(work: () => Promise<T>): Promise<T> {
    return work();
  }

  async read(call: Call): Promise<unknown> {
    const output = await this.#run({ ...call, options: { ...call.options, "output-format": "json" } }, READ_TIMEOUT);
    try {
      return JSON.parse(output);
    } catch {
      // The parser's message quotes the output, and a user listing can hold second-factor keys.
      throw new StoreError(`${this.name}: ${call.command} printed something other than JSON`);
    }
  }

  async write(call: Call): Promise<void> {
    await this.#run(call, WRITE_TIMEOUT);
  }

  async #run(call: Call, timeout: number): Promise<string> {
    const { execa } = await import("execa");
    const words = [call.program ?? "pveum", ...wordsOf(call)];
    const [program = "", ...args] = this.#via.length > 0 ? [...this.#via, ...words.map(quoteForShell)] : words;
    const result = await execa(program, args, { input: call.input ?? "", timeout, reject: false });
    if (!result.failed) return result.stdout;

    let cause = result.stderr.trim().replace(/\s*\n\s*/g, "; ") || `exit status ${result.exitCode}`;
    if (result.timedOut) cause = `no answer within ${formatDuration(timeout)}`;
    if (result.code === "ENOENT") cause = `${program} is not installed here; run sessctl on a node, or set via`;
    throw new StoreError(`${this.name}: ${call.command}: ${cause}`);
  }
}

function wordsOf({ command, args = [], options = {} }: Call): string[] {
  const flags = Object.entries(options).flatMap(([name, value]) => [`--${name}`, value]);
  // A user id may begin like an option.
  const rest = args.some((arg) => /^[-+]/.test(arg)) ? [...flags, "--", ...args] : [...args, ...flags];
  return [...command.split(" "), ...rest];
}

/** ssh joins its arguments with spaces and hands them to a shell on the far side. */
function quoteForShell(word: string): string {
  return /^[\w@/.,:-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
