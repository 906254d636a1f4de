// The forms in which apps store a secret: the usual digests, and the salted schemes.
import { createHash, createHmac, pbkdf2Sync } from "node:crypto";
import { blake2b } from "@noble/hashes/blake2";
import { hash as bcrypt } from "bcryptjs";
import type { Salt } from "../../model/stored.ts";

const DIGESTS = ["md5", "sha1", "sha256", "sha384", "sha512"];
/** Stored with its dashes or without, by the database. */
const UUID = /^([\da-f]{8})-?([\da-f]{4})-?([\da-f]{4})-?([\da-f]{4})-?([\da-f]{12})$/i;
const PHPASS_DIGITS = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
/** No app makes its users wait for more, and a damaged row must not hold up the search. */
const MOST_ROUNDS = 2 ** 22;
const BCRYPT_COST = /^\$2.\$(0[4-9]|1[0-5])\$/;

/** Every form that needs no salt. `keys` are the app's, which some apps add to the secret. */
export function unsaltedForms(secret: string, keys: readonly Buffer[]): string[] {
  const text = Buffer.from(secret);
  const encoding = /^([\da-f]{2})+$/i.test(secret) ? "hex" : "base64";
  const decoded = /^[\w+/-]{16,}=*$/.test(secret) ? [Buffer.from(secret, encoding)] : [];
  const digests = [
    ...decoded,
    ...[text, ...decoded].flatMap((bytes) => DIGESTS.map((name) => createHash(name).update(bytes).digest())),
    ...keys.flatMap((key) => [sha256(text, key), createHmac("sha256", key).update(text).digest()]),
  ];
  const uuids = UUID.test(secret) ? ["$1$2$3$4$5", "$1-$2-$3-$4-$5"].map((form) => secret.replace(UUID, form)) : [];
  return [secret, ...uuids, wordpressFastHash(text), ...digests.flatMap(spellings)];
}

/** What the store would hold for this secret under this salt. */
export async function saltedForms(secret: string, { scheme, salt, rounds = 1, bytes = 32 }: Salt): Promise<string[]> {
  const isBearable = rounds >= 1 && rounds <= MOST_ROUNDS;
  switch (scheme) {
    case "bcrypt":
      return BCRYPT_COST.test(salt) ? [salt + (await bcrypt(secret, `$2b${salt.slice(3)}`)).slice(salt.length)] : [];
    case "phpass":
      return phpass(secret, salt);
    case "pbkdf2-sha256":
      return isBearable ? spellings(pbkdf2Sync(secret, salt, rounds, bytes, "sha256")) : [];
    case "mediawiki":
      return isBearable ? spellings(pbkdf2Sync(secret, Buffer.from(salt, "base64"), rounds, 64, "sha512")) : [];
    case "jupyterhub": {
      const hash = createHash("sha512").update(salt);
      for (let round = 0; round < Math.min(rounds, MOST_ROUNDS); round++) hash.update(secret);
      return [hash.digest("hex")];
    }
    case "sha256(salt+secret)":
      return spellings(sha256(salt, secret));
    case "sha256(secret+salt)":
      return spellings(sha256(secret, salt));
  }
}

function sha256(first: string | Buffer, second: string | Buffer): Buffer {
  return createHash("sha256").update(first).update(second).digest();
}

function spellings(digest: Buffer): string[] {
  const hex = digest.toString("hex");
  return [hex, hex.toUpperCase(), digest.toString("base64"), digest.toString("base64url")];
}

/** Application passwords and reset keys since WordPress 6.8. */
function wordpressFastHash(secret: Buffer): string {
  const digest = blake2b(secret, { key: Buffer.from("wp_fast_hash_6.8+"), dkLen: 30 });
  return `$generic$${Buffer.from(digest).toString("base64url")}`;
}

/** `setting` is `$P$`, a digit for the number of rounds, and the salt. */
function phpass(secret: string, setting: string): string[] {
  const rounds = 2 ** PHPASS_DIGITS.indexOf(setting.charAt(3));
  if (rounds > MOST_ROUNDS) return [];
  let digest = createHash("md5").update(setting.slice(4)).update(secret).digest();
  for (let round = 0; round < rounds; round++) digest = createHash("md5").update(digest).update(secret).digest();
  // Its digits hold six bits each, the lowest first.
  const number = BigInt(`0x${digest.reverse().toString("hex")}`);
  const digits = Array.from({ length: 22 }, (_, index) => PHPASS_DIGITS[Number((number >> BigInt(6 * index)) & 63n)]);
  return [setting + digits.join("")];
}
