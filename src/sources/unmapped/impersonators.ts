// Finds, in somebody else's session, a key that records one of the people sought as the one who is really there.
import type { Value } from "../../codecs/value.ts";
import { allNames, fold, type SubjectKeys, type Subjects } from "../../model/account.ts";
import type { Owner } from "../../model/holding.ts";
import type { Field } from "../fields.ts";
import { phraseOf } from "./names.ts";

export const IMPERSONATOR =
  /impersonat|hijack|masquerad|switch(ed)?_(from|user|back)|(^|_)(su|sudo|sudoer|actor|acting|(log|logged|sign|signed)_?in_(as|by|from))(_|$)|(^|_)(orig|original|real|true|previous|prev|old|parent)_?(user|uid|admin|account|login|id)/;
const PERSON =
  /(^|_)(user|userid|username|uid|admin|administrator|superuser|staff|operator|agent|support|behalf(_of)?)$/;
const IDENTIFIER = /(^|_)(id|pk|uuid|name|login|e?mail)$/;
/** Whom the session's owner looks at or writes to, and numbers that are no ids. */
const BYSTANDER =
  /(^|_)(is|ha|can|last|recent|recently|view|viewed|viewing|selected|edit|editing|filter|search|query|to|cc|recipient|friend|contact|chat|invite|invited|assigned|assignee|blocked|following|target|profile|cart|flash|message|form|input|draft|count|level|role|page|at|time|created|updated|manager)(_|$)/;

type Hint = "impersonator" | "person" | "identifier" | "bystander" | "none";
const hints = new Map<string, Hint>();

/** Sessions by the million share a few keys, so each is read once. */
function hintOf(key: string): Hint {
  let hint = hints.get(key);
  if (hint === undefined) {
    const phrase = phraseOf(key);
    if (BYSTANDER.test(phrase) && !phrase.includes("impersonator")) hint = "bystander";
    else if (IMPERSONATOR.test(phrase)) hint = "impersonator";
    else if (PERSON.test(phrase.replace(IDENTIFIER, ""))) hint = "person";
    else hint = phrase.replace(IDENTIFIER, "").replace(/^\d+$/, "") === "" ? "identifier" : "none";
    if (hints.size < 10_000) hints.set(key, hint);
  }
  return hint;
}

export interface Mention<T> {
  readonly who: T;
  readonly path: readonly string[];
  /** The key itself speaks of impersonation. */
  readonly isExplicit: boolean;
}

/** An address or a long id counts under any key. A number or a word could be anything, so its key must suggest a person. */
export function mentionsIn<T extends SubjectKeys>(body: Field, subjects: Subjects<T>): Mention<T>[] {
  const mentions: Mention<T>[] = [];
  const known = identifiersOf(subjects);
  const path: string[] = [];
  const walk = (value: Field, context: Hint): void => {
    if (typeof value === "object" && value !== null && !Buffer.isBuffer(value)) {
      for (const key in value) {
        const hint = hintOf(key);
        if (hint === "bystander") continue;
        path.push(key);
        walk(
          (value as Record<string, Value>)[key],
          context === "impersonator" || hint === "identifier" ? context : hint,
        );
        path.pop();
      }
    } else if (value !== null && value !== undefined && typeof value !== "boolean") {
      const text = String(value);
      const isCandidate = known.has(text) || ((context !== "none" || text.includes("@")) && known.has(fold(text)));
      if (!isCandidate) return;
      for (const who of subjects.owning(readings(text, context, path.at(-1) ?? ""))) {
        mentions.push({ who, path: path.filter((key) => !/^\d+$/.test(key)), isExplicit: context === "impersonator" });
      }
    }
  };
  walk(body, "none");
  return mentions;
}

const identifiers = new WeakMap<object, ReadonlySet<string>>();

/** Nearly every value is nobody's, and one look-up here says so. */
function identifiersOf<T extends SubjectKeys>(subjects: Subjects<T>): ReadonlySet<string> {
  let all = identifiers.get(subjects);
  if (!all) {
    all = new Set(subjects.list.flatMap((who) => [who.id, ...[who.id, ...allNames(who)].map(fold)]));
    identifiers.set(subjects, all);
  }
  return all;
}

function readings(value: string, context: Hint, key: string): Owner[] {
  if (value.includes("@")) return [{ by: "email", value }];
  // `admin: 1` is a switch, and `theme: admin` names nobody.
  if (context === "none") return value.length >= 32 ? [{ by: "id", value }] : [];
  if (value === "1" && /^(admin|staff|superuser|sudo|impersonat(ing|ed))$/i.test(key)) return [];
  return [
    { by: "id", value },
    { by: "name", value },
  ];
}

export interface Impersonation {
  readonly accountId: string;
  /** The table, or "sessions", and then the keys that lead to the account's name or id. */
  readonly path: readonly string[];
  /** Whose session it is. */
  readonly owner?: Owner;
}
