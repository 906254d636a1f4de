// Drafts the mapping of an app that has no profile.

import { Refusal } from "../../../model/errors.ts";
import { accountsIn } from "../../../sources/accounts/table.ts";
import type { AccountsMapping } from "../../../sources/mapping.ts";
import type { Site } from "../../../sources/site.ts";
import { wordsOf } from "../../../sources/unmapped/names.ts";
import type { Database, Table } from "../../../stores/sql/database.ts";
import { isDatabaseUrl } from "../../../stores/sql/open.ts";
import { draftAccountColumns, findAccounts, onlyPeople } from "./accounts.ts";
import { type Guess, type Schema, sourceGuess } from "./guess.ts";
import { jwtGuesses } from "./jwt.ts";
import { sharedPrefix } from "./names.ts";
import { withParts } from "./parts.ts";
import { draftSessionStore, draftSessionTable, holdsLogins, isSessionTable } from "./sessions.ts";
import { spanningGuesses } from "./spanning.ts";
import { draftTable } from "./tables.ts";

export interface Draft {
  readonly accounts: AccountsMapping;
  readonly guesses: readonly Guess[];
  readonly notes: readonly string[];
}

export interface SessionHints {
  /** As the config will name their place. False leaves sessions to the profile. */
  readonly sessions: string | false | undefined;
  /** Fills in the references in an address. */
  expanded(address: string): string;
  /** Asked when no place is known. */
  ask?(): Promise<string | undefined>;
}

/** A mapping for an app that has no profile, from its names, keys and sampled values. Only reads. */
export async function draftMapping(site: Site, hints: SessionHints, folder?: string): Promise<Draft> {
  const tables = await tablesOf(site.database);
  const { table: accountTable, mapping: found, rivals } = findAccounts(site.database, tables);
  const mapping = { ...found, where: await onlyPeople(site.database, accountTable) };
  const prefix = sharedPrefix(tables);
  const notes: string[] = [];
  const schema: Schema = {
    site,
    tables,
    accountTable,
    id: mapping.id,
    rivals,
    accounts: accountsIn(site, mapping, {}),
    words: ({ name }) => wordsOf(name).filter((word, index) => index > 0 || word !== prefix),
    note: (text) => notes.push(text),
  };

  const guesses = await draftAccountColumns(schema, mapping);
  const sessionTables = tables.filter((table) => isSessionTable(schema, table));
  for (const table of tables.filter((each) => each !== accountTable && !sessionTables.includes(each))) {
    if (rivals.includes(table)) {
      const doubt = `it may be a second table of accounts beside ${accountTable.name}, which needs an app of its own here`;
      guesses.push({ subject: table.name, doubt });
    } else guesses.push(...(await draftTable(schema, table)));
  }
  guesses.push(...(await spanningGuesses(schema, mapping, guesses)));
  if (hints.sessions !== false) {
    for (const table of sessionTables) guesses.push(await draftSessionTable(schema, table));
    const hasLogins = sessionTables.some((table) => holdsLogins(schema, table));
    const place = hints.sessions ?? (hasLogins ? undefined : await hints.ask?.());
    const subject = tables.some(({ name }) => /^sessions$/i.test(name)) ? "session-store" : "sessions";
    if (place !== undefined) {
      const { write, doubt } = await draftSessions(schema, hints.expanded(place));
      const key = ["database", "redis", "folder"].find((each) => Object.hasOwn(Object(write?.value), each)) ?? "";
      guesses.push(
        write ? sourceGuess(subject, subject, { ...Object(write.value), [key]: place }, doubt) : { subject, doubt },
      );
    } else if (!hasLogins) {
      guesses.push({ subject, doubt: "no table holds them, and init was given no --sessions" });
    }
  }
  if (folder !== undefined) guesses.push(...jwtGuesses(folder));
  return { accounts: mapping, guesses: withDistinctKeys(withParts(schema, guesses)), notes };
}

async function draftSessions(schema: Schema, place: string): Promise<Guess> {
  if (!isDatabaseUrl(place)) return draftSessionStore(schema, place);
  const database = schema.site.databaseAt(place);
  const table = (await tablesOf(database)).find((each) => isSessionTable(schema, each));
  if (!table) throw new Refusal(`${database.name} has no table named like sessions`);
  return draftSessionTable(schema, table, place);
}

/** A second source of one name gets a number. A second guess for one key of `accounts` is dropped. */
function withDistinctKeys(guesses: readonly Guess[]): Guess[] {
  const taken = new Set(["sources.enabled", "sources.password", "sources.address"]);
  return guesses.flatMap((guess, index): Guess[] => {
    if (!guess.write) return [guess];
    const [part, key] = guess.write.at;
    const isFree = !taken.has(`${part}.${key}`);
    taken.add(`${part}.${key}`);
    if (isFree) return [guess];
    return part === "sources" ? [{ ...guess, write: { ...guess.write, at: [part, `${key}-${index}`] } }] : [];
  });
}

async function tablesOf(database: Database): Promise<Table[]> {
  const tables: Table[] = [];
  for (const name of (await database.tableNames()).sort()) {
    const table = name.startsWith("sessctl_") ? undefined : await database.table(name);
    if (table) tables.push(table);
  }
  return tables;
}
