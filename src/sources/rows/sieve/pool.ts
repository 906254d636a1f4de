// The worker threads on which the sieve decodes rows.
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { packagePath } from "../../../package.ts";
import { type Cells, foreignTest, type Wanted } from "./judge.ts";

/** Starting a thread costs about as much as decoding this many characters. */
const WORTH_THREADS = 2_000_000;
/** Each takes about 35 MB. */
const MOST_THREADS = 2;
const MOST_WAITING = 3;

interface Thread {
  readonly worker: Worker;
  /** Replies come in the order of the requests. */
  readonly waiting: ((verdicts: boolean[]) => void)[];
}

/** Runs `foreignTest` on spare cores, and on this thread whenever they are all busy. */
export class Pool {
  readonly #wanted: Wanted;
  readonly #here: ReturnType<typeof foreignTest>;
  #threads: Set<Thread> | undefined;
  #seen = 0;

  constructor(wanted: Wanted) {
    this.#wanted = wanted;
    this.#here = foreignTest(wanted);
  }

  /** A list with no verdict is not known to be foreign. */
  async areForeign(lists: readonly Cells[]): Promise<boolean[]> {
    for (const cells of lists) this.#seen += cells.length;
    if (this.#seen > WORTH_THREADS) {
      const length = Math.min(MOST_THREADS, availableParallelism() - 1);
      this.#threads ??= new Set(Array.from({ length }, () => this.#start()));
    }
    const [thread] = [...(this.#threads ?? [])].sort((a, b) => a.waiting.length - b.waiting.length);
    if (!thread || thread.waiting.length === MOST_WAITING) return this.#here(lists);
    thread.worker.postMessage(lists);
    return new Promise((resolve) => thread.waiting.push(resolve));
  }

  async close(): Promise<void> {
    await Promise.all([...(this.#threads ?? [])].map(({ worker }) => worker.terminate()));
  }

  #start(): Thread {
    // esbuild.config.js writes thread.ts under this name.
    const worker = new Worker(packagePath("dist/sieve-thread.cjs"), {
      workerData: this.#wanted,
      resourceLimits: { maxYoungGenerationSizeMb: 16 },
    });
    const thread: Thread = { worker, waiting: [] };
    worker.on("message", (verdicts: boolean[]) => thread.waiting.shift()?.(verdicts));
    // A thread that dies must not fail an offboarding: the scan reads its rows instead.
    worker.on("error", () => undefined);
    worker.on("exit", () => {
      this.#threads?.delete(thread);
      for (const resolve of thread.waiting.splice(0)) resolve([]);
    });
    return thread;
  }
}
