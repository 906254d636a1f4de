import { type AcceptanceResult, acceptancesOf, findingId } from "../../model/acceptance.ts";
import { Subjects } from "../../model/account.ts";
import type { App, Source } from "../../model/app.ts";
import { messageOf } from "../../model/errors.ts";
import { type Holding, hasExpired, isUnreadable, KINDS, type Unreadable } from "../../model/holding.ts";
import { type Job, stopIfInterrupted } from "../../model/job.ts";
import { unique } from "../../model/lists.ts";
import type { UnreadableResult } from "../../model/result.ts";
import { type Found, subjectsOf, type Target } from "../who/target.ts";
import { Tally } from "./tally.ts";

const BATCH = 500;
const MOST_UNREADABLE_LISTED = 100;

export interface Taken extends Found {
  readonly target: Target;
}

/** Reads one app's sources for some targets, and keeps count of what it saw. It changes nothing. */
export class Search {
  /** The last failure of each source or other step. */
  readonly errors = new Map<Source | string, string>();
  readonly unreadable = new Map<Source, UnreadableResult>();
  readonly #tallies = new Map<Target, Map<Source, Tally>>();
  #accepted: Promise<Map<string, AcceptanceResult>> | undefined;

  constructor(
    readonly job: Job,
    readonly app: App,
    public targets: readonly Target[],
  ) {}

  /** In the order of revocation. */
  get sources(): Source[] {
    return this.app.sources
      .filter((source) => this.targets.some((target) => target.takes(source)))
      .sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
  }

  /** Adds targets after the edits, so that they are only looked at. */
  async include(targets: readonly Target[]): Promise<void> {
    if (targets.length === 0) return;
    this.targets = [...this.targets, ...targets];
    await this.look();
  }

  /** One for each source that the target takes, in order. */
  tallies(target: Target): Map<Source, Tally> {
    let tallies = this.#tallies.get(target);
    if (!tallies) {
      tallies = new Map(this.sources.filter((source) => target.takes(source)).map((source) => [source, new Tally()]));
      this.#tallies.set(target, tallies);
    }
    return tallies;
  }

  accepted(): Promise<Map<string, AcceptanceResult>> {
    this.#accepted ??= acceptancesOf(this.job, this.app.name);
    return this.#accepted;
  }

  /** Everything was read back, and nothing was there. */
  isClean(target: Target): boolean {
    return this.errors.size === 0 && [...this.tallies(target).values()].every(({ remaining }) => remaining === 0);
  }

  /** One pass. Resolves to the sources in which something was found. */
  async look(sources: readonly Source[] = this.sources): Promise<Source[]> {
    const holding: Source[] = [];
    for (const source of sources) {
      this.job.progress(this.app.name, `reading ${source.name}`);
      let found = 0;
      try {
        for await (const batch of this.scan(source)) found += batch.length;
        if (found > 0) holding.push(source);
        else this.errors.delete(source);
      } catch (error) {
        this.errors.set(source, messageOf(error));
      }
    }
    return holding;
  }

  /** Runs a step that is not a source's. A failure is recorded instead of thrown. */
  async attempt(step: string, work: () => Promise<void>): Promise<void> {
    try {
      await work();
      this.errors.delete(step);
    } catch (error) {
      this.errors.set(step, messageOf(error));
    }
  }

  /** One pass over one source, in batches. A holding with two owners among the targets comes once for each. */
  async *scan(source: Source, among: readonly Target[] = this.targets): AsyncGenerator<Taken[]> {
    const targets = among.filter((target) => target.takes(source));
    const subjects = Subjects.of(subjectsOf(targets));
    const query = targets.some(({ subject }) => !subject) ? "everyone" : subjects;
    if (!query) return;
    const tallies = targets.flatMap((target) => this.tallies(target).get(source) ?? []);
    const bySubject = new Map(targets.map((target) => [target.subject, target]));
    const ownersOf = ({ owners }: Holding): Target[] => {
      const owning = subjects?.owning(owners) ?? [];
      return (owning.length > 0 ? owning : [undefined]).flatMap((subject) => bySubject.get(subject) ?? []);
    };

    for (const tally of tallies) tally.begin();
    stopIfInterrupted(this.job);
    this.unreadable.delete(source);
    let batch: Holding[] = [];
    for await (const entry of source.scan(query)) {
      if (isUnreadable(entry)) await this.#noteUnreadable(source, entry);
      else if (batch.push(entry) === BATCH) {
        yield await this.#take(source, batch, ownersOf);
        batch = [];
        stopIfInterrupted(this.job);
      }
    }
    yield await this.#take(source, batch, ownersOf);
    for (const tally of tallies) tally.end(this.job.now());
  }

  async #take(source: Source, batch: readonly Holding[], ownersOf: (holding: Holding) => Target[]): Promise<Taken[]> {
    const offers = new Map<Target, Found[]>();
    for (const holding of batch) {
      const found = { holding, fingerprint: this.job.journal.fingerprint(holding.key) };
      for (const target of ownersOf(holding)) {
        if (!offers.get(target)?.push(found)) offers.set(target, [found]);
      }
    }
    const taken: Taken[] = [];
    for (const [target, offer] of offers) {
      const tally = this.tallies(target).get(source);
      for (const found of (await target.narrow?.(offer, source, tally?.isFirstSweep ?? true)) ?? offer) {
        tally?.see(found);
        taken.push({ ...found, target });
      }
    }
    return taken;
  }

  async #noteUnreadable(source: Source, entry: Unreadable): Promise<void> {
    if (hasExpired(entry, this.job.now())) return;
    const accepted = await this.accepted();
    const all = findingId(this.app.name, "unreadable", source.name);
    const id = findingId(this.app.name, "unreadable", this.job.journal.fingerprint(entry.key));
    const acceptance = accepted.get(id) ?? accepted.get(all);
    const result = this.unreadable.get(source) ?? { id: all, source: source.name, count: 0, accepted: 0, entries: [] };
    this.unreadable.set(source, result);
    result.count++;
    if (acceptance) result.accepted++;
    if (result.entries.length < MOST_UNREADABLE_LISTED) {
      result.entries.push({ id, cause: entry.unreadable, accepted: acceptance });
    }
  }

  errorMessages(): string[] {
    return unique(this.errors.values());
  }
}
