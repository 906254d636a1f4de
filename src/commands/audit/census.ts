// Counts one source's entries for `audit`.
import type { Source } from "../../model/app.ts";
import { type Holding, hasExpired } from "../../model/holding.ts";
import { formatDuration, iso } from "../../model/time.ts";
import type { Draft } from "./result.ts";

/** What one pass over a source saw, whoever the entries belong to. */
export class Census {
  entries = 0;
  /** Files that everybody has the right to read. */
  readable = 0;
  /** The longest that an unexpired entry lasts, from its start where that is known. */
  longestLife = 0;
  /** The same for entries that end however much they are used. */
  longestAbsolute = 0;
  #expired = 0;
  #pastAbsolute = 0;
  #oldest = Infinity;
  #misdated = 0;
  #misdatedField = "";

  constructor(readonly source: Source) {}

  see(holding: Holding, now: number): void {
    const { startedAt, expiresAt = Infinity, absoluteAt, misdated, worldReadable, vague } = holding;
    this.entries++;
    if (worldReadable) this.readable++;
    if (misdated !== undefined) {
      this.#misdated++;
      this.#misdatedField = misdated;
    } else if (hasExpired(holding, now)) {
      this.#expired++;
      this.#oldest = Math.min(this.#oldest, expiresAt);
      if (absoluteAt === expiresAt) this.#pastAbsolute++;
    } else {
      const from = vague ? now : (startedAt ?? now);
      this.longestLife = Math.max(this.longestLife, expiresAt - from);
      if (absoluteAt !== undefined) this.longestAbsolute = Math.max(this.longestAbsolute, absoluteAt - from);
    }
  }

  async drafts(app: string, now: number): Promise<Draft[]> {
    const { name, purge } = this.source;
    const drafts: Draft[] = [];
    if (this.#expired > 0) {
      drafts.push({
        code: "expired",
        about: name,
        severity: purge ? "low" : "info",
        summary: `Expired and still stored in ${name}: ${amount(this.#expired)}${await this.#causes()}. The oldest ended ${formatDuration(now - this.#oldest)} ago.`,
        remedy: purge ? "Purge from cron." : "Purge leaves this source alone. Use the app's own clean-up.",
        fix: purge && `sessctl purge --app ${app}`,
        count: this.#expired,
        oldest: iso(this.#oldest),
      });
    }
    if (this.#misdated > 0) {
      drafts.push({
        code: "misdated",
        about: name,
        severity: "medium",
        summary: `The field ${this.#misdatedField} is no plausible date in ${amount(this.#misdated)} of ${name}.`,
        remedy: "Check the unit that the mapping gives for that field.",
        fix: `sessctl doctor --app ${app}`,
        count: this.#misdated,
      });
    }
    return drafts;
  }

  async #causes(): Promise<string> {
    const limits = this.source.kind === "session" ? await this.source.limits?.() : undefined;
    const idle = limits?.idle === undefined ? 0 : this.#expired - this.#pastAbsolute;
    const causes = Object.entries({ idle, absolute: this.#pastAbsolute }).flatMap(([limit, count]) =>
      limits && count > 0 ? `${count.toLocaleString("en-US")} past the ${limit} limit` : [],
    );
    return causes.length > 0 ? ` (${causes.join(", ")})` : "";
  }
}

function amount(count: number): string {
  return `${count.toLocaleString("en-US")} ${count === 1 ? "entry" : "entries"}`;
}
