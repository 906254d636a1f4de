// Decodes and decrypts Laravel's sessions and cookies.
import { type CipherGCMTypes, createDecipheriv, createHmac } from "node:crypto";
import { parseJson } from "./json.ts";
import { decodePhpValue } from "./php.ts";
import { PhpReader, refuseIgbinary } from "./php-reader.ts";
import { DecodeError, isMap, type Value, type ValueMap } from "./value.ts";

/** What Laravel's Encrypter writes. Under CBC `mac` is set; under GCM, `tag`. */
type Envelope = { iv: string; value: string; mac: string; tag?: Value };

/** The most that Laravel applies: the driver's base64 or serialize(), then base64, the envelope and serialize(). */
const MAX_WRAPPINGS = 4;

/** A session from any driver. `keys` are the raw bytes of APP_KEY and of any APP_PREVIOUS_KEYS. */
export function decodeLaravel(stored: Buffer, keys: readonly Buffer[]): Value {
  if (stored.length === 0) return {};
  let bytes = stored;
  for (let wrappings = 0; wrappings <= MAX_WRAPPINGS; wrappings++) {
    const start = bytes.toString("latin1", 0, 2);
    if (start === "a:") return { ...(decodePhpValue(bytes) as ValueMap) };
    if (start === "[]" && bytes.length === 2) return {};
    if (start === "s:") bytes = unserializeBytes(bytes);
    else if (start.startsWith("{")) {
      const json = parseJson(bytes.toString());
      if (!isEnvelope(json)) return json;
      bytes = decrypt(json, keys);
    } else if (/^[A-Za-z0-9+/]{2}$/.test(start)) bytes = Buffer.from(bytes.toString("latin1"), "base64");
    else break;
  }
  refuseIgbinary(bytes);
  throw new DecodeError("not a Laravel session: expected a PHP array or JSON, plain, in base64 or encrypted");
}

/** A cookie, or anything else from Laravel's Encrypter. Undefined unless it is that, and under this key. */
export function openLaravel(text: string, key: Buffer): Buffer | undefined {
  try {
    const json = parseJson(Buffer.from(text, "base64").toString());
    return isEnvelope(json) ? decryptWith(json, key) : undefined;
  } catch {
    return undefined;
  }
}

/** The string stays bytes, because the lengths inside it count bytes. */
function unserializeBytes(bytes: Buffer): Buffer {
  const reader = new PhpReader(bytes);
  reader.expect("s:");
  const length = reader.count();
  reader.expect('"');
  const content = reader.take(length);
  reader.expect('";');
  reader.expectEnd();
  return content;
}

function isEnvelope(json: Value): json is Envelope {
  // Every session has a _token, whatever other keys the app puts there.
  return (
    isMap(json) && !("_token" in json) && [json.iv, json.value, json.mac].every((part) => typeof part === "string")
  );
}

function decrypt(envelope: Envelope, keys: readonly Buffer[]): Buffer {
  if (keys.length === 0) throw new DecodeError("the session is encrypted, and no APP_KEY was given");
  for (const key of keys) {
    try {
      return decryptWith(envelope, key);
    } catch {
      // The next key may fit.
    }
  }
  throw new DecodeError("the session is encrypted, and the APP_KEY given is the wrong key or the entry is damaged");
}

function decryptWith({ iv, value, mac, tag }: Envelope, key: Buffer): Buffer {
  const cipher = `aes-${key.length * 8}`;
  const ivBytes = Buffer.from(iv, "base64");
  if (typeof tag === "string" && tag !== "") {
    const gcm = createDecipheriv(`${cipher}-gcm` as CipherGCMTypes, key, ivBytes, { authTagLength: 16 });
    gcm.setAuthTag(Buffer.from(tag, "base64"));
    return Buffer.concat([gcm.update(value, "base64"), gcm.final()]);
  }
  if (createHmac("sha256", key).update(iv).update(value).digest("hex") !== mac) throw new DecodeError("wrong MAC");
  const cbc = createDecipheriv(`${cipher}-cbc`, key, ivBytes);
  return Buffer.concat([cbc.update(value, "base64"), cbc.final()]);
}
