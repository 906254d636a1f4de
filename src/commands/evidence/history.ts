// Works out from the audit log what became of each account.
import type { LoggedApp, LoggedResult } from "../../access/result/unchanged.ts";
import { judge, judgeExposure } from "../../access/result/verdict.ts";
import type { AcceptResult } from "../../access/results.ts";
import { isClosed } from "../../access/who/ledger.ts";
import { skippedResults } from "../../access/who/skipped.ts";
import { acceptancesOf } from "../../model/acceptance.ts";
import { fold, nameOf } from "../../model/account.ts";
import { type Env, stopIfInterrupted } from "../../model/env.ts";
import type { LedgerEntry, Link, LogEntry } from "../../model/journal.ts";
import { ALL_APPS } from "../../model/notice.ts";
import type {
  AcceptanceResult,
  AccountResult,
  AppResult,
  ExposureResult,
  TargetResult,
  UntouchedResult,
} from "../../model/result.ts";
import { TAKEN_EVENT } from "../../model/taken.ts";
import { iso } from "../../model/time.ts";
import { Checklists } from "./checklists.ts";
import { Closure, type Observation } from "./closure.ts";
import { dataOf, peopleIn } from "./events.ts";
import { linksByName } from "./linked.ts";
import type { RunEvidence } from "./result.ts";

/** The latest word on a person in an app where no account of theirs was reached. */
export interface Gap extends Omit<UntouchedResult, "person"> {
  readonly run?: string;
  readonly at: string;
}

/** The audit log, folded in one pass into what became of each account. */
export class History {
  readonly runs = new Map<string, RunEvidence & { readonly people: readonly string[] }>();
  /** In the order in which they began. */
  readonly closures = new Set<Closure>();
  /** By person in lower case, then by app. */
  readonly gaps = new Map<string, Map<string, Gap>>();
  /** The tickets in the rows of lists: by person in lower case, then by run. */
  readonly tickets = new Map<string, Record<string, string>>();
  readonly acceptances = new Map<string, AcceptanceResult>();
  /** The skipped names that nobody has accepted, by id. */
  readonly skipped = new Map<string, ExposureResult>();
  readonly checklists = new Checklists();
  linksOf: (names: readonly string[]) => Link[] = () => [];
  /** Each account's latest closure. */
  readonly #current = new Map<string, Closure>();
  readonly #revocations: Closure[] = [];
  /** The closures that the run to report on had to do with. */
  readonly touched = new Set<Closure>();

  /** The runs of which it met a part, and not the start. */
  readonly begunEarlier = new Set<string>();
  /** Each account's latest entry in the ledger. */
  readonly #ledger: ReadonlyMap<string, LedgerEntry>;

  private constructor(
    readonly run: string | undefined,
    /** The first entry that was read, unless that was the whole log. */
    readonly from: number | undefined,
    ledger: readonly LedgerEntry[],
  ) {
    const inOrder = ledger.toSorted((a, b) => a.since - b.since);
    this.#ledger = new Map(inOrder.map((entry) => [`${entry.app}/${entry.account.id}`, entry]));
  }

  static async read(env: Env, run?: string, from?: number): Promise<History> {
    const history = new History(run, from, await env.journal.entries.list());
    for await (const entry of env.journal.readLog({ from })) {
      stopIfInterrupted(env);
      try {
        history.#add(entry);
      } catch (cause) {
        throw new Error(`entry ${entry.seq} of the audit log is not as sessctl writes it; see: sessctl log verify`, {
          cause,
        });
      }
    }
    for (const entry of await env.journal.entries.list()) {
      if (isClosed(entry)) history.#addTrimmed(entry);
      // A restore that was killed has logged nothing, yet the account may be enabled.
      const closure = history.#current.get(`${entry.app}/${entry.account.id}`);
      if (closure && entry.state === "restoring") closure.unfinished = true;
    }
    // `verify --fix` logs nothing about a pending name that turns out to have no account.
    for (const gaps of history.gaps.values()) {
      for (const [app, gap] of gaps) if (gap.why === "pending") gaps.set(app, { ...gap, why: "no-match" });
    }
    for (const { app, person, since } of await env.journal.pending.list()) {
      const earlier = history.gaps.get(fold(person.name))?.get(app);
      history.#setGap(person.name, app, { ...earlier, why: "pending", exposures: [], at: iso(since) });
    }
    history.linksOf = linksByName(await env.journal.links.list());
    const notices = await env.journal.notices.list(ALL_APPS);
    for (const each of (await skippedResults(env, notices)) ?? [])
      if (!each.accepted) history.skipped.set(each.id, each);
    for (const [id, acceptance] of await acceptancesOf(env))
      if (acceptance.permanent) history.acceptances.set(id, acceptance);
    return history;
  }

