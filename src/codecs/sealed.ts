// Opens the encrypted tokens of Passport and Auth.js. Each function gives undefined unless the key is the right one.
import { createDecipheriv, createHash, createHmac, hkdfSync, pbkdf2Sync } from "node:crypto";

const DEFUSE = /^def50200(?:[\da-f]{2}){80,}$/;
const DIRECT_JWE = /^(eyJ[\w-]+)\.\.([\w-]{22})\.([\w-]+)\.([\w-]{43})$/;
/** Auth.js derives the key from the cookie's name. */
const AUTHJS_COOKIES = ["authjs.session-token", "__Secure-authjs.session-token"];

/** defuse/php-encryption under a password, as in Passport's refresh tokens and codes. */
export function openDefuse(text: string, password: Buffer): Buffer | undefined {
  if (!DEFUSE.test(text)) return undefined;
  const bytes = Buffer.from(text, "hex");
  const salt = bytes.subarray(4, 36);
  const root = pbkdf2Sync(createHash("sha256").update(password).digest(), salt, 100_000, 32, "sha256");
  const keyFor = (use: string): Buffer => Buffer.from(hkdfSync("sha256", root, salt, `DefusePHP|V2|KeyFor${use}`, 32));
  const mac = createHmac("sha256", keyFor("Authentication")).update(bytes.subarray(0, -32)).digest();
  if (!mac.equals(bytes.subarray(-32))) return undefined;
  return createDecipheriv("aes-256-ctr", keyFor("Encryption"), bytes.subarray(36, 52)).update(bytes.subarray(52, -32));
}

/** A session cookie of the JWT strategy: a JWE under A256CBC-HS512 (RFC 7518, section 5.2). */
export function openAuthjs(text: string, secret: Buffer): Buffer | undefined {
  const [, header, ...encoded] = DIRECT_JWE.exec(text) ?? [];
  const [iv, sealed, tag] = encoded.map((part) => Buffer.from(part, "base64url"));
  if (!header || !iv || !sealed || !tag) return undefined;
  const headerBits = Buffer.alloc(8);
  headerBits.writeUInt32BE(header.length * 8, 4);
  for (const name of AUTHJS_COOKIES) {
    const key = Buffer.from(hkdfSync("sha256", secret, name, `Auth.js Generated Encryption Key (${name})`, 64));
    const mac = createHmac("sha512", key.subarray(0, 32)).update(header).update(iv).update(sealed).update(headerBits);
    if (!mac.digest().subarray(0, 32).equals(tag)) continue;
    const cipher = createDecipheriv("aes-256-cbc", key.subarray(32), iv);
    return Buffer.concat([cipher.update(sealed), cipher.final()]);
  }
  return undefined;
}
