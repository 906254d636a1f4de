// `whose`: names the app, the owner and the fingerprint of leaked strings. It changes nothing.
import { isAnonymous } from "../../access/close/came-back.ts";
import type { ConfiguredApp } from "../../config/apps.ts";
import type { App } from "../../model/app.ts";
import type { Env } from "../../model/env.ts";
import { messageOf } from "../../model/errors.ts";
import { hasExpired, isUnreadable } from "../../model/holding.ts";
import { groupBy, unique, uniqueBy } from "../../model/lists.ts";
import { iso } from "../../model/time.ts";
import { keysOf } from "./keys.ts";
import { Leak, type Line } from "./leak.ts";
import { accountsBehind, accountsOf } from "./owners.ts";
import type { Match, WhoseResult } from "./result.ts";
import { type Hit, type Salted, searchRevoked, searchSalted, searchSource } from "./search.ts";
import type { Claim } from "./unwrap.ts";

type Answer = Pick<WhoseResult["strings"][number], "matches" | "hints"> & { readonly leak: Leak };

export async function whose(env: Env, apps: readonly ConfiguredApp[], lines: readonly Line[]): Promise<WhoseResult> {
  const errors: WhoseResult["errors"] = [];
  const searches = apps.map((handle) => {
    const fail = (error: unknown): undefined => void errors.push({ app: handle.name, message: messageOf(error) });
    return searchApp(env, handle, lines, fail).catch(fail);
  });
  const byLine = groupBy(
    (await Promise.all(searches)).flatMap((answers) => answers ?? []),
    ({ leak }) => leak.line,
  );
  const strings = lines.map(({ line }) => {
    const answers = byLine.get(line) ?? [];
    const matches = answers.flatMap((answer) => answer.matches);
    const found = matches.length > 0;
    const hints = found ? [] : answers.flatMap((answer) => answer.hints);
    return { line, found, matches, hints, encrypted: staysSealed(answers) || undefined };
  });
  return { strings, errors: uniqueBy(errors, (error) => JSON.stringify(error)) };
}

/** By app, the fingerprints that `--revoke` takes. Those revoked before count too, so that a second run reads back. */
export function revocable({ strings }: WhoseResult): Record<string, string[]> {
  const matches = strings.flatMap(({ matches }) => matches).filter(isRevocable);
  const byApp = [...groupBy(matches, ({ app }) => app)];
  return Object.fromEntries(byApp.map(([app, own]) => [app, unique(own.flatMap((each) => each.fingerprint ?? []))]));
}

/** Anybody can write a claim, and another installation's token may carry the same one, so it revokes nothing. */
export function isRevocable({ fingerprint, unverified, unreadable }: Match): boolean {
  return fingerprint !== undefined && !unverified && !unreadable;
}

/** True for a match that may still let somebody in after `--revoke`. */
export function outlastsRevoke(match: Match): boolean {
  return match.state === "unstored" || (match.state === "live" && Boolean(match.unverified || match.unreadable));
}

async function searchApp(
  env: Env,
  handle: ConfiguredApp,
  lines: readonly Line[],
  fail: (error: unknown) => undefined,
): Promise<Answer[]> {
  const app = await handle.open();
  const keys = keysOf(handle);
  const leaks = lines.map((line) => new Leak(line, keys));
  const hits: Hit[] = [];
  let salted: Salted[] = [];
  for (const source of app.sources.filter(({ kind }) => kind === "session" || kind === "token")) {
    env.progress(app.name, `reading ${source.name}`);
    const found = await searchSource(env, source, leaks).catch(fail);
    hits.push(...(found?.hits ?? []));
    salted = salted.concat(found?.salted ?? []);
  }
  env.progress(app.name, "trying salted hashes");
  hits.push(...(await searchSalted(env, salted, leaks)));
  for (const difference of (await app.settingsDiffer?.()) ?? []) fail(new Error(difference));

  const answers: Answer[] = [];
  for (const leak of leaks) {
    const own = hits.filter((hit) => hit.leak === leak);
    const stored: Match[] = [];
    for (const hit of own) stored.push(await storedMatch(env, app, hit));
    const matches = await withRevoked(
      env,
      app,
      leak,
      uniqueBy(stored, (each) => `${each.source} ${each.fingerprint} ${each.owners[0]?.id}`),
    );
    answers.push(matches.length > 0 ? { leak, matches, hints: [] } : await byClaims(env, handle, app, leak));
  }
  return answers;
}

async function storedMatch(env: Env, app: App, { leak, piece, source, entry }: Hit): Promise<Match> {
  const holding = isUnreadable(entry) ? undefined : entry;
  const isVisitors = holding !== undefined && isAnonymous(holding, source);
  const time = (at: number | undefined): string | undefined => (at === undefined ? undefined : iso(at));
  return {
    app: app.name,
    state: hasExpired(entry, env.now()) ? "expired" : "live",
    owners: await accountsOf(env, app, holding?.owners ?? []),
    source: source.name,
    kind: source.kind === "session" ? "session" : "token",
    label: isVisitors ? "nobody is signed in" : holding?.label,
    fingerprint: isVisitors ? undefined : env.journal.fingerprint(entry.key),
    unverified: leak.isClaim(piece),
    unreadable: holding ? undefined : true,
    startedAt: time(entry.startedAt),
    zoneUnknown: entry.vague || undefined,
    lastUsedAt: time(entry.lastUsedAt),
    expiresAt: time(entry.expiresAt),
  };
}

/** Adds what the journal knows: when a stored match was revoked before, and the matches that are gone. */
async function withRevoked(env: Env, app: App, leak: Leak, stored: readonly Match[]): Promise<Match[]> {
  const records = await searchRevoked(env, app.name, leak);
  const revokedAt = new Map(records.map(({ fingerprint, at }) => [fingerprint, iso(at)]));
  const gone = records.filter((record) => !stored.some(({ fingerprint }) => fingerprint === record.fingerprint));
  const accounts = await accountsBehind(
    env,
    app,
    gone.map(({ owners }) => owners),
  );
  return [
    ...stored.map((match) => ({ ...match, revokedAt: revokedAt.get(match.fingerprint ?? "") })),
    ...gone.map(
      ({ fingerprint, owners, at, unverified }): Match => ({
        app: app.name,
        state: "revoked",
        owners: [accounts.get(owners) ?? []].flat(),
        fingerprint,
        unverified,
        revokedAt: iso(at),
      }),
    ),
  ];
}

/** A string that carries its owner is this app's if the app's key opened it, or if it has the form of its sessions. */
async function byClaims(env: Env, { config }: ConfiguredApp, app: App, leak: Leak): Promise<Answer> {
  const named = (from: Claim["from"]): ReturnType<typeof accountsOf> =>
    accountsOf(
      env,
      app,
      leak.unwrapped.claims.filter((claim) => claim.from === from).map(({ owner }) => owner),
    );
  const signsCookies = Object.values(config.options ?? {}).includes("signed_cookies");
  const unstored = [
    { owners: await named("sealed") },
    { owners: signsCookies ? await named("django") : [], unverified: true },
  ].filter(({ owners }) => owners.length > 0);
  return {
    leak,
    matches: unstored.map((each) => ({ app: app.name, state: "unstored", ...each })),
    hints: (await named("jwt")).map((owner) => ({ app: app.name, owner })),
  };
}

function staysSealed(answers: readonly Answer[]): boolean {
  const tries = groupBy(
    answers.flatMap(({ leak }) => [...leak.unwrapped.sealed]),
    ([piece]) => piece,
  );
  return [...tries.values()].some((own) => own.every(([, wasOpened]) => !wasOpened));
}
