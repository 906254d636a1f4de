// Collects the accounts that each finding lists.
import type { Found } from "../../access/who/target.ts";
import { covering, findingId } from "../../model/acceptance.ts";
import { nameOf } from "../../model/account.ts";
import type { App, Source } from "../../model/app.ts";
import type { Owner } from "../../model/holding.ts";
import { chunks, unique } from "../../model/lists.ts";
import type { AcceptanceResult } from "../../model/result.ts";
import { quoted } from "../../model/shell.ts";
import type { Holders } from "./holders.ts";
import type { Concerned, Finding } from "./result.ts";
import type { Code, Rule } from "./rules.ts";

/** An account with more credentials than this in a finding has them revoked together. */
const MOST_APART = 3;
const NOBODY: Owner = { by: "name", value: "(no owner)" };

/** It stays the same size however many entries the account has. Accounts share what they can, so it is never changed. */
interface Count {
  /** Missing for an account's id, which is the key. */
  readonly owner?: Owner;
  readonly holdings: Readonly<Record<string, number>>;
  readonly total: number;
  /** Each after a space. */
  readonly fingerprints: string;
  readonly labels?: readonly string[];
}

const NOTHING: Count = { holdings: {}, total: 0, fingerprints: "" };

/** Which accounts of one app break which rule. */
export class Lists {
  readonly #counts = new Map<Code, Map<string, Count>>();
  readonly #oneIn = new Map<Source, Count["holdings"]>();

  constructor(readonly holders: Holders) {}

  add(code: Code, owner: Owner = NOBODY, source?: Source, found?: Found): void {
    const counts = this.#counts.get(code) ?? new Map<string, Count>();
    const key = owner.by === "id" ? owner.value : `${owner.by}:${owner.value}`;
    const count = counts.get(key) ?? (owner.by === "id" ? NOTHING : { ...NOTHING, owner });
    this.#counts.set(code, counts.set(key, source && found ? this.#plus(count, source, found) : count));
  }

  #plus({ owner, holdings, total, fingerprints, labels }: Count, source: Source, found: Found): Count {
    const { name } = source;
    const { label } = found.holding;
    const isListed = total < MOST_APART;
    const shared = total === 0 ? this.#oneIn.get(source) : undefined;
    const more = shared ?? { ...holdings, [name]: (Object.hasOwn(holdings, name) ? Number(holdings[name]) : 0) + 1 };
    if (total === 0) this.#oneIn.set(source, more);
    return {
      owner,
      holdings: more,
      total: total + 1,
      fingerprints: isListed ? [fingerprints, found.fingerprint].join(" ") : fingerprints,
      labels: isListed && label && !labels?.includes(label) ? (labels ?? []).concat(label) : labels,
    };
  }

  async findings(
    rules: Readonly<Record<Code, Rule>>,
    accepted: ReadonlyMap<string, AcceptanceResult>,
  ): Promise<Finding[]> {
    const { app, ledger } = this.holders;
    const names = await this.#names();
    return (Object.entries(rules) as [Code, Rule][]).flatMap(([code, { fix, ...rule }]): Finding[] => {
      const id = findingId(app.name, code);
      const accounts: Concerned[] = [];
      for (const [key, count] of this.#counts.get(code) ?? []) {
        this.#counts.get(code)?.delete(key);
        const accountId = count.owner ? null : key;
        const current = accountId === null ? undefined : names.get(accountId);
        // It signed up after the accounts were read.
        if (code.startsWith("deleted-") && current !== undefined) continue;
        const remembered = accountId === null ? undefined : ledger.get(accountId)?.account;
        const own = flat(findingId(app.name, code, key));
        accounts.push({
          id: own,
          accountId,
          name: current ?? count.owner?.value ?? (remembered ? nameOf(remembered) : `id ${key}`),
          holdings: count.holdings,
          labels: count.labels,
          fix: flat(commandFor(fix, app, key, count, current)),
          accepted: covering(accepted.get(own) ?? accepted.get(id), ledger.get(key)?.since ?? 0),
        });
      }
      this.#counts.delete(code);
      if (accounts.length === 0) return [];
      accounts.sort((a, b) => Number(Boolean(a.accepted)) - Number(Boolean(b.accepted)) || (a.name < b.name ? -1 : 1));
      const whole = accounts[0]?.accepted;
      return [{ id, app: app.name, code, ...rule, count: accounts.length, accounts, accepted: whole }];
    });
  }

  async #names(): Promise<Map<string, string>> {
    const ids = new Set<string>();
    for (const counts of this.#counts.values()) {
      for (const [key, { owner }] of counts) if (!owner) ids.add(key);
    }
    const names = new Map<string, string>();
    for (const some of chunks([...ids], 5000)) {
      for (const account of await this.holders.app.accounts.withIds(some)) names.set(account.id, nameOf(account));
    }
    return names;
  }
}

/** V8 keeps a text that was put together as a tree of its parts, which takes three times the room. */
function flat(text: string): string {
  return JSON.parse(JSON.stringify(text));
}

function commandFor(fix: Rule["fix"], app: App, id: string, count: Count, name: string | undefined): string {
  const { owner, holdings, total, fingerprints } = count;
  const where = `--app ${app.name}`;
  if (fix === "verify") return `sessctl verify --fix ${where}`;
  if (owner || (fix === "revoke" && total <= MOST_APART)) {
    return unique(fingerprints.split(" ").slice(1))
      .map((fingerprint) => `sessctl revoke --fingerprint ${fingerprint} ${where}`)
      .join("; ");
  }
  // People choose their own names, so only a harmless one goes into a command.
  const who = /^\w[\w.@+-]*$/.test(name ?? "")
    ? name
    : `${quoted(`${app.name}-${id}`)} --id ${quoted(`${app.name}=${id}`)}`;
  if (fix !== "revoke") return `sessctl ${fix} ${who} ${where}`;
  const kinds = unique(app.sources.flatMap(({ name, kind }) => (Object.hasOwn(holdings, name) ? `--${kind}s` : [])));
  return `sessctl revoke --user ${who} ${kinds.join(" ")} ${where}`;
}
