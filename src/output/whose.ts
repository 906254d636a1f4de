// The result of `whose` for a terminal. A string is named by its line, and never shown.
import type { Match, OwnerResult, WhoseResult } from "../commands/whose/result.ts";
import { colour } from "./colour.ts";
import { accountName, age } from "./holdings.ts";
import { blocks, count, moment, plain, relative, shellWord } from "./text.ts";

type StringResult = WhoseResult["strings"][number];

export function whoseText({ strings, errors }: WhoseResult, now: number): string {
  const found = strings.filter((each) => each.found).length;
  return blocks(
    ...strings.map((each) => stringLines(each, now)),
    errors.map(({ app, message }) => colour.magenta(plain(`${app} was not fully searched: ${message}`))),
    strings.length > 1 ? `Found ${found} of ${count(strings.length, "string")}.` : undefined,
  );
}

function stringLines({ line, found, matches, hints, encrypted }: StringResult, now: number): string[] {
  const lines = [
    ...matches.flatMap((match) => matchLines(match, now)),
    ...hints.map(({ app, owner }) => plain(`By its own word it is for ${who([owner])}, if it comes from ${app}.`)),
    ...(hints.length > 0 ? ["No entry belongs to it, so it may work until it expires. Try sessctl contain USER."] : []),
    ...(encrypted
      ? ["Part of it is encrypted, and no key fits. Set the app's settings, or APP_KEY or AUTH_SECRET."]
      : []),
  ];
  return [
    colour.bold(`Line ${line}${found ? "" : `: ${colour.red("not found")}`}`),
    ...lines.map((each) => `  ${each}`),
  ];
}

function matchLines(match: Match, now: number): string[] {
  const { app, owners, source, label, fingerprint, startedAt, lastUsedAt, zoneUnknown } = match;
  const what = source && (label ? `${source} (${label})` : source);
  const times = [
    startedAt && `started ${age(startedAt, now, zoneUnknown)}`,
    lastUsedAt && `last used ${age(lastUsedAt, now, zoneUnknown)}`,
  ];
  const facts = [who(owners), what, fingerprint && `fingerprint ${fingerprint}`, ...times].filter(Boolean);
  return [plain(`${app}: ${facts.join(", ")}`), ...[stateOf(match, now), doubtOf(match) ?? []].flat()];
}

function who(owners: readonly OwnerResult[]): string {
  return owners.map(accountName).join(" and ") || "no known account";
}

function stateOf({ state, revokedAt, expiresAt }: Match, now: number): string {
  const revoked = revokedAt && `revoked on ${moment(revokedAt)}`;
  if (state === "revoked") return colour.green(`Already ${revoked}.`);
  if (state === "unstored")
    return colour.red("It is stored nowhere, so --revoke cannot end it. Try sessctl contain USER.");
  const end = expiresAt ? `${state === "live" ? "ends" : "ended"} ${relative(expiresAt, now)}` : "has no end";
  if (state === "expired") return `Expired: it ${end}.`;
  return colour.red(`Live: it ${end}.${revoked ? ` It was ${revoked}, and is there again.` : ""}`);
}

function doubtOf({ app, state, fingerprint, unverified, unreadable }: Match): string | undefined {
  if (unreadable) return "Its entry cannot be decoded, so --revoke leaves it. Remove it in the store.";
  if (!unverified) return undefined;
  const remedy = ` If it does come from this app, run: sessctl revoke --app ${shellWord(app)} --fingerprint ${fingerprint}`;
  return `Its signature was not checked${state === "live" ? `, so --revoke leaves it.${remedy}` : "."}`;
}
