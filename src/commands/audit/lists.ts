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

/** It stays the same size however many entries the account has. */
interface Count {
  readonly owner: Owner;
  readonly holdings: Record<string, number>;
  total: number;
  fingerprints: readonly string[];
  labels?: readonly string[];
}

/** Which accounts of one app break which rule. */
export class Lists {
  readonly #counts = new Map<Code, Map<string, Count>>();

  constructor(readonly holders: Holders) {}

  add(code: Code, owner: Owner = NOBODY, source?: Source, found?: Found): void {
    const counts = this.#counts.get(code) ?? new Map<string, Count>();
    const key = owner.by === "id" ? owner.value : `${owner.by}:${owner.value}`;
    const count = counts.get(key) ?? { owner, holdings: {}, total: 0, fingerprints: [] };
    this.#counts.set(code, counts.set(key, count));
    if (!source || !found) return;
    const { holdings, labels = [] } = count;
    holdings[source.name] = (Object.hasOwn(holdings, source.name) ? Number(holdings[source.name]) : 0) + 1;
    if (++count.total > MOST_APART) return;
    count.fingerprints = count.fingerprints.concat(found.fingerprint);
    const { label } = found.holding;
    if (label && !labels.includes(label)) count.labels = labels.concat(label);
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
        const accountId = count.owner.by === "id" ? key : null;
        const current = accountId === null ? undefined : names.get(accountId);
        // It signed up after the accounts were read.
        if (code.startsWith("deleted-") && current !== undefined) continue;
        const remembered = accountId === null ? undefined : ledger.get(accountId)?.account;
        const own = findingId(app.name, code, key);
        accounts.push({
          id: own,
          accountId,
          name: current ?? (accountId === null ? count.owner.value : remembered ? nameOf(remembered) : `id ${key}`),
          holdings: count.holdings,
          labels: count.labels,
          fix: commandFor(fix, app, count, current),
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
      for (const { owner } of counts.values()) if (owner.by === "id") ids.add(owner.value);
    }
    const names = new Map<string, string>();
    for (const some of chunks([...ids], 5000)) {
      for (const account of await this.holders.app.accounts.withIds(some)) names.set(account.id, nameOf(account));
    }
    return names;
  }
}

function commandFor(fix: Rule["fix"], app: App, count: Count, name: string | undefined): string {
  const { owner, holdings, total, fingerprints } = count;
  const where = `--app ${app.name}`;
  if (fix === "verify") return `sessctl verify --fix ${where}`;
  if (owner.by !== "id" || (fix === "revoke" && total <= MOST_APART)) {
    return unique(fingerprints)
      .map((fingerprint) => `sessctl revoke --fingerprint ${fingerprint} ${where}`)
      .join("; ");
  }
  // People choose their own names, so only a harmless one goes into a command.
  const who = /^\w[\w.@+-]*$/.test(name ?? "")
    ? name
    : `${quoted(`${app.name}-${owner.value}`)} --id ${quoted(`${app.name}=${owner.value}`)}`;
  if (fix !== "revoke") return `sessctl ${fix} ${who} ${where}`;
  const kinds = unique(app.sources.flatMap(({ name, kind }) => (Object.hasOwn(holdings, name) ? `--${kind}s` : [])));
  return `sessctl revoke --user ${who} ${kinds.join(" ")} ${where}`;
}
