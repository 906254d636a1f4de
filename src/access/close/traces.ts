// Lets `whose` know a revoked credential again where its fingerprint does not follow from the leaked string alone.
import type { Env } from "../../model/env.ts";
import type { JournalWriter, Revoked } from "../../model/journal.ts";
import { storedOf } from "../../model/stored.ts";
import type { Found } from "../who/target.ts";

/** In place of its owners, a trace has this and the fingerprint of the credential that it is part of. */
const PART_OF = "part of ";

/** A fingerprint of each stored value. It journals the salts that lead from a secret to those values. */
export async function tracesOf(
  journal: JournalWriter,
  env: Env,
  app: string,
  revoked: readonly Found[],
): Promise<Revoked[]> {
  const traces: Revoked[] = [];
  for (const { fingerprint, holding } of revoked) {
    const { values, salts } = storedOf(holding);
    const expiresAt = holding.absoluteAt ?? holding.expiresAt;
    for (const value of values.filter((each) => each.reveal() !== holding.key.reveal())) {
      traces.push({
        fingerprint: env.journal.fingerprint(value),
        owners: PART_OF + fingerprint,
        at: env.now(),
        expiresAt,
      });
    }
    for (const [index, { ends, ...salt }] of salts.entries()) {
      const tail = ends && { length: ends.reveal().length, fingerprint: env.journal.fingerprint(ends) };
      await journal.salts.put(app, `${fingerprint}/${index}`, { ...salt, tail, expiresAt });
    }
  }
  return traces;
}

/** The fingerprint of the credential that a record is about. */
export function credentialOf({ fingerprint, owners }: Revoked): string {
  return owners.startsWith(PART_OF) ? owners.slice(PART_OF.length) : fingerprint;
}
