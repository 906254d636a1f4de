// Takes a leaked string apart: headers, cookies, URL encoding, signatures, base64, JWTs and encryption.
import { createHash } from "node:crypto";
import { unescape as urlDecoded } from "node:querystring";
import { decodeDjango } from "../../codecs/django.ts";
import { parseJson } from "../../codecs/json.ts";
import { decodeLaravel, openLaravel } from "../../codecs/laravel.ts";
import { decodePhpValue } from "../../codecs/php.ts";
import { openAuthjs, openDefuse } from "../../codecs/sealed.ts";
import { isMap, type Value, type ValueMap } from "../../codecs/value.ts";
import type { Owner } from "../../model/holding.ts";
import { claimText, SHORTEST_KEY } from "../../model/stored.ts";
import { textOf } from "../../sources/fields.ts";
import { leniently } from "../../sources/times.ts";
import type { AppKeys } from "./keys.ts";

/** What a string that carries its own content says. */
export interface Claim {
  /** "sealed" was opened with the app's own key. The others are anybody's word. */
  readonly from: "sealed" | "django" | "jwt";
  readonly owner: Owner;
}

export interface Unwrapped {
  /** Each may be a secret that the app stores, as it is or hashed. */
  readonly pieces: Set<string>;
  /** Entries that a JWT names by number, as `claimText` writes them. */
  readonly named: Set<string>;
  readonly claims: Claim[];
  /** The encrypted pieces, and whether a key opened each. */
  readonly sealed: Map<string, boolean>;
}

