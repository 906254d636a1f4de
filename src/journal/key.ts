// The journal's secret key: making it, loading it and signing with it.
import { createHmac, randomBytes } from "node:crypto";
import { linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { codeOf, Refusal } from "../model/errors.ts";
import { Secret } from "../model/secret.ts";

const SHORTEST = 16;
/** Cut before it is text, since a slice of a string would keep the whole HMAC in memory. */
const FINGERPRINT_BYTES = 8;

/** An HMAC in hex. Each purpose has its own, so that a fingerprint can never pass for a link of the chain. */
export type Sign = (purpose: "check" | "fingerprint" | "entry" | "mark", ...lines: string[]) => string;

export function signer(key: Secret): Sign {
  const bytes = Buffer.from(key.reveal().trim());
  if (bytes.length < SHORTEST) {
    throw new Refusal(`the journal's key needs at least ${SHORTEST} characters; make one with: openssl rand -hex 32`);
  }
  return (purpose, ...lines) => {
    const hmac = createHmac("sha256", bytes).update(purpose);
    for (const line of lines) hmac.update("\n").update(line);
    return hmac.digest().toString("hex", 0, purpose === "fingerprint" ? FINGERPRINT_BYTES : undefined);
  };
}

export function newKey(): Secret {
  return new Secret(randomBytes(32).toString("hex"));
}

export function readKey(path: string): Secret | undefined {
  try {
    return new Secret(readFileSync(path, "utf8"));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** The file appears whole or not at all, and of two first runs both end up with the same key. */
export function createKey(path: string): Secret {
  const draft = `${path}.${randomBytes(6).toString("hex")}`;
  try {
    writeFileSync(draft, `${newKey().reveal()}\n`, { mode: 0o600, flag: "wx", flush: true });
    linkSync(draft, path);
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
  } finally {
    rmSync(draft, { force: true });
  }
  return new Secret(readFileSync(path, "utf8"));
}
