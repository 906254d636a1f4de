// Looks for leaked strings among one app's sessions and tokens, and among those that the journal has as revoked.
import { credentialOf } from "../../access/close/traces.ts";
import type { Source } from "../../model/app.ts";
import { type Env, stopIfInterrupted } from "../../model/env.ts";
import { type Entry, hasExpired, isUnreadable } from "../../model/holding.ts";
import type { Revoked } from "../../model/journal.ts";
import { groupBy, unique } from "../../model/lists.ts";
import { Secret } from "../../model/secret.ts";
import { type Stored, storedOf } from "../../model/stored.ts";
import type { Leak } from "./leak.ts";

export interface Hit {
  readonly leak: Leak;
  readonly piece: string;
  readonly source: Source;
  readonly entry: Entry;
}

export interface Salted extends Pick<Hit, "source" | "entry"> {
  readonly stored: Stored;
}

/** One pass over a source. Entries with a salted hash are set aside, because trying them is slow. */
export async function searchSource(
  env: Env,
  source: Source,
  leaks: readonly Leak[],
): Promise<{ hits: Hit[]; salted: Salted[] }> {
  const wanted = groupBy(
    leaks.flatMap((leak) => [...leak.forms].map(([form, piece]) => ({ leak, form, piece }))),
    ({ form }) => form,
  );
  const hits: Hit[] = [];
  const salted: Salted[] = [];
  for await (const entry of source.scan("everyone")) {
    stopIfInterrupted(env);
    const stored = storedOf(entry);
    for (const value of stored.values) {
      for (const { leak, piece } of wanted.get(value.reveal()) ?? []) hits.push({ leak, piece, source, entry });
    }
    if (stored.salts.length > 0 && !hasExpired(entry, env.now())) salted.push({ source, entry, stored });
  }
  const own = [...groupBy(hits, ({ piece }) => piece).values()].filter(isOnePersons).flat();
  for (const { leak, piece } of own) leak.place(piece);
  return { hits: own, salted };
}

/** A value that several people's entries share is no secret of theirs. A public key may well open several accounts. */
function isOnePersons(hits: readonly Hit[]): boolean {
  const secrets = hits.flatMap(({ entry }) => (isUnreadable(entry) || entry.publicKey ? [] : entry));
  return unique(secrets.map(({ owners }) => JSON.stringify(owners))).length <= 1;
}

export async function searchSalted(env: Env, salted: readonly Salted[], leaks: readonly Leak[]): Promise<Hit[]> {
  const hits: Hit[] = [];
  for (const { source, entry, stored } of salted) {
    for (const { ends, ...salt } of stored.salts) {
      for (const leak of leaks) {
        await yieldToSignals(env);
        const forms = await leak.salted(salt, (piece) => piece.endsWith(ends?.reveal() ?? ""));
        for (const piece of stored.values.flatMap((value) => forms.get(value.reveal()) ?? [])) {
          hits.push({ leak, piece, source, entry });
          leak.place(piece);
        }
      }
    }
  }
  return hits;
}

/** The journal's records of the credentials that a string is part of. */
export async function searchRevoked(
  env: Env,
  app: string,
  leak: Leak,
): Promise<(Revoked & { readonly unverified?: true })[]> {
  const { journal } = env;
  const fingerprintOf = (text: string): string => journal.fingerprint(new Secret(text));
  const credentials = new Map<string, string>();
  const lookUp = async (forms: ReadonlyMap<string, string>): Promise<void> => {
    const pieces = new Map([...forms].map(([form, piece]) => [fingerprintOf(form), piece]));
    for (const record of await journal.findRevoked(app, [...pieces.keys()])) {
      const piece = pieces.get(record.fingerprint) ?? "";
      credentials.set(credentialOf(record), piece);
      leak.place(piece);
    }
  };
  await lookUp(leak.forms);
  for (const { tail, ...salt } of await journal.salts.list(app)) {
    if (hasExpired(salt, env.now())) continue;
    await yieldToSignals(env);
    await lookUp(
      await leak.salted(salt, (piece) => !tail || fingerprintOf(piece.slice(-tail.length)) === tail.fingerprint),
    );
  }
  const records = await journal.findRevoked(app, [...credentials.keys()]);
  return records
    .filter((record) => credentialOf(record) === record.fingerprint)
    .map((record) => ({ ...record, unverified: leak.isClaim(credentials.get(record.fingerprint) ?? "") }));
}

/** Slow hashes keep the process busy, so Ctrl-C is heard only between two. */
async function yieldToSignals(env: Env): Promise<void> {
  await new Promise(setImmediate);
  stopIfInterrupted(env);
}
