// One host as a store. All sources share one reading of it, and all edits of a transaction go in one script.
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CommandStore, quoted, type Reading, SECOND, type Store, StoreError, unique } from "../../kit/index.ts";
import { EDIT_FUNCTIONS } from "./edit-script.ts";
import { PRELUDE, READ_SCRIPT } from "./read-script.ts";
import { parseSnapshot, type Snapshot } from "./snapshot.ts";

const READ_TIMEOUT = 30 * SECOND;
const EDIT_TIMEOUT = 60 * SECOND;
/** How long a reading serves. Each edit, and each wait of a sweep, ends it sooner. */
const READING_LIFE = 10 * SECOND;
/** Login scripts may print before the first, and a lost connection leaves out the second. */
const [BEGIN, END] = ["sessctl-begin", "sessctl-end"];

/** A function of the edit script, with its arguments. */
export type Step = readonly string[];

/** An open session can undo any edit, so the account is locked and its processes are ended before the rest. */
const PHASES = ["remember", "lock", "end", "look", "edit"] as const;
type Phase = (typeof PHASES)[number];

export class Host implements Store {
  readonly name: string;
  /** The fingerprint of the key with which ssh logged in, if it said. */
  keyInUse: string | undefined;
  /** The newest reading, however old. */
  latest: Snapshot | undefined;
  readonly #command: CommandStore;
  #reading: { snapshot: Promise<Snapshot>; until: number } | undefined;
  #checked: Promise<unknown> | undefined;
  #steps: { phase: Phase; step: Step }[] = [];

  constructor(name: string, via?: readonly string[]) {
    this.#command = new CommandStore(`host ${name}`, via);
    this.name = this.#command.name;
  }

  get isOverSsh(): boolean {
    return this.#command.isOverSsh;
  }

  read(): Promise<Snapshot> {
    if (this.#reading && performance.now() < this.#reading.until) return this.#reading.snapshot;
    const reading = { snapshot: this.#readNow(), until: Number.POSITIVE_INFINITY };
    // A failure serves too, or each source would wait for a dead host in turn.
    const expire = (): number => (reading.until = performance.now() + READING_LIFE);
    reading.snapshot.then(expire, expire);
    this.#reading = reading;
    return reading.snapshot;
  }

  forget(): void {
    this.#reading = undefined;
  }

  /** Adds to the script that runs when the transaction ends. */
  plan(phase: Phase, ...steps: readonly Step[]): void {
    this.#steps.push(...steps.map((step) => ({ phase, step })));
  }

  /** A step that fails stops no other. */
  async transaction<T>(work: () => Promise<T>): Promise<T> {
    this.#steps = [];
    const result = await work();
    const lines = PHASES.flatMap((phase) =>
      unique(
        this.#steps.filter((each) => each.phase === phase).map(({ step }) => `step ${step.map(quoted).join(" ")}`),
      ),
    );
    if (lines.length === 0) return result;
    try {
      await this.#run("edit", [EDIT_FUNCTIONS, ...lines, '[ -z "$failed" ] || exit 1'].join("\n"), EDIT_TIMEOUT);
    } finally {
      this.forget();
    }
    return result;
  }

  async check(): Promise<void> {
    await this.read();
  }

  async checkTools(): Promise<void> {
    const script = `for tool in usermod gpasswd; do has $tool || die "$tool is not installed"; done
      for folder in /etc /var; do [ -w $folder ] || die "$folder is read-only"; done`;
    this.#checked ??= this.#run("check", script, READ_TIMEOUT);
    await this.#checked;
  }

  async readTime(): Promise<Reading[]> {
    const time = await this.#command.run(["date", "+%s%3N"], { doing: "date", timeout: READ_TIMEOUT });
    return [{ time: Number(time.split("\n").at(-1)), resolution: 1 }];
  }

  async #readNow(): Promise<Snapshot> {
    const isFirstLogin = this.isOverSsh && !this.latest;
    this.latest = parseSnapshot(
      await (isFirstLogin ? this.#readNotingKey() : this.#run("read", READ_SCRIPT, READ_TIMEOUT)),
    );
    return this.latest;
  }

  /** Only ssh's own log says which key it used. The log goes to a file, since a shared connection would keep a pipe open. */
  async #readNotingKey(): Promise<string> {
    const folder = await mkdtemp(join(tmpdir(), "sessctl-"));
    const log = join(folder, "ssh.log");
    try {
      const output = await this.#run("read", READ_SCRIPT, READ_TIMEOUT, ["-v", "-E", log]).catch(async (error) => {
        const said = (await readFile(log, "utf8").catch(() => "")).split(/\r?\n/);
        const causes = said.filter((line) =>
          /^ssh: |denied|verification failed|^Connection .*(closed|reset)/.test(line),
        );
        throw causes.length > 0 ? new StoreError(`${this.name}: ${causes.at(-1)}`) : error;
      });
      const said = await readFile(log, "utf8").catch(() => "");
      this.keyInUse = [...said.matchAll(/Server accepts key: .*(SHA256:\S+)/g)].at(-1)?.[1];
      return output;
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  /** The script travels on standard input, and is read whole before any of it runs. */
  async #run(doing: string, body: string, timeout: number, sshOptions?: readonly string[]): Promise<string> {
    const input = `main() {\n${PRELUDE}\necho; echo ${BEGIN}\n${body}\necho ${END}\n}\nmain </dev/null\n`;
    const output = await this.#command.run(["sh", "-s"], { doing, input, timeout, sshOptions });
    const [from, to] = [output.indexOf(`\n${BEGIN}\n`), output.lastIndexOf(`\n${END}`)];
    if (from < 0 || to < from) throw new StoreError(`${this.name}: ${doing}: via did not run the script to its end`);
    return output.slice(from, to);
  }
}
