import type { Source, Store } from "../../model/app.ts";
import { messageOf, Refusal } from "../../model/errors.ts";
import { isCredential, isNote, type Owner } from "../../model/holding.ts";
import { type RunningJob, retrying } from "../../model/job.ts";
import type { Journal, JournalWriter } from "../../model/journal.ts";
import { groupBy, unique } from "../../model/lists.ts";
import { Secret } from "../../model/secret.ts";
import { endOf } from "../result/summary.ts";
import { subjectsOf } from "../who/target.ts";
import { whileStopped } from "./pause.ts";
import type { Search, Taken } from "./search.ts";

type Batches = readonly (readonly [Source, readonly Taken[]])[];

export function fingerprintOwners(journal: Journal, owners: readonly Owner[]): string {
  return journal.fingerprint(new Secret(JSON.stringify(owners.map(({ by, value }) => `${by}:${value}`).sort())));
}

/** Revokes what a search finds: into the journal first, then out of the store. */
export class Revoker {
  /** How many batches have been committed. */
  edits = 0;

  constructor(
    readonly job: RunningJob,
    readonly search: Search,
  ) {}

  /**
   * The quick edits for named accounts, one transaction to a store. `guard` runs first in each, with no other sessctl
   * in such a transaction; its Refusal is passed on. Any other failure is recorded and the remaining edits go ahead.
   */
  async lock(guard?: () => Promise<void>, only?: readonly Source[]): Promise<void> {
    const accounts = this.search.targets.filter(({ subject }) => subject);
    const quick = this.search.sources.filter((each) => isQuick(each) && accounts.some((who) => who.takes(each)));
    const edit = async (store: Store, sources: readonly Source[]): Promise<void> => {
      const work = async (): Promise<Batches> => {
        if (this.edits === 0) await guard?.();
        const batches: [Source, Taken[]][] = [];
        for (const source of sources) {
          const all: Taken[] = [];
          for await (const batch of this.search.scan(source, accounts)) all.push(...batch);
          if (all.length > 0) batches.push([source, all]);
        }
        await this.#journal(batches);
        await this.#revoke(batches);
        return batches;
      };
      this.#count(await retrying(() => store.transaction(work, { alone: guard !== undefined })));
    };
    const attempt = async (store: Store, sources: readonly Source[]): Promise<void> => {
      try {
        await edit(store, sources);
      } catch (error) {
        if (error instanceof Refusal) throw error;
        // One table that cannot be edited must not keep the account enabled.
        if (sources.length > 1) for (const source of sources) await attempt(store, [source]);
        else for (const source of sources) this.search.errors.set(source, messageOf(error));
      }
    };
    for (const [store, unit] of groupBy(quick, (source) => source.store)) {
      if (!only || unit.some((source) => only.includes(source))) await attempt(store, unit);
    }
  }

  /** What `lock` leaves: whole stores, read as a stream and edited in small transactions. */
  async clear(only: readonly Source[] = this.search.sources): Promise<void> {
    const everyone = this.search.targets.filter(({ subject }) => !subject);
    for (const source of only) {
      if (isQuick(source) && !everyone.some((target) => target.takes(source))) continue;
      this.job.progress(this.search.app.name, `clearing ${source.name}`);
      // A failed stop is not filed under the source: reading its file later tells nothing of the app's memory.
      let step: Source | string = `stop ${source.name}`;
      try {
        await whileStopped(this.job, this.search.app, source, () => {
          this.search.errors.delete(step);
          step = source;
          return this.#stream(source);
        });
      } catch (error) {
        this.search.errors.set(step, messageOf(error));
      }
    }
  }

  async #stream(source: Source): Promise<void> {
    for await (const batch of this.search.scan(source)) {
      if (batch.length === 0) continue;
      const batches: Batches = [[source, batch]];
      await this.#journal(batches);
      await retrying(() => source.store.transaction(() => this.#revoke(batches)));
      this.#count(batches);
    }
  }

  async #revoke(batches: Batches): Promise<void> {
    for (const [source, batch] of batches) await source.revoke(unique(batch.map(({ holding }) => holding)));
    const granted = batches.flatMap(([{ kind }, batch]) => (kind === "grant" ? batch.map(({ target }) => target) : []));
    if (granted.length > 0) await this.search.app.rightsChanged?.(subjectsOf(unique(granted)));
  }

  #count(batches: Batches): void {
    const now = this.job.now();
    for (const [source, batch] of batches) {
      for (const taken of batch) this.search.tallies(taken.target).get(source)?.revoked(taken, now);
      this.edits++;
    }
  }

  async #journal(batches: Batches): Promise<void> {
    if (batches.length === 0) return;
    await this.job.journal.write(async (journal) => {
      for (const [source, batch] of batches) {
        if (isCredential(source.kind)) await this.#journalCredentials(journal, batch);
        else await journalUndo(journal, this.job.run.id, source, batch);
        await journalRemarks(journal, batch);
      }
      // Signed tickets are counted from here, and a kill before the caches are cleared must not look finished.
      for (const target of unique(batches.flatMap(([, batch]) => batch.map((taken) => taken.target)))) {
        if (!target.entry || target.entry.state === "restored") continue;
        target.entry = { ...target.entry, state: "started", revokedAt: this.job.now() };
        await journal.entries.put(target.entry.app, target.entry.key, target.entry);
      }
    });
  }

  #journalCredentials(journal: JournalWriter, batch: readonly Taken[]): Promise<void> {
    const credentials = batch.map(({ fingerprint, holding }) => ({
      fingerprint,
      owners: fingerprintOwners(this.job.journal, holding.owners),
      at: this.job.now(),
      expiresAt: holding.absoluteAt ?? holding.expiresAt,
    }));
    return journal.addRevoked(this.search.app.name, credentials);
  }
}

function isQuick({ slow, pause }: Source): boolean {
  return !slow && !pause;
}

async function journalUndo(
  journal: JournalWriter,
  run: string,
  source: Source,
  batch: readonly Taken[],
): Promise<void> {
  for (const { target, fingerprint, holding } of batch) {
    if (holding.undo === undefined) continue;
    const key = `${source.name}/${fingerprint}`;
    const late = target.entry?.run !== run;
    await journal.undo.keep(target.scope, key, {
      key,
      source: source.name,
      label: holding.label,
      value: holding.undo,
      late,
    });
  }
}

/** Of remarks with one code, the one that lasts longest is kept. */
async function journalRemarks(journal: JournalWriter, batch: readonly Taken[]): Promise<void> {
  const leaving = batch.filter(({ holding }) => holding.leaves);
  for (const [scope, own] of groupBy(leaving, ({ target }) => target.scope)) {
    const remarks = [...(await journal.remarks.list(scope)), ...own.flatMap(({ holding }) => holding.leaves ?? [])];
    remarks.sort((a, b) => endOf(a) - endOf(b));
    const longest = new Map(remarks.map((remark) => [isNote(remark) ? remark.note : remark.code, remark]));
    for (const [key, remark] of longest) await journal.remarks.put(scope, key, remark);
  }
}
