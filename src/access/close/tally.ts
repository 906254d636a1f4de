import type { Found } from "../who/target.ts";

/** How many holdings of one source a result lists. The counts are always whole. */
const MOST_LISTED = 1000;

/** What the passes over one source saw of one target. */
export class Tally {
  /** Seen again, or for the first time, after the first sweep. */
  returned = 0;
  /** What the last pass saw. Undefined while nothing has been read since the last edit. */
  remaining: number | undefined;
  listed: Found[] = [];
  revokedAt: number | undefined;
  checkedAt: number | undefined;
  /** Whether each holding has been revoked. Numbers take a fraction of the memory that text would. */
  readonly #seen = new Map<number, boolean>();
  #revoked = 0;
  #inPass = 0;
  #edited = false;
  #ended = false;
  #swept = false;

  get found(): number {
    return this.#seen.size;
  }

  get removed(): number {
    return Math.max(0, Math.min(this.#revoked, this.found - (this.remaining ?? 0)));
  }

  /** No earlier pass has revoked what it found, or found nothing. */
  get isFirstSweep(): boolean {
    return !this.#swept;
  }

  begin(): void {
    this.#swept ||= this.#ended && (this.#edited || this.remaining === 0);
    this.#ended = false;
    this.remaining = undefined;
    this.listed = [];
    this.#inPass = 0;
    this.#edited = false;
  }

  see(found: Found): void {
    const key = keyOf(found);
    if (this.#swept && this.#seen.get(key) !== false) this.returned++;
    if (this.#seen.get(key)) this.#revoked--;
    this.#seen.set(key, false);
    if (this.#inPass++ < MOST_LISTED) this.listed.push(found);
  }

  end(now: number): void {
    this.#ended = true;
    if (this.#edited) return;
    this.remaining = this.#inPass;
    this.checkedAt = now;
  }

  revoked(found: Found, now: number): void {
    const key = keyOf(found);
    if (!this.#seen.get(key)) this.#revoked++;
    this.#seen.set(key, true);
    this.revokedAt = now;
    this.remaining = undefined;
    this.listed = [];
    this.#edited = true;
  }
}

function keyOf({ fingerprint }: Found): number {
  return Number.parseInt(fingerprint.slice(0, 13), 16);
}
