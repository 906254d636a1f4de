// Runs pveum and pvesh, on this node or through `via`.
import { CommandStore, SECOND, StoreError } from "../../kit/index.ts";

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

/** Proxmox's own command, which takes the cluster's locks. */
export class Pveum extends CommandStore {
  constructor(via?: readonly string[]) {
    super("pveum", via);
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

  #run(call: Call, timeout: number): Promise<string> {
    return this.run([call.program ?? "pveum", ...wordsOf(call)], { doing: call.command, input: call.input, timeout });
  }
}

function wordsOf({ command, args = [], options = {} }: Call): string[] {
  const flags = Object.entries(options).flatMap(([name, value]) => [`--${name}`, value]);
  // A user id may begin like an option.
  const rest = args.some((arg) => /^[-+]/.test(arg)) ? [...flags, "--", ...args] : [...args, ...flags];
  return [...command.split(" "), ...rest];
}