  closureOf({ app, account }: Link): Closure | undefined {
    return this.#current.get(`${app}/${account.id}`);
  }

  isCurrent(closure: Closure): boolean {
    return this.#current.get(`${closure.app}/${closure.account?.id}`) === closure;
  }

  #add(entry: LogEntry): void {
    const { run, event, app = "", person = "" } = entry;
    const data = dataOf(entry);
    const { command = "", operator, host, reason, ticket, account, mode, verdict } = data;
    const at = iso(entry.at);
    this.checklists.add(entry);
    const continued = event === "run.started" ? data.resumed : run;
    if (continued !== undefined && !this.runs.has(continued)) this.begunEarlier.add(continued);
    if (event === "run.started") {
      this.runs.set(run, { id: run, command, startedAt: at, operator, host, reason, ticket, people: peopleIn(data) });
      for (const [name, own] of data.tickets ?? [])
        this.tickets.set(fold(name), { ...this.tickets.get(fold(name)), [run]: own });
      if (command === "restore") for (const name of peopleIn(data)) this.#dropPending(name);
    } else if (event === "account.started" && account) {
      const closure = this.#closureOf(run, app, account, person, true, at);
      Object.assign(closure, { action: mode, unfinished: true }).runs.add(run);
    } else if (event === TAKEN_EVENT) {
      const taken = data.holdings?.map((holding) => ({ ...holding, takenAt: at, run })) ?? [];
      this.#current.get(`${app}/${account?.id}`)?.noteHeld(taken);
    } else if (event === "account.checked" && verdict !== "closed" && command !== "revoke") {
      const closure = this.#current.get(`${app}/${account?.id}`);
      if (closure && !closure.restoredAt) closure.unfinished = true;
    } else if (event === "account.refused") {
      const closure = this.#current.get(`${app}/${data.id}`);
      if (closure?.runs.delete(run) && closure.runs.size === 0) this.#forget(closure);
    } else if (event === "account.pending") this.#setGap(person, app, { why: "pending", exposures: [], run, at });
    else if (event === "account.restored") {
      const closure = this.#current.get(`${app}/${account?.id}`);
      if (!closure) return;
      closure.restoredAt ??= at;
      closure.restoredWith ??= data.address;
      for (const name of closure.people) this.#dropPending(name);
      closure.runs.add(run);
      if (run === this.run) this.touched.add(closure);
    } else if (event === "finding.accepted") {
      const { id, run: _, ...acceptance } = entry.data as AcceptResult;
      this.acceptances.set(id, acceptance);
    } else if (event === "run.finished") {
      Object.assign(this.runs.get(run) ?? {}, { finishedAt: at, verdict });
      if (!["offboard", "contain", "revoke", "verify"].includes(command)) return;
      const results = (entry.data as Partial<LoggedResult>).apps?.map((app) => this.#unfolded(app)) ?? [];
      for (const result of results) {
        const observation = { run, command, at, errors: result.errors };
        if (command !== "revoke") this.#addResult(observation, result);
        else if (run === this.run) this.#addRevocation(observation, result);
      }
      if (command === "verify") this.#addAsked(run, at, results);
    }
  }

  /** Whose account an id is, the log has said before. Where retention has dropped that, the ledger still knows. */
  #unfolded({ unchanged = [], ...result }: LoggedApp): AppResult {
    const more = unchanged.flatMap(({ ids, ...shared }) =>
      ids.flatMap((id): TargetResult | [] => {
        const key = `${result.app}/${id}`;
        const [closure, entry] = [this.#current.get(key), this.#ledger.get(key)];
        if (entry && (!closure || closure.people.has(fold(entry.person)))) {
          return { ...shared, person: entry.person, account: accountOf(entry) };
        }
        return closure ? { ...shared, person: closure.person, account: closure.account } : [];
      }),
    );
    return { ...result, targets: [...result.targets, ...more] };
  }

