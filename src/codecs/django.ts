// Decodes Django's session data.
import { inflate } from "./inflate.ts";
import { parseJson } from "./json.ts";
import { isPickle, unpickle } from "./pickle.ts";
import { DecodeError, isMap, type Value } from "./value.ts";

/** `payload:timestamp:signature`. The signature is not checked: that needs the app's secret, and the owner does not. */
export function decodeDjango(text: string): Value {
  if (text === "") return {};
  const session = deserialize(payloadOf(text));
  if (!isMap(session)) throw new DecodeError("not a Django session: the payload is not a map");
  return session;
}

/** SESSION_SERIALIZER could be pickle until Django 5. */
function deserialize(payload: Buffer): Value {
  return isPickle(payload) ? unpickle(payload) : parseJson(payload.toString());
}

function payloadOf(text: string): Buffer {
  const end = text.indexOf(":");
  if (end > 0 && text.includes(":", end + 1)) {
    if (text.startsWith(".")) return inflate(Buffer.from(text.slice(1, end), "base64url"));
    return Buffer.from(text.slice(0, end), "base64url");
  }
  // Before Django 3.1: base64 of `sha1:payload`.
  const legacy = Buffer.from(text, "base64");
  if (/^[0-9a-f]{40}:/.test(legacy.toString("latin1", 0, 41))) return legacy.subarray(41);
  throw new DecodeError("not a Django session: expected payload:timestamp:signature");
}
