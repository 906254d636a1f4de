// Makes and recognises the dead values that replace a password.
import { randomBytes } from "node:crypto";

/** How an app's password is killed: with a value that sessctl recognises and the app rejects without an error. */
export interface PasswordScheme {
  isDead(stored: string): boolean;
  /** Undefined when the stored form is not one that this scheme knows. */
  kill(stored: string): string | null | undefined;
}

/** Twelve characters, so that it is whole bytes in base64. */
const MARK = "sessctldead0";
const HEX_MARK = "5e55c71dead0";
const BCRYPT = /^(\$2[abxy]?\$\d\d\$)[./A-Za-z\d]{53}$/;
const ARGON2 = /^(\$argon2(?:id|i|d)\$(?:v=\d+\$)?[a-z\d=,]+\$)[A-Za-z\d+/]+\$[A-Za-z\d+/]+$/;
/** A digest in hex, perhaps after a scheme's name, its parameters and a salt. */
const HEX = /^((?:[\w=+/,-]*[:.$])*)([\da-f]{32,})$/i;
/** crypt(3) and phpass, where a leading ! has always meant "locked", and MediaWiki, which refuses it too. */
const CRYPT = /^(\$(1|5|6|y|P|H)\$|:(pbkdf2[\w-]*|bcrypt|argon2):)/;

/** It is the form of no hash. */
export function deadValue(): string {
  return `!sessctl:${randomBytes(16).toString("hex")}`;
}

export function isDeadValue(stored: string): boolean {
  return /^!sessctl:[\da-f]*$/.test(stored);
}

/** Keeps the old hash's scheme and cost, since several libraries throw on anything else, and randomises the rest. */
export const sameScheme: PasswordScheme = {
  isDead: (stored) =>
    isDeadValue(stored) ||
    ((BCRYPT.test(stored) || ARGON2.test(stored)) && stored.includes(`$${MARK}`)) ||
    HEX.exec(stored)?.[2]?.startsWith(HEX_MARK) === true,

  kill(stored) {
    const bcrypt = BCRYPT.exec(stored)?.[1];
    // The last character of bcrypt's salt and of its digest has spare bits, which must be zero.
    if (bcrypt) return `${bcrypt}${MARK}${hex(9)}e${hex(30)}e`;
    const argon2 = ARGON2.exec(stored)?.[1];
    if (argon2) return `${argon2}${MARK}${base64(7)}$${base64(32)}`;
    const [, salt, digest] = HEX.exec(stored) ?? [];
    if (digest) return `${salt}${HEX_MARK}${hex(digest.length - HEX_MARK.length)}`;
    return stored === "" || stored.startsWith("!") || CRYPT.test(stored) ? deadValue() : undefined;
  },
};

function hex(length: number): string {
  return randomBytes(length).toString("hex").slice(0, length);
}

function base64(bytes: number): string {
  return randomBytes(bytes).toString("base64").replace(/=+$/, "");
}
