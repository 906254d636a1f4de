// What a store keeps of a credential, in the forms that a leaked string can be compared with.
import type { Holding } from "./holding.ts";
import { unique } from "./lists.ts";
import { Secret } from "./secret.ts";

/** A mapping names these, because the stored hash does not say how it was made. */
export const DECLARED_SCHEMES = ["pbkdf2-sha256", "sha256(salt+secret)", "sha256(secret+salt)"] as const;

/** All that goes into a salted hash but the secret. It opens nothing, so it may be journaled. */
export interface Salt {
  readonly scheme: (typeof DECLARED_SCHEMES)[number] | "bcrypt" | "phpass" | "jupyterhub" | "mediawiki";
  /** For bcrypt and phpass, all of the hash that comes before the digest. */
  readonly salt: string;
  readonly rounds?: number;
  readonly bytes?: number;
}

export interface Stored {
  readonly values: readonly Secret[];
  /** `ends` is the secret's last characters, where the app keeps them. It spares the slow hash for every other string. */
  readonly salts: readonly (Salt & { readonly ends?: Secret })[];
}

/** A shorter text, or a shorter number, could be equal by chance. */
export const SHORTEST_KEY = 8;
const SHORTEST_VALUE = 12;
const SHORTEST_PART = 16;
const SHORT_NUMBER = /^\d{0,15}$/;

const BCRYPT = /^(\$2[abxy]\$\d\d\$[./A-Za-z\d]{22})[./A-Za-z\d]{31}$/;
const PHPASS = /^(\$[PH]\$[./A-Za-z\d]{9})[./A-Za-z\d]{22}$/;
const DJANGO_PBKDF2 = /^pbkdf2_sha256\$(\d+)\$([^$]+)\$/;
const JUPYTERHUB = /^sha512:(\d+):([\da-f]+):[\da-f]{128}$/;
const MEDIAWIKI_PBKDF2 = /^:pbkdf2:sha512:(\d+):64:([^:]+):/;

/** Stands for an entry that a JWT names by a claim, and by no secret. */
export function claimText(name: string, value: string): string {
  return `claim/${name}/${value}`.padEnd(SHORTEST_PART, "/");
}

export function storedOf(holding: Pick<Holding, "key" | "stored"> & Partial<Holding>): Stored {
  const key = holding.key.reveal();
  const own = holding.stored?.();
  const listed = listIn(key);
  // An owner or a label is known to other people too, so it tells nothing about a leak.
  const known = [holding.label, ...(holding.owners ?? []).map(({ value }) => value)];
  const isTelling = (text: string, shortest: number): boolean =>
    text.length >= shortest && !SHORT_NUMBER.test(text) && !known.includes(text);
  const wholes = [
    ...(listed ?? []).filter((text) => isTelling(text, SHORTEST_VALUE)),
    ...(own?.values ?? []).map((value) => value.reveal()).filter((text) => isTelling(text, SHORTEST_VALUE)),
    ...(!listed && isTelling(key, SHORTEST_KEY) ? [key] : []),
  ];
  const values = unique([...wholes, ...wholes.flatMap(partsOf).filter((text) => isTelling(text, SHORTEST_PART))]);
  return { values: values.map((text) => new Secret(text)), salts: [...(own?.salts ?? []), ...values.flatMap(saltIn)] };
}

/** In a key that is a JSON list, the first item names the entry. A row's list names its table instead, and has its kind. */
function listIn(key: string): string[] | undefined {
  if (!key.startsWith('["')) return undefined;
  try {
    const items: unknown[] = JSON.parse(key);
    const isRow = items[2] === "token" || items[2] === "session";
    return isRow ? [] : [String(items[0])];
  } catch {
    return undefined;
  }
}

/** As in `time:hash`, `purpose:token`, `ssh-rsa KEY comment`, `scheme$$digest`, and bytes written as `0xHEX`. */
function partsOf(text: string): string[] {
  const digest = /(?:\$|^0x)([\w+/=]{32,})$/.exec(text)?.[1];
  return [...text.split(/[:\s"]/), ...(digest ? [digest] : [])];
}

function saltIn(text: string): Salt[] {
  const bcrypt = BCRYPT.exec(text)?.[1];
  if (bcrypt) return [{ scheme: "bcrypt", salt: bcrypt }];
  const phpass = PHPASS.exec(text)?.[1];
  if (phpass) return [{ scheme: "phpass", salt: phpass }];
  const hub = JUPYTERHUB.exec(text);
  if (hub?.[2]) return [{ scheme: "jupyterhub", salt: hub[2], rounds: Number(hub[1]) }];
  const [, cost, encoded] = MEDIAWIKI_PBKDF2.exec(text) ?? [];
  if (encoded) return [{ scheme: "mediawiki", salt: encoded, rounds: Number(cost) }];
  const [, rounds, salt] = DJANGO_PBKDF2.exec(text) ?? [];
  return salt ? [{ scheme: "pbkdf2-sha256", salt, rounds: Number(rounds) }] : [];
}