  /** `verify` looks in each of its apps for the names of every account that it checks, whatever name it was closed under. */
  #addAsked(run: string, at: string, results: readonly AppResult[]): void {
    const checked = results.flatMap(({ app, targets }) =>
      targets.flatMap(({ person, account }) => {
        const closure = this.#current.get(`${app}/${account?.id}`);
        return closure?.action && !closure.restoredAt ? { person, closure } : [];
      }),
    );
    for (const { app, targets, untouched, errors, notInConfig } of results) {
      if (errors.length > 0 || notInConfig) continue;
      const doubted = untouched.filter(({ why, exposures }) => why !== "no-match" || exposures.length > 0);
      const met = new Set([...targets, ...doubted].map(({ person }) => person));
      for (const name of checked.flatMap(({ person, closure }) => (met.has(person) ? [] : [...closure.people]))) {
        const why = this.gaps.get(name)?.get(app)?.why ?? "not-asked";
        if (why === "not-asked") this.#setGap(name, app, { why: "no-match", exposures: [], run, at });
      }
    }
  }

  /** The accounts stay in use, so a revocation is no part of their story. Only its own report tells it. */
  #addRevocation(observation: Observation, { app, targets, untouched, errors }: AppResult): void {
    const add = (person: string, account: AccountResult | null): Closure => {
      const closure = new Closure(app, account, person, this.runs.get(observation.run)?.startedAt ?? observation.at);
      closure.action = "revoke";
      this.touched.add(closure);
      return closure;
    };
    for (const target of targets) {
      const closure = add(target.person, target.account);
      closure.see(observation, target);
      this.#revocations.push(closure);
    }
    // An account that may be the person's was left alone.
    for (const { person, exposures } of untouched.filter((each) => each.exposures.length > 0)) {
      const nothing = { account: null, steps: [], holdings: [], notes: [] };
      add(person, null).see(observation, { person, ...nothing, exposures, ...judge(exposures.map(judgeExposure)) });
    }
    const causes = [...errors, ...untouched.flatMap(({ message }) => message ?? [])];
    if (targets.length === 0 && causes.length > 0)
      add(untouched[0]?.person ?? "everyone", null).see({ ...observation, errors: causes });
  }

  #addResult(observation: Observation, result: AppResult): void {
    const { app, targets, untouched, errors } = result;
    const { run, command, at } = observation;
    if (result.notInConfig) return;
    const startedAt = this.runs.get(run)?.startedAt ?? at;
    for (const target of targets) {
      const { account, person } = target;
      if (!account) {
        for (const closure of this.#revocations) if (closure.app === app) closure.see(observation, target);
        if (run === this.run) this.#addRevocation(observation, { ...result, targets: [target] });
        continue;
      }
      const closure = this.#closureOf(run, app, account, person, command !== "verify", startedAt);
      if (command === "offboard" || command === "contain") closure.action ??= command;
      if (!closure.restoredAt) closure.see(observation, target);
      this.gaps.get(fold(person))?.delete(app);
    }
    for (const { person, ...gap } of untouched) {
      // Only closing leaves a name pending in the ledger, and only closing can lift a refusal.
      const earlier = this.gaps.get(fold(person))?.get(app);
      if (command !== "verify" || gap.why === "refused" || (gap.why !== "pending" && earlier?.why !== "refused")) {
        this.#setGap(person, app, { ...gap, run, at });
      }
    }
    if (command !== "verify" || targets.length > 0 || errors.length === 0) return;
    const named = this.runs.get(run)?.people.map(fold) ?? [];
    for (const closure of this.#current.values()) {
      const wasMeant = named.length === 0 || closure.names.some((name) => named.includes(name));
      if (closure.app !== app || closure.restoredAt || !wasMeant) continue;
      closure.see(observation);
      if (run === this.run) this.touched.add(closure);
    }
  }

  /** Closing begins a new closure after a restore, or when the id has gone to somebody else. */
  #closureOf(run: string, app: string, account: AccountResult, person: string, closes: boolean, at: string): Closure {
    const key = `${app}/${account.id}`;
    let closure = this.#current.get(key);
    const names = [person, account.name, ...account.emails].map(fold);
    const isOthers = !account.deleted && !closure?.names.some((name) => names.includes(name));
    if (!closure || (closes && (closure.restoredAt || !closure.action || isOthers))) {
      closure = new Closure(app, account, person, at);
      this.#current.set(key, closure);
      this.closures.add(closure);
    }
    if (closes) closure.people.add(fold(person));
    if (run === this.run) this.touched.add(closure);
    return closure;
  }

  /** The ledger outlives retention, so somebody whose run has left the log was offboarded all the same. */
  #addTrimmed(entry: LedgerEntry): void {
    const { app, person, mode, since } = entry;
    const closure = this.#closureOf("", app, accountOf(entry), person, false, iso(since));
    if (closure.action) return;
    closure.people.add(fold(person));
    Object.assign(closure, { action: mode, startedAt: iso(since) });
  }

  #forget(closure: Closure): void {
    this.#current.delete(`${closure.app}/${closure.account?.id}`);
    this.closures.delete(closure);
    this.touched.delete(closure);
  }

  #dropPending(person: string): void {
    const gaps = this.gaps.get(fold(person));
    for (const [app, { why }] of gaps ?? []) if (why === "pending") gaps?.delete(app);
  }

  #setGap(person: string, app: string, gap: Gap): void {
    this.gaps.set(fold(person), (this.gaps.get(fold(person)) ?? new Map()).set(app, gap));
  }
}

function accountOf({ account }: LedgerEntry): AccountResult {
  return {
    id: account.id,
    name: nameOf(account),
    emails: account.emails,
    enabled: false,
    admin: false,
    deleted: false,
  };
}
