/** "offboard" and "contain" mean that the ledger has the account as closed. */
const STANDINGS = ["deleted", "user", "admin", "disabled", "offboard", "contain"] as const;
export type Standing = (typeof STANDINGS)[number];

const SERIAL = /^(0|[1-9]\d{0,6})$/;

/** How each account stands, by id. Serial numbers, which most apps use, take one byte each. */
export class Standings {
  /** Pages that are never written take no memory. */
  readonly #serials = new Uint8Array(10_000_000);
  readonly #others = new Map<string, Standing>();

  set(id: string, standing: Standing): void {
    if (SERIAL.test(id)) this.#serials[Number(id)] = STANDINGS.indexOf(standing);
    else this.#others.set(id, standing);
  }

  get(id: string): Standing {
    return (SERIAL.test(id) ? STANDINGS[this.#serials[Number(id)] ?? 0] : this.#others.get(id)) ?? "deleted";
  }
}
