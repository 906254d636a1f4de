// After a theft the account's address may be the thief's, so somebody has to say which address it gets back.
import { describe, fold, isAddress } from "../../model/account.ts";
import { Refusal } from "../../model/errors.ts";
import { groupBy, unique } from "../../model/lists.ts";
import { quoted } from "../../model/shell.ts";
import type { Reopening } from "./plan.ts";

/** From `--email`. */
export interface GivenAddress {
  /** A person's or an app's name, in lower case. It may be missing where there is one person. */
  readonly of?: string;
  readonly address: string;
}

interface Held {
  readonly app: string;
  readonly emails: readonly string[];
}

export interface AddressOptions {
  readonly emails?: readonly GivenAddress[];
  /** Asks for one person's address. Missing where nobody can be asked. */
  readonly askAddress?: (person: string, held: readonly Held[]) => Promise<string>;
  readonly dryRun: boolean;
}

/** It was contained, and has an address that "forgot password" would mail. */
export function needsAddress({ app, entry, target }: Reopening): boolean {
  const mailsAddress = app.accounts.setAddress !== undefined || app.sources.some(({ kind }) => kind === "address");
  return target.contained && entry.state !== "restored" && mailsAddress && target.subject.emails.length > 0;
}

/** `wereTyped` is false for the names in an earlier run, which may have been given the thief's address to find the account. */
export async function withAddresses(
  reopenings: readonly Reopening[],
  wereTyped: boolean,
  { emails = [], askAddress, dryRun }: AddressOptions,
): Promise<Reopening[]> {
  const byPerson = groupBy(withGiven(reopenings, emails), ({ target }) => target.person);
  const settled: Reopening[] = [];
  const lacking: string[] = [];
  for (const [person, own] of byPerson) {
    const doubtful = own.filter((each) => needsAddress(each) && each.address === undefined);
    const held = doubtful.map(({ app, target }) => ({ app: app.name, emails: target.subject.emails }));
    let address = wereTyped && isAddress(person) ? person : undefined;
    if (held.length > 0) address ??= await askAddress?.(person, held);
    if (held.length > 0 && address === undefined && !dryRun) lacking.push(whyLacking(person, held, byPerson.size));
    settled.push(...own.map((each) => (doubtful.includes(each) ? { ...each, address } : each)));
  }
  if (lacking.length > 0) throw new Refusal(lacking.join("\n"));
  await refuseTaken(settled);
  return settled;
}

/** An address for an app wins over one for the person. */
function withGiven(reopenings: readonly Reopening[], emails: readonly GivenAddress[]): Reopening[] {
  const people = unique(reopenings.map(({ target }) => fold(target.person)));
  const apps = people.length === 1 ? reopenings.map(({ app }) => fold(app.name)) : [];
  const given = new Map<string, string>();
  for (const { of, address } of people.length > 0 ? emails : []) {
    const name = of ?? (people.length === 1 ? people[0] : undefined);
    if (name === undefined) throw new Refusal("with several people, give each address as --email USER=ADDRESS");
    const names = unique([...people, ...apps]);
    if (!names.includes(name)) throw new Refusal(`--email names "${name}", which is none of ${names.join(", ")}`);
    if (given.has(name)) throw new Refusal(`--email gives two addresses for ${name}`);
    given.set(name, address);
  }
  return reopenings.map((each) => {
    const { app, entry, target } = each;
    const inApp = apps.length > 0 ? given.get(fold(app.name)) : undefined;
    return entry.state === "restored" ? each : { ...each, address: inApp ?? given.get(fold(target.person)) };
  });
}

function whyLacking(person: string, held: readonly Held[], people: number): string {
  const list = held.map(({ app, emails }) => `${app} has ${emails.join(", ")}`).join("; ");
  const flag = people > 1 ? quoted(`${person}=ADDRESS`) : "ADDRESS";
  const differ = people === 1 && unique(held.map(({ emails }) => fold(emails[0] ?? ""))).length > 1;
  const hint = differ
    ? ". For an account that is to keep another address, or is a namesake's, add --email APP=ADDRESS"
    : "";
  return `${person} was contained, so an address may be a thief's: ${list}. Check with the person, and add --email ${flag}${hint}`;
}

/** "Forgot password" would mail a link for the other account, which the thief may have made. */
async function refuseTaken(reopenings: readonly Reopening[]): Promise<void> {
  const changing = reopenings.flatMap(({ app, address, target: { subject } }) =>
    address === undefined || subject.emails.some((own) => fold(own) === fold(address)) ? [] : { app, address, subject },
  );
  for (const [app, own] of groupBy(changing, (each) => each.app)) {
    const found = await app.accounts.find(unique(own.map(({ address }) => address)), { ignoreCase: true });
    for (const { address, subject } of own) {
      const other = found.find(
        ({ id, emails }) => id !== subject.id && emails.some((each) => fold(each) === fold(address)),
      );
      if (!other) continue;
      throw new Refusal(
        `in ${app.name}, ${address} belongs to ${describe(other)}, so ${describe(subject)} cannot have it. Change that account's address in the app, or give another --email`,
      );
    }
  }
}
