// Searches everything that is not mapped for rows that are tied to some accounts and may let them in.
import type { Accounts, Subject } from "../../model/account.ts";
import { messageOf } from "../../model/errors.ts";
import type { Column, Row, Table } from "../../stores/sql/database.ts";
import { textOf } from "../fields.ts";
import { readTime } from "../times.ts";
import { isKnownProvider, isSecretColumn, type Look, lookOf, providerInValue } from "./fields.ts";
import { Holders, type Link } from "./holders.ts";
import { columnLike, wordsOf } from "./names.ts";
import { distinct, ownerKind, sample, unitOf } from "./samples.ts";
import type { OpenTable, Survey } from "./survey.ts";
import {
  columnsInQuestion,
  expiryColumns,
  keyValueColumns,
  providerColumn,
  type TableLook,
  tableLook,
} from "./tables.ts";
import { isOtherPeoples, type Layout, parentsOf, type Tie, tiesOf } from "./ties.ts";
import { isNo, leavesOf, looksRandom, masked } from "./values.ts";

export interface Finding {
  /** Missing where nothing says whose the rows are, so that they may be anybody's. */
  readonly who?: Subject;
  readonly look: Look;
  readonly table: string;
  /** The column or key, and the keys inside its value. Empty for a whole row. */
  readonly path: readonly string[];
  readonly owner?: Tie;
  /** The column that holds the keys, in a key-value table. */
  readonly keyColumn?: string;
  /** The column that holds the value. */
  readonly column?: Column;
  /** Why the table could not be read. */
  readonly failure?: string;
}

const CREDENTIAL: Look = { is: "credential" };
const REVOKED = /^(is_)?(revoked|consumed|invalidated)(_at|_on)?$/;

/** One query for each table that is tied to accounts and has a column in question, however many people there are. */
export async function search(survey: Survey, accounts: Accounts, people: readonly Subject[]): Promise<Finding[]> {
  const { site, layout } = survey;
  const holders = layout && (await Holders.of(site, layout, people));
  const findings = new Map<string, Finding>();
  for (const open of survey.open) {
    const table = layout?.tables.find(({ name }) => name === open.name) ?? open.rows.table;
    const look = open.isPartlyKnown ? undefined : survey.doubts.has(open.name) ? "credential" : tableLook(table);
    if (look === "records") continue;
    try {
      const tied = holders && (await linksOf(holders, accounts, open, table, look));
      if (holders && tied?.links.length) {
        for await (const found of findingsIn(survey, holders, open, table, look, tied)) {
          findings.set(JSON.stringify([found.who?.id, open.name, found.path, found.look]), found);
        }
      } else if (look === "credential" && mayBeAnybodys(layout, table) && (await open.rows.exists(open.where))) {
        findings.set(open.name, { look: CREDENTIAL, table: open.name, path: [] });
      }
    } catch (error) {
      // A login with the least rights may not read orders or documents. That hides nothing that is named as a way in.
      if (table === layout?.accounts || !/denied|permission|privilege/i.test(messageOf(error))) throw error;
      const isSuspect = look === "credential" || (layout && isNamedAsWayIn(layout, table, look));
      if (isSuspect)
        findings.set(open.name, { look: CREDENTIAL, table: open.name, path: [], failure: messageOf(error) });
    }
  }
  for (const [name, failure] of survey.hidden) {
    const look = tableLook({ name, columns: [] });
    if (look === "credential") findings.set(name, { look: CREDENTIAL, table: name, path: [], failure });
  }
  return [...findings.values()];
}

/** It would be an exposure for whoever had a row in it. */
export function isNamedAsWayIn(layout: Layout, table: Table, look = tableLook(table)): boolean {
  if (look === "records") return false;
  const isTied = tiesOf(layout, table).length > 0;
  if (look === "credential") return isTied || mayBeAnybodys(layout, table);
  return isTied && (look !== undefined || table.columns.some(isSecretColumn));
}

function mayBeAnybodys(layout: Layout | undefined, table: Table): boolean {
  return layout === undefined || !isOtherPeoples(layout, table);
}

interface Tied {
  readonly links: readonly Link[];
  readonly owner?: Tie;
}

