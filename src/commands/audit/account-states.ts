/** "offboard" and "contain" mean that the ledger has the account as closed. */
const STATES = ["deleted", "user", "admin", "disabled", "offboard", "contain"] as const;
export type AccountState = (typeof STATES)[number];

const SERIAL = /^(0|[1-9]\d{0,6})$/;

/** The state of each account, by id. Serial numbers, which most apps use, take one byte each. */
export class AccountStates {
  /** Pages that are never written take no memory. */
  readonly #serials = new Uint8Array(10_000_000);
  readonly #others = new Map<string, AccountState>();

  set(id: string, state: AccountState): void {
    if (SERIAL.test(id)) this.#serials[Number(id)] = STATES.indexOf(state);
    else this.#others.set(id, state);
  }

  get(id: string): AccountState {
    return (SERIAL.test(id) ? STATES[this.#serials[Number(id)] ?? 0] : this.#others.get(id)) ?? "deleted";
  }
}
