// Keeps secrets out of output and out of the journal.
/** Text that must not be printed or stored. Private fields reach neither JSON, nor a template, nor `inspect`. */
export class Secret {
  readonly #text: string;

  constructor(text: string) {
    this.#text = text;
  }

  /** For the store that the secret came from, and for the fingerprint. Nothing else calls this. */
  reveal(): string {
    return this.#text;
  }
}
