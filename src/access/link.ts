// `link`: says which accounts are one person's and which are namesakes, shows the answers, or forgets them.

import { type Account, answersTo, describe, fold, nameOf } from "../model/account.ts";
import type { AppHandle } from "../model/app.ts";
import { type Env, finishRun, startRun } from "../model/env.ts";
import { Refusal } from "../model/errors.ts";
import type { Link } from "../model/journal.ts";
import { uniqueBy } from "../model/lists.ts";
import type { LinkedAccount, LinkResult } from "./results.ts";
import { linksFrom } from "./who/ask.ts";
import { Directory } from "./who/directory.ts";
import { linkOf, writeLinks } from "./who/links.ts";
import { answered, planAll } from "./who/plan.ts";

/** `value` is a name, or `id:` and an id. */
export interface Named {
  readonly app: string;
  readonly value: string;
}

export interface LinkOptions {
  readonly same: readonly Named[];
  readonly not: readonly Named[];
  readonly forget: boolean;
}

export async function link(
  env: Env,
  handles: readonly AppHandle[],
  person: string,
  { same, not, forget }: LinkOptions,
): Promise<LinkResult> {
  const named = [...same, ...not];
  const stored = (): Promise<Link[]> => linksOf(env, handles, person);
  if (!forget && named.length === 0) return { person, links: shown(await stored()), forgotten: [] };

  const changes = forget ? toForget(await stored(), person, named) : await toKeep(env, handles, person, same, not);
  const running = await startRun(env, "link", { people: [person] });
  await writeLinks(running, changes, forget ? "link.forgotten" : "link.kept");
  const result = { run: running.run.id, person, links: shown(await stored()), forgotten: forget ? shown(changes) : [] };
  await finishRun(running, result);
  return result;
}

/** Those under this name, and under the other names of the accounts that it leads to. */
async function linksOf(env: Env, handles: readonly AppHandle[], name: string): Promise<Link[]> {
  const plans = answered(await planAll(env, handles, [{ name }], { namesakes: "show", patient: true }));
  const owners = plans.flatMap(({ matches, links }) =>
    matches.flatMap(({ subject, linked }) => (linked && links?.ownersOf(subject)) || []),
  );
  const names = new Set([name, ...owners].map(fold));
  const apps = new Set(handles.map((handle) => handle.name));
  return (await env.journal.links.list()).filter(({ app, person }) => apps.has(app) && names.has(fold(person)));
}

async function toKeep(
  env: Env,
  handles: readonly AppHandle[],
  person: string,
  same: readonly Named[],
  not: readonly Named[],
): Promise<Link[]> {
  const answers: Link[] = [];
  for (const each of [...same, ...not]) {
    const account = await accountNamed(env, handles, each);
    const isOwn = same.includes(each);
    if (answers.some((other) => other.app === each.app && other.account.id === account.id && other.same !== isOwn))
      throw new Refusal(`${describe(account)} in ${each.app} is given both with and without --not`);
    answers.push(linkOf(each.app, person, account, isOwn));
  }
  const plans = answered(
    await planAll(env, handles, [{ name: person }], { namesakes: "refuse", answers, patient: true }),
  );
  // The answer replaces what was said of the same account under the person's other names.
  const replaced = (await linksOf(env, handles, person)).flatMap((old) =>
    answers
      .filter(({ app, account, same }) => app === old.app && account.id === old.account.id && same !== old.same)
      .map((answer) => ({ ...answer, person: old.person })),
  );
  return [...replaced, ...linksFrom(plans)];
}

async function accountNamed(env: Env, handles: readonly AppHandle[], { app, value }: Named): Promise<Account> {
  const handle = handles.find(({ name }) => name === app);
  if (!handle)
    throw new Refusal(`"${app}" is not among this command's apps: ${handles.map(({ name }) => name).join(", ")}`);
  const id = idIn(value);
  const ledger = await env.journal.entries.list(app);
  const directory = await Directory.load(await handle.open(), ledger, id ? [] : [value], id ? [id] : []);
  const found = (id ? [directory.withId(id)] : directory.named(value)).map(({ subject }) => subject);
  const [account, another] = found.filter(({ deleted }) => !deleted);
  if (!account) throw new Refusal(`no account in ${app} ${id ? `has the id ${id}` : `is named "${value}"`}`);
  if (another)
    throw new Refusal(`"${value}" matches ${found.map(describe).join(", ")} in ${app}. Choose with ${app}=id:ID`);
  return account;
}

function toForget(links: readonly Link[], person: string, named: readonly Named[]): Link[] {
  const isMeant = ({ app, account }: Link): boolean =>
    named.some((each) => each.app === app && (idIn(each.value) === account.id || answersTo(account, each.value)));
  const meant = links.filter((each) => named.length === 0 || isMeant(each));
  if (meant.length === 0) throw new Refusal(`"${person}" has no ${named.length > 0 ? "such link" : "links"} to forget`);
  return meant;
}

function idIn(value: string): string | undefined {
  return /^id:(.+)$/s.exec(value)?.[1];
}

function shown(links: readonly Link[]): LinkedAccount[] {
  return uniqueBy(
    links.map(({ app, account, same }) => ({
      app,
      id: account.id,
      name: nameOf(account),
      emails: account.emails,
      same,
    })),
    ({ app, id }) => `${app}/${id}`,
  );
}