const SSH_KEY = /\bAAAA[A-Za-z\d+/]{2}(?:NzaC1|VjZHNh|NrLXNz|NrLWVj)[A-Za-z\d+/]{40,}=*/g;
const JWT = /^eyJ[\w-]+\.([\w-]+)\.[\w-]*$/;
const DJANGO_SIGNED = /^\.?[\w-]{20,}:\w{5,7}:[\w-]{27,}$/;
const FLASK_SIGNED = /^(\.[\w-]{20,}|eyJ[\w-]+)\.([\w-]{6})\.([\w-]{27})$/;
const SEALED = /^(eyJpdiI6[\w+/]+=*|def50200[\da-f]+|eyJ[\w-]+\.\.[\w.-]+)$/;
const BASE64 = /^[\w+/-]{16,}=*$/;
const PRINTABLE = /^[ -~]+$/;
/** From the loosest to the tightest. A piece is cut at the first that it has. */
const SEPARATORS = [/[\s;,"'`<>]+/, /[?&#]/, /=(?=[^=])/, /[|:]/, /[.@]/, /\//];
/** WordPress shows an application password in groups of four. */
const IN_GROUPS = /\b(?:[A-Za-z\d]{4} ){5}[A-Za-z\d]{4}\b/g;
/** Proxmox shows nobody a token's secret, so a token is known by its user and its name. */
const USER_AND_TOKEN = /([^\s=!"']+@[\w.-]+)!([\w.-]+)/g;
const COOKIE_CHUNK = /session-token\.\d+=([\w.-]+)/g;
/** Other fields, such as a client's id, are the same in other people's tokens. */
const NAMES_AN_ENTRY = /^(jti|sid|id|token|key|session_?(id|token)|(refresh|access)_token_id|auth_code_id)$/i;
const SIGNS_IN = /^(sub|_auth_user_id|login_web_[\da-f]{40})$/;
/** A token with only this may rest on an entry that the app has removed, so it is no more than a hint. */
const MENTIONS_USER = /^_?user_?id$/i;
const DEEPEST = 10;

export function unwrap(line: string, keys: AppKeys): Unwrapped {
  const found: Unwrapped = { pieces: new Set(), named: new Set(), claims: [], sealed: new Map() };

  function visit(text: string, depth: number): void {
    if (text.length < SHORTEST_KEY || depth > DEEPEST || found.pieces.has(text)) return;
    found.pieces.add(text);
    for (const inner of contentsOf(text, depth) ?? partsOf(text)) visit(inner, depth + 1);
  }

  /** Undefined for a piece that has no content of its own. */
  function contentsOf(text: string, depth: number): string[] | undefined {
    // Flask packs a cookie as Django does.
    const flask = FLASK_SIGNED.test(text) && leniently(() => decodeDjango(text.replace(FLASK_SIGNED, "$1:$2:$3")));
    if (flask) return fieldsIn(flask, "jwt");
    const payload = JWT.exec(text)?.[1];
    if (payload) return fieldsIn(structure(Buffer.from(payload, "base64url").toString()), "jwt");
    const session = DJANGO_SIGNED.test(text) ? leniently(() => decodeDjango(text)) : undefined;
    if (session) return fieldsIn(session, "django");
    if (SEALED.test(text)) return opened(text);
    // Only what the operator pasted is cut into words. A token's own JSON is read by its fields.
    return depth > 0 && text.startsWith('{"') ? fieldsIn(structure(text), "jwt") : undefined;
  }

  function opened(text: string): string[] {
    const withOwnKey = decrypted(text, keys.own);
    const content = withOwnKey ?? decrypted(text, keys.all);
    found.sealed.set(text, content !== undefined);
    const value = content === undefined ? undefined : structure(content);
    if (isMap(value)) return fieldsIn(sessionIn(value), withOwnKey === undefined ? "jwt" : "sealed");
    return [textOf(value) ?? content ?? ""];
  }

  function fieldsIn(value: Value | undefined, from: Claim["from"]): string[] {
    const fields = Object.entries(isMap(value) ? value : {}).map(([name, each]) => [name, textOf(each) ?? ""] as const);
    for (const [name, text] of fields.filter(([, text]) => text !== "")) {
      found.named.add(claimText(name, text));
      if (SIGNS_IN.test(name)) found.claims.push({ from, owner: { by: "id", value: text } });
      if (MENTIONS_USER.test(name)) found.claims.push({ from: "jwt", owner: { by: "id", value: text } });
      if (name === "email") found.claims.push({ from, owner: { by: "email", value: text } });
    }
    return fields.filter(([name]) => NAMES_AN_ENTRY.test(name)).map(([, text]) => text);
  }

  const publicKeys = line.match(SSH_KEY);
  // A key's comment and options say nothing reliable about it.
  if (publicKeys) for (const form of publicKeys.flatMap(publicKeyForms)) found.pieces.add(form);
  else visit(line, 0);
  return found;
}

function partsOf(text: string): string[] {
  const separator = SEPARATORS.find((each) => each.test(text));
  const decoded = BASE64.test(text) ? Buffer.from(text, "base64").toString("latin1") : "";
  return [
    urlDecoded(text),
    ...(separator ? text.split(separator) : []),
    ...(PRINTABLE.test(decoded) ? [decoded] : []),
    // A prefix such as `pat_` is often left out of the hash.
    text.replace(/^[a-z]{2,12}_/i, ""),
    ...(text.match(IN_GROUPS) ?? []).map((groups) => groups.replaceAll(" ", "")),
    ...(text.includes("!") ? [...text.matchAll(USER_AND_TOKEN)].map(([, user, name]) => `${user} ${name}`) : []),
    [...text.matchAll(COOKIE_CHUNK)].map(([, chunk]) => chunk).join(""),
  ];
}

/** The key itself, and its fingerprints as `ssh-keygen -l` prints them. */
function publicKeyForms(encoded: string): string[] {
  const key = Buffer.from(encoded, "base64");
  const sha256 = createHash("sha256").update(key).digest("base64").replace(/=$/, "");
  const md5 = createHash("md5")
    .update(key)
    .digest("hex")
    .replace(/..(?!$)/g, "$&:");
  return [encoded, sha256, md5, `MD5:${md5}`];
}

/** Laravel puts a digest of a cookie's name before its value. */
function decrypted(text: string, keys: readonly Buffer[]): string | undefined {
  for (const key of keys) {
    const content = openLaravel(text, key) ?? openDefuse(text, key) ?? openAuthjs(text, key);
    if (content) return content.toString().replace(/^[\da-f]{40}\|/, "");
  }
  return undefined;
}

function structure(text: string): Value | undefined {
  return leniently(() => (text.startsWith("{") ? parseJson(text) : decodePhpValue(Buffer.from(text))));
}

/** Laravel's cookie driver wraps the whole session, with its expiry. */
function sessionIn(content: ValueMap): Value | undefined {
  const { data, expires } = content;
  return typeof data === "string" && expires ? leniently(() => decodeLaravel(Buffer.from(data), [])) : content;
}
