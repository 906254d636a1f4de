// Whose each SSH key is. A key is a person's if it is in their file and in no colleague's, on any host of the entry.
import { groupBy, unique } from "../../kit/index.ts";
import { type Key, keyIn, type Login } from "./snapshot.ts";
import { type Holder, keysOnly, type View } from "./view.ts";

export class Claims {
  /** By fingerprint: the people who have it in their files now, or have logged in with a certificate for it. */
  readonly #holding = new Map<string, Set<string>>();
  /** By fingerprint: the people from whom sessctl took it as theirs alone. */
  readonly #taken = new Map<string, Set<string>>();
  readonly #nobodys = new Set<string>();
  readonly #keys = new Map<string, Key>();

  constructor(views: readonly View[]) {
    for (const view of views) {
      for (const fingerprint of [...view.options.sharedKeys, ...keysInUse(view)]) this.#nobodys.add(fingerprint);
      const certified = groupBy(view.snapshot.certified.filter(isOwnCertificate), ({ account }) => account);
      for (const person of view.holders.filter((holder) => view.isPerson(holder))) {
        const own = person === view.users.get(person.name) ? view.keysOf(person) : [];
        const taken = view.recorded(person, "key").flatMap((line) => keyIn(line) ?? []);
        for (const key of [...own, ...taken]) this.#keys.set(key.fingerprint, key);
        for (const { fingerprint, isAuthority } of own) if (isAuthority) this.#nobodys.add(fingerprint);
        for (const { fingerprint } of taken) add(this.#taken, fingerprint, person.name);
        for (const { fingerprint } of [...own, ...(certified.get(person.name) ?? [])]) {
          if (fingerprint) add(this.#holding, fingerprint, person.name);
        }
      }
    }
  }

  /** Undefined where it is nobody's, or may be more than one person's. */
  ownerOf(fingerprint: string): string | undefined {
    if (this.#nobodys.has(fingerprint)) return undefined;
    const [only, ...others] = this.#holding.get(fingerprint) ?? this.#taken.get(fingerprint) ?? [];
    return others.length === 0 ? only : undefined;
  }

  /** The key's owner on one host, whether or not they have an account there. */
  holderOf(view: View, fingerprint: string): Holder | undefined {
    const name = this.ownerOf(fingerprint);
    if (name === undefined) return undefined;
    return view.holders.find((holder) => holder.name === name) ?? keysOnly(name);
  }

  /** The whole key is missing where only a log has shown its fingerprint. */
  keysOf(name: string): { fingerprint: string; key?: Key }[] {
    return unique([...this.#holding.keys(), ...this.#taken.keys()])
      .filter((fingerprint) => this.ownerOf(fingerprint) === name)
      .map((fingerprint) => ({ fingerprint, key: this.#keys.get(fingerprint) }));
  }
}

/** The keys that sessctl may have logged in with. Unless ssh or sshd has said which, that is any key of its account. */
export function keysInUse(view: View): string[] {
  const { host, snapshot, ownProcesses } = view;
  if (host.keyInUse) return [host.keyInUse];
  if (!host.isOverSsh && !ownProcesses.some(({ name }) => name.startsWith("sshd"))) return [];
  const own = snapshot.connections.find(({ pids }) => ownProcesses.some(({ pid }) => pids.includes(pid)));
  const login = snapshot.logins.find(({ peer }) => peer === own?.peer);
  if (login) return login.fingerprint ? [login.fingerprint] : [];
  const accounts = snapshot.users.filter((user) => view.isInUse(user));
  return accounts.flatMap((user) => view.keysOf(user)).map(({ fingerprint }) => fingerprint);
}

/** A colleague's certificate may be valid for this account too, so the authority must have issued it to this name. */
function isOwnCertificate({ account, certificateId }: Login): boolean {
  return certificateId?.split("@")[0] === account;
}

function add(sets: Map<string, Set<string>>, key: string, name: string): void {
  sets.set(key, (sets.get(key) ?? new Set<string>()).add(name));
}
