// Drafts the format and owner of sessions from real ones.
import { decoder, type Format } from "../../../codecs/formats.ts";
import { DecodeError, isMap, type Value, type ValueMap } from "../../../codecs/value.ts";
import { groupBy } from "../../../model/lists.ts";
import { textOf } from "../../../sources/fields.ts";
import type { FieldMapping, OwnerMapping } from "../../../sources/mapping.ts";
import type { TimesMapping } from "../../../sources/times.ts";
import { IMPERSONATOR } from "../../../sources/unmapped/impersonators.ts";
import { snake, vocabulary, wordsOf } from "../../../sources/unmapped/names.ts";
import { ownerKind, unitOf } from "../../../sources/unmapped/samples.ts";
import { rivalFor, type Schema } from "./guess.ts";
import { TIME_NAMES } from "./times.ts";

export interface Body {
  readonly format: Format;
  /** Empty when no sampled session names an account. */
  readonly owners: readonly (string | OwnerMapping)[];
  readonly times: TimesMapping;
  readonly doubt?: string;
}

/** One path, with its value in each session that has it. */
interface Leaf {
  readonly path: readonly string[];
  readonly values: ReadonlyMap<ValueMap, Value>;
}

/** The stricter formats first: they win a tie. */
const FORMATS: readonly Format[] = [
  "json",
  "php-serialize",
  "php",
  "django",
  "pickle",
  "gob",
  "laravel",
  "msgpack",
  "php-binary",
];
const PERSON = /^(user(id|name)?|uid|login|email|identity)$/;
/** As often a company or a subscription as the person, unless the account table is so named. */
const PERHAPS_A_PERSON = /^(account|member)$/;
const SIGNED_IN = vocabulary(
  "passport auth authenticated current logged loggedin in is id uuid name session sess data",
);

/** Works out the format of some sessions, and which paths hold the owner and the times. `root` is their column. */
export async function draftBody(
  schema: Schema,
  samples: readonly (Buffer | string)[],
  root: readonly string[] = [],
): Promise<Body | undefined> {
  const [best] = FORMATS.map((format) => ({ format, bodies: decodeAll(format, samples) })).sort(
    (a, b) => b.bodies.length - a.bodies.length,
  );
  if (!best || best.bodies.length === 0) return undefined;
  const leaves = leavesOf(best.bodies);
  const field = ({ path }: Pick<Leaf, "path">): FieldMapping =>
    path.some((key) => key.includes(".")) ? [...root, ...path] : [...root, ...path].join(".");

  const noun = schema.words(schema.accountTable).at(-1);
  const candidates: { leaf: Leaf; owner: string | OwnerMapping; isId: boolean; isPlain: boolean }[] = [];
  for (const leaf of leaves) {
    const words = wordsOf(leaf.path.join("."));
    const isPerson = (word: string): boolean =>
      PERSON.test(word) || word === noun || (word === "admin" && words.includes("id"));
    if (!words.some((word) => isPerson(word) || PERHAPS_A_PERSON.test(word)) && !IMPERSONATOR.test(words.join("_")))
      continue;
    // `logged_in: true` would pass for account 1.
    const is = await ownerKind(
      schema.accounts,
      [...leaf.values.values()].filter((value) => typeof value !== "boolean"),
    );
    if (is === undefined) continue;
    const place = field(leaf);
    const owner = is === "id" && typeof place === "string" ? place : { field: place, is };
    const isPlain =
      words.every((word) => isPerson(word) || SIGNED_IN.has(word)) &&
      !/^(is|logged_in$)/.test(words.join("_")) &&
      (is === "email" || !rivalFor(schema, words));
    candidates.push({ leaf, owner, isId: is === "id", isPlain });
  }
  candidates.sort((a, b) => +b.isPlain - +a.isPlain || +b.isId - +a.isId || b.leaf.values.size - a.leaf.values.size);
  const [main, ...others] = candidates;
  const acting = others.filter(({ leaf }) => IMPERSONATOR.test(snake(leaf.path.join("_"))));
  const rival = others.find(
    ({ leaf, isPlain, isId }) =>
      isPlain &&
      isId &&
      [...leaf.values].some(([body, value]) => textOf(main?.leaf.values.get(body)) !== textOf(value)),
  );

  let doubt: string | undefined;
  if (!main) doubt = "no sampled session names an account; sign in once and run init again";
  else if (!main.isPlain) doubt = `${field(main.leaf)} names accounts, but perhaps not the one that is signed in`;
  else if (rival) doubt = `${field(main.leaf)} and ${field(rival.leaf)} name different accounts`;

  const times: TimesMapping = {};
  for (const [role, pattern] of TIME_NAMES) {
    // A time further down is of something else: express-session's cookie.expires is not kept up to date.
    for (const leaf of leaves.filter(({ path }) => path.length === 1 && pattern.test(snake(path.join())))) {
      const as = unitOf([...leaf.values.values()]);
      const isOwn = role !== "expires" || /^(sess(ion)?_|_)?(expir|valid)/.test(snake(leaf.path.join()));
      if (as && isOwn) times[role] ??= { field: field(leaf), as };
    }
  }
  if (times.lastUsed?.field === "__lastAccess") {
    times.lastUsed.limit = { field: "cookie.originalMaxAge", as: "milliseconds" };
  }
  return { format: best.format, owners: main ? [main, ...acting].map(({ owner }) => owner) : [], times, doubt };
}

function decodeAll(format: Format, samples: readonly (Buffer | string)[]): ValueMap[] {
  const decode = decoder(format);
  return samples.flatMap((bytes) => {
    try {
      const body = decode(bytes);
      return isMap(body) && Object.keys(body).length > 0 ? [body] : [];
    } catch (error) {
      if (error instanceof DecodeError) return [];
      throw error;
    }
  });
}

function leavesOf(bodies: readonly ValueMap[]): Leaf[] {
  function* walk(
    body: ValueMap,
    value: Value,
    path: string[],
  ): Generator<{ body: ValueMap; value: Value; path: string[] }> {
    if (!isMap(value)) yield { body, value, path };
    else if (path.length < 4)
      for (const [key, child] of Object.entries(value)) yield* walk(body, child, [...path, key]);
  }
  const byPath = groupBy(
    bodies.flatMap((body) => [...walk(body, body, [])]),
    ({ path }) => JSON.stringify(path),
  );
  return [...byPath.values()].map((found) => ({
    path: found[0]?.path ?? [],
    values: new Map(found.filter(({ value }) => value !== null).map(({ body, value }) => [body, value])),
  }));
}
