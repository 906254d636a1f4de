// A wrong address, prefix or owner finds no session, just as a quiet app does. So a session store counts only once it
// has shown a session of a known account, which the journal then remembers.
import type { Accounts } from "../../model/account.ts";
import type { Query, Source } from "../../model/app.ts";
import { type Entry, type Exposure, isUnreadable, type Owner } from "../../model/holding.ts";
import type { Journal } from "../../model/journal.ts";
import { groupBy } from "../../model/lists.ts";
import { namesAnybody } from "../../model/owners.ts";
import { Secret } from "../../model/secret.ts";
import type { Site } from "../../sources/site.ts";
import type { AppConfig } from "../schema.ts";

/** How many owners are looked up in one query. */
const BATCH = 200;
/** The keys of options and mappings that say which entries are sessions, and whose. */
const LOCATING = /prefix|suffix|owner|table|version|cookieName|guards/i;

/** Sources that are right or wrong together: a profile's own in one store, or one that the config maps. */
interface SessionStore {
  readonly sources: readonly [Source, ...Source[]];
  readonly identity: Secret;
  /** Owners that scans have passed and that are not looked up yet. */
  readonly owners: Map<string, Owner>;
  hasShown: boolean;
}

export class SessionStores {
  #stores: SessionStore[] = [];
  #accounts: Accounts | undefined;
  #unproven: Promise<SessionStore[]> | undefined;

  constructor(
    readonly site: Site,
    readonly config: Pick<AppConfig, "options" | "sources">,
    readonly journal?: () => Promise<Journal>,
  ) {}

  /** From now on, each scan of these sources is evidence, whichever command makes it. */
  watch(accounts: Accounts, sources: readonly Source[]): void {
    const { site, config } = this;
    const sessions = sources.filter(({ kind }) => kind === "session");
    const isInOwnDatabase = ({ store }: Source): boolean => site.hasDatabase && store === site.database;
    // Where sessions are kept elsewhere, the app's own table is a second copy or left over, and may well be empty.
    const elsewhere = sessions.filter((source) => !isInOwnDatabase(source));
    const standsAlone = (source: Source): boolean =>
      elsewhere.includes(source) && source.name in (config.sources ?? {});
    const groups = groupBy(elsewhere.length > 0 ? elsewhere : sessions, (source) =>
      standsAlone(source) ? source.name : source.store.name,
    );
    this.#accounts = accounts;
    this.#stores = [...groups.values()].flatMap(([first, ...others]) => {
      if (first === undefined) return [];
      const described = [first, ...others].map(({ name }) => [
        name,
        locating(config.sources?.[name] ?? config.options),
      ]);
      const identity = new Secret(
        JSON.stringify([site.hasDatabase && site.database.name, first.store.name, described]),
      );
      return { sources: [first, ...others], identity, owners: new Map(), hasShown: false };
    });
    for (const store of this.#stores) for (const source of store.sources) observe(source, store);
  }

  /** One for each store that has never shown a session, unless all its sources are among those to `pass`. */
  async exposures(pass: readonly string[] = []): Promise<Exposure[]> {
    const matters = ({ sources }: SessionStore): boolean => sources.some(({ name }) => !pass.includes(name));
    if (!this.#stores.some(matters)) return [];
    this.#unproven ??= this.#search();
    return (await this.#unproven).filter(matters).map(({ sources: [{ name, store }] }) => ({
      code: `unproven/${name}`,
      appWide: true,
      summary: `${store.name} has never shown a session of a known account, so the app's sessions may be somewhere else.`,
      remedy: `Have anybody sign in to the app, then run this again. If that changes nothing, the URL, folder, prefix or owner of ${name} in apps.${this.site.name} is wrong.`,
    }));
  }

  /** The stores that have shown a session to this command, and that the journal does not know yet. */
  async newlyProven(): Promise<Secret[]> {
    const seen = this.#stores.filter(({ hasShown, owners }) => hasShown || owners.size > 0);
    const proven: Secret[] = [];
    for (const store of await this.#unremembered(seen)) if (await this.#confirm(store)) proven.push(store.identity);
    return proven;
  }

  /** Reads each store that the journal does not know, as far as its first session of a known account. */
  async #search(): Promise<SessionStore[]> {
    const unremembered = await this.#unremembered(this.#stores);
    for (const store of unremembered) {
      for (const source of store.sources) {
        if (await this.#confirm(store)) break;
        for await (const _ of source.scan("everyone")) {
          if (store.owners.size >= BATCH && (await this.#confirm(store))) break;
        }
      }
      await this.#confirm(store);
    }
    return unremembered.filter(({ hasShown }) => !hasShown);
  }

  async #unremembered(stores: readonly SessionStore[]): Promise<SessionStore[]> {
    if (stores.length === 0) return [];
    // Without the journal a store can still prove itself.
    const journal = await this.journal?.().catch(() => undefined);
    if (!journal) return [...stores];
    const remembered = await journal.provenStores.list(this.site.name);
    return stores.filter(({ identity }) => !remembered.includes(journal.fingerprint(identity)));
  }

  async #confirm(store: SessionStore): Promise<boolean> {
    const owners = [...store.owners.values()];
    store.owners.clear();
    store.hasShown ||= this.#accounts !== undefined && (await namesAnybody(this.#accounts, owners));
    return store.hasShown;
  }
}

/** Files the stores in the journal, in one write. */
export function rememberProven(journal: Journal, byApp: ReadonlyMap<string, readonly Secret[]>): Promise<void> {
  return journal.write(async ({ provenStores }) => {
    for (const [app, identities] of byApp) {
      for (const key of identities.map(journal.fingerprint)) await provenStores.keep(app, key, key);
    }
  });
}

/** The source is changed in place, since tallies and profiles know it by identity. */
function observe(source: Source, store: SessionStore): void {
  const scan = source.scan.bind(source);
  async function* observed(query: Query): AsyncIterable<Entry> {
    for await (const entry of scan(query)) {
      if (!isUnreadable(entry)) {
        // Any other query asks only for known accounts.
        if (query !== "everyone") store.hasShown = true;
        else if (store.owners.size < BATCH) for (const owner of entry.owners) store.owners.set(owner.value, owner);
      }
      yield entry;
    }
  }
  source.scan = (query) => (store.hasShown ? scan(query) : observed(query));
}

function locating(settings: unknown): [string, unknown][] {
  return Object.entries(settings ?? {})
    .filter(([key]) => LOCATING.test(key))
    .sort(([a], [b]) => a.localeCompare(b));
}