async function linksOf(
  holders: Holders,
  accounts: Accounts,
  { rows }: OpenTable,
  table: Table,
  look: TableLook | undefined,
): Promise<Tied> {
  const ties: Tie[] = [];
  for (const tie of tiesOf(holders.layout, table)) {
    // A column that is named like an owner but holds no account's id must not clear a table of credentials.
    const needsProof = look === "credential" && tie.to === undefined && tie.type === undefined;
    const values = needsProof ? distinct(await sample(rows.database, rows.table, tie.column)) : [];
    const namesNobody = values.some((value) => value !== "0") && !(await ownerKind(accounts, values, { any: true }));
    if (!namesNobody) ties.push(tie);
  }
  const links = ties.map((tie) => holders.linkOf(tie));
  if (links.length === 0 && (look === "credential" || table.columns.some(isSecretColumn))) {
    for (const { column, parent, ties: behind } of parentsOf(holders.layout, table)) {
      links.push(await holders.linkThrough(column.name, parent.name, behind));
    }
  }
  return { links, owner: ties[0] };
}

async function* findingsIn(
  { site, isKnown }: Survey,
  holders: Holders,
  { name, rows, where, isPartlyKnown }: OpenTable,
  table: Table,
  look: Exclude<TableLook, "records"> | undefined,
  { links, owner }: Tied,
): AsyncGenerator<Finding> {
  const isAccounts = table === holders.layout.accounts;
  const pair = isAccounts || look ? undefined : keyValueColumns(table);
  const provider = isAccounts ? undefined : providerColumn(table, look === "provider");
  const isOwn = isAccounts || pair !== undefined || describesAccount(table, owner);
  const place = { isOwn, canDisable: site.accountTable?.canDisable === true };
  const inQuestion = look
    ? []
    : columnsInQuestion(table, isOwn).filter(
        (each) => !isKnown(name, each.name) && !links.some((link) => link.column === each.name),
      );
  const values = pair ? [pair.value] : inQuestion;
  if (!look && !provider && values.length === 0) return;
  const ends = look === "credential" || look === "right" ? expiryColumns(table) : [];
  const revoked = isAccounts ? undefined : columnLike(table.columns, REVOKED);
  const columns = [...values, ...ends, pair?.key, provider, revoked].flatMap((column) => column?.name ?? []);

  for await (const [row, who] of holders.rows(rows, links, columns, where)) {
    if ((revoked && !isNo(textOf(row[revoked.name]) ?? "")) || hasEnded(row, ends, site.now())) continue;
    const found = { who, table: name, owner };
    const whole = isPartlyKnown ? undefined : rowLook(name, look, provider && (textOf(row[provider.name]) ?? ""));
    if (whole) yield { ...found, look: whole, path: [] };
    for (const column of whole ? [] : values) {
      const key = pair ? (textOf(row[pair.key.name]) ?? "") : column.name;
      for (const [path, text] of leavesOf(row[column.name], [key])) {
        const seen = lookOf(path, text, place);
        // A right is the whole column or key, however many entries it has.
        const shown = (seen?.is === "right" ? path.slice(0, 1) : path).map(masked);
        if (seen && !isKnown(name, ...path) && !isKnown(name, ...shown)) {
          yield { ...found, look: seen, path: shown, column, keyColumn: pair?.key.name };
        }
      }
      // A session or token may be filed under its own secret.
      if (pair && /token|session|credential/i.test(key) && looksRandom(key.split(/[_:.]/).at(-1) ?? "")) {
        if (!isKnown(name, key)) yield { ...found, look: CREDENTIAL, path: [masked(key)], keyColumn: pair.key.name };
      }
    }
  }
}

function rowLook(table: string, look: Exclude<TableLook, "records"> | undefined, named?: string): Look | undefined {
  if (look === "credential" || look === "right") return { is: look };
  if (named === undefined) return look && { is: "provider", provider: `the provider behind ${table}` };
  const provider = look || isKnownProvider(named) ? providerInValue(table, named) : undefined;
  return provider === undefined ? undefined : { is: "provider", provider };
}

/** A profile or a row of settings, which is as much the account's own as the row in the account table. */
function describesAccount({ name, key }: Table, owner: Tie | undefined): boolean {
  const isOnePerAccount = key.length === 1 && key[0]?.name === owner?.column.name;
  return /^(user)?(profile|setting|security|auth|login)$/.test(wordsOf(name).at(-1) ?? "") || isOnePerAccount;
}

/** Every one of its expiries has passed, in whatever zone it was written. */
function hasEnded(row: Row, ends: readonly Column[], now: number): boolean {
  const isPast = ({ name }: Column): boolean => {
    const as = unitOf([row[name]]);
    return as !== undefined && (readTime(row[name], { as })?.[1] ?? now) < now;
  };
  return ends.length > 0 && ends.every(isPast);
}
