// Collects the accounts that each finding lists.
import type { Found } from "../../access/who/target.ts";
import { covering, findingId } from "../../model/acceptance.ts";
import { nameOf } from "../../model/account.ts";
import type { App, Source } from "../../model/app.ts";
import type { Owner } from "../../model/holding.ts";
import { unique } from "../../model/lists.ts";
import type { AcceptanceResult } from "../../model/result.ts";
import { quoted } from "../../model/shell.ts";
import type { DiskMap, NewDiskMap } from "../../stores/disk-map.ts";
import type { Holders } from "./holders.ts";
import type { Concerned, Finding } from "./result.ts";
import type { Code, Rule } from "./rules.ts";

/** An account with more credentials than this in a finding has them revoked together. */
const MOST_APART = 3;
const NOBODY: Owner = { by: "name", value: "(no owner)" };

/** It stays the same size however many entries the account has. */
interface Count {
  readonly key: string;
  /** Missing for an account's id, which is the key. */
  readonly owner?: Owner;
  readonly holdings: Readonly<Record<string, number>>;
  readonly total: number;
  readonly fingerprints: readonly string[];
  readonly labels?: readonly string[];
}

/** Which accounts of one app break which rule. */
export class Lists {
  readonly #counts = new Map<Code, DiskMap<Count>>();
  readonly #newMap: NewDiskMap;

  constructor(
    readonly holders: Holders,
    newMap: NewDiskMap,
  ) {
    this.#newMap = newMap;
  }

  add(code: Code, owner: Owner = NOBODY, source?: Source, found?: Found): void {
    const counts = this.#counts.get(code) ?? this.#newMap<Count>();
    this.#counts.set(code, counts);
    const isId = owner.by === "id";
    const key = isId ? owner.value : `${owner.by}:${owner.value}`;
    const count = counts.get(key) ?? { key, owner: isId ? undefined : owner, holdings: {}, total: 0, fingerprints: [] };
    counts.set(key, source && found ? plus(count, source, found) : count);
  }

  async findings(
    rules: Readonly<Record<Code, Rule>>,
    accepted: ReadonlyMap<string, AcceptanceResult>,
  ): Promise<Finding[]> {
    const { name: app } = this.holders.app;
    const findings: Finding[] = [];
    for (const [code, { fix, ...rule }] of Object.entries(rules) as [Code, Rule][]) {
      const accounts = this.#newMap<Concerned>();
      for (const counts of this.#counts.get(code)?.pages() ?? []) {
        for (const each of await this.#concerned(code, fix, counts, accepted)) {
          // By name, with the accepted ones last.
          accounts.set([Number(Boolean(each.accepted)), each.name, each.id].join("\0"), each);
        }
      }
      const [first] = accounts;
      if (!first) continue;
      const id = findingId(app, code);
      findings.push({ id, app, code, ...rule, count: accounts.length, accounts, accepted: first.accepted });
    }
    return findings;
  }

  async #concerned(
    code: Code,
    fix: Rule["fix"],
    counts: readonly Count[],
    accepted: ReadonlyMap<string, AcceptanceResult>,
  ): Promise<Concerned[]> {
    const { app, ledger } = this.holders;
    const ids = counts.flatMap(({ key, owner }) => (owner ? [] : key));
    const accounts = ids.length > 0 ? await app.accounts.withIds(ids) : [];
    const names = new Map(accounts.map((account) => [account.id, nameOf(account)]));
    return counts.flatMap((count) => {
      const { key, owner, holdings, labels } = count;
      const current = owner ? undefined : names.get(key);
      // It signed up after the accounts were read.
      if (code.startsWith("deleted-") && current !== undefined) return [];
      const remembered = owner ? undefined : ledger.get(key)?.account;
      const id = findingId(app.name, code, key);
      const acceptance = accepted.get(id) ?? accepted.get(findingId(app.name, code));
      return {
        id,
        accountId: owner ? null : key,
        name: current ?? owner?.value ?? (remembered ? nameOf(remembered) : `id ${key}`),
        holdings,
        labels,
        fix: commandFor(fix, app, count, current),
        accepted: covering(acceptance, ledger.get(key)?.since ?? 0),
      };
    });
  }
}

function plus({ key, owner, holdings, total, fingerprints, labels }: Count, { name }: Source, found: Found): Count {
  const { label } = found.holding;
  const isListed = total < MOST_APART;
  return {
    key,
    owner,
    holdings: { ...holdings, [name]: (Object.hasOwn(holdings, name) ? Number(holdings[name]) : 0) + 1 },
    total: total + 1,
    fingerprints: isListed ? [...fingerprints, found.fingerprint] : fingerprints,
    labels: isListed && label ? unique([...(labels ?? []), label]) : labels,
  };
}

function commandFor(fix: Rule["fix"], app: App, count: Count, name: string | undefined): string {
  const { key: id, owner, holdings, total, fingerprints } = count;
  const where = `--app ${app.name}`;
  if (fix === "verify") return `sessctl verify --fix ${where}`;
  if (owner || (fix === "revoke" && total <= MOST_APART)) {
    return unique(fingerprints)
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
