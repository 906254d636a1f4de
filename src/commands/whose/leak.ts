// One leaked string, in every form that one app could have stored it in.
import type { Secret } from "../../model/secret.ts";
import type { Salt } from "../../model/stored.ts";
import { saltedForms, unsaltedForms } from "./hashes.ts";
import type { AppKeys } from "./keys.ts";
import { type Unwrapped, unwrap } from "./unwrap.ts";

export interface Line {
  readonly line: number;
  readonly text: Secret;
}

/** A slow hash is tried only on what could be a whole random token. */
const WHOLE_TOKEN = /^[\w+/.~-]{16,128}=*$/;

export class Leak {
  readonly line: number;
  readonly unwrapped: Unwrapped;
  /** Each form that needs no salt, with the piece that it was made from. */
  readonly forms = new Map<string, string>();
  /** The pieces that have not been found yet, and so are worth a slow hash. */
  readonly #unplaced: Set<string>;

  constructor({ line, text }: Line, keys: AppKeys) {
    this.line = line;
    this.unwrapped = unwrap(text.reveal(), keys);
    const { pieces, named } = this.unwrapped;
    for (const piece of pieces) for (const form of unsaltedForms(piece, keys.all)) this.forms.set(form, piece);
    for (const claim of named) this.forms.set(claim, claim);
    this.#unplaced = new Set([...pieces].filter((piece) => WHOLE_TOKEN.test(piece)));
  }

  place(piece: string): void {
    this.#unplaced.delete(piece);
  }

  /** The forms under one salt of the pieces that `mayBe` lets through, each with its piece. */
  async salted(salt: Salt, mayBe: (piece: string) => boolean): Promise<Map<string, string>> {
    const forms = new Map<string, string>();
    for (const piece of [...this.#unplaced].filter(mayBe)) {
      for (const form of await saltedForms(piece, salt)) forms.set(form, piece);
    }
    return forms;
  }

  /** True for a piece that is only a JWT's word for which entry it belongs to. */
  isClaim(piece: string): true | undefined {
    return this.unwrapped.named.has(piece) || undefined;
  }
}
