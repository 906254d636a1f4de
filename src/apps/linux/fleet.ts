// The hosts of one entry. They share what they know of keys, since a person's key may be on a host without their account.
import { SECOND, waitAtMost } from "../../kit/index.ts";
import { Claims } from "./claims.ts";
import type { Host } from "./host.ts";
import type { Options } from "./options.ts";
import { View } from "./view.ts";

/** How long a host that has answered waits for the others before it is locked. */
const TIMEOUT = SECOND;

/** A reading of one host, with what all of them say about keys. */
export interface Survey {
  readonly view: View;
  readonly claims: Claims;
}

export class Fleet {
  readonly #firstReadings: Promise<unknown>[] = [];
  readonly #views = new Map<Host, View>();
  #claims: Claims | undefined;

  constructor(readonly options: Options) {}

  async join(host: Host): Promise<void> {
    const first = this.survey(host);
    this.#firstReadings.push(first);
    await first;
    await waitAtMost(TIMEOUT, this.allAnswered());
  }

  /** A host that cannot be read makes its own verdict unknown. */
  async allAnswered(): Promise<void> {
    await Promise.allSettled(this.#firstReadings);
  }

  async survey(host: Host): Promise<Survey> {
    const snapshot = await host.read();
    let view = this.#views.get(host);
    if (view?.snapshot !== snapshot) {
      view = new View(host, snapshot, this.options);
      this.#views.set(host, view);
      this.#claims = undefined;
    }
    this.#claims ??= new Claims([...this.#views.values()]);
    return { view, claims: this.#claims };
  }
}
