// Drafts one table of rights, tokens or provider links.

import type { OwnerMapping } from "../../../sources/mapping.ts";
import { isSecretColumn } from "../../../sources/unmapped/fields.ts";
import { columnLike, isText, parentOf, vocabulary } from "../../../sources/unmapped/names.ts";
import { isNamedAsWayIn } from "../../../sources/unmapped/search.ts";
import {
  contentColumn,
  outboundColumn,
  providerColumn,
  RIGHT_NOUNS,
  tableLook,
} from "../../../sources/unmapped/tables.ts";
import { tiesOf } from "../../../sources/unmapped/ties.ts";
import type { Table } from "../../../stores/sql/database.ts";
import { type Guess, layoutOf, type Schema, sourceGuess } from "./guess.ts";
import { ownerColumn } from "./owners.ts";
import { adminsIn, barsIn } from "./rights.ts";
import { holdsLogins, isSessionTable } from "./sessions.ts";
import { timeColumns } from "./times.ts";
import { credentialsByValue } from "./values.ts";

const TOKEN_NOUNS = vocabulary("token key apikey credential passkey reset remember rememberme password code link");
const TOKEN_WORDS = vocabulary(`api access auth authentication authorization refresh me personal oauth oauth2 login
  app application bot magic ssh webauthn recovery persistent bearer tmp temp temporary`);
const TOKEN_VALUE = /token|key|secret|hash|digest|code|pass|pwd|validator|selector|credential|value/;
const GRANT_WORDS = vocabulary("ha auth assignment assigned map mapping link to x model");

/** A grant or token table. Nothing for one that merely has an owner. */
export async function draftTable(schema: Schema, table: Table): Promise<Guess[]> {
  const { site, accountTable } = schema;
  const person = new Set(["user", ...schema.words(accountTable)]);
  const all = schema.words(table);
  const words = all.filter((word) => !person.has(word));
  const look = tableLook(table);
  if (look === "records") return [];
  const layout = layoutOf(schema);
  const isTied = tiesOf(layout, table).length > 0;
  const secret =
    table.columns.find(isSecretColumn) ?? (isTied && !look ? (await credentialsByValue(schema, table))[0] : undefined);
  const suspect = isNamedAsWayIn(layout, table) || (isTied && secret !== undefined);
  const gap = (doubt: string): Guess[] => (suspect ? [{ subject: table.name, doubt }] : []);

  const hasNoun = words.some((word) => TOKEN_NOUNS.has(word));
  const isKnown = words.every((word) => TOKEN_NOUNS.has(word) || TOKEN_WORDS.has(word));
  // Alone, these are everyday words, or what people keep for other systems.
  const isToken =
    (hasNoun || words.includes("persistent")) && isKnown && !/^(key|code|link|password|credential)$/.test(words.join());
  const isOwnLogin = /^(password|credential)$|passkey|webauthn/.test(words.join());
  const isProviderLink = look === "provider" || (look === undefined && providerColumn(table, false) !== undefined);
  const isGrant = !isToken && look === "right";
  if (!isToken && !isGrant && !isOwnLogin && !isProviderLink && !suspect) return [];

  const found = await ownerColumn(schema, site.database, table);
  const owner = found?.owner ?? (isToken || look === "credential" ? await ownerThrough(schema, table) : undefined);
  if (owner === undefined) return gap("no column is seen to hold the id or name of an account");
  const base = { table: table.name, owner, where: found?.where };
  const guess = (mapping: object, doubt?: string): Guess =>
    sourceGuess(table.name, table.name, mapping, doubt ?? found?.doubt);

  if (isGrant && found) {
    const isPlain = words.every((word) => GRANT_WORDS.has(word) || RIGHT_NOUNS.has(word) || word === "group");
    const isParent = schema.tables.some(({ references }) => references.some((to) => to.table === table.name));
    const isLink =
      words.length < all.length || found.where !== undefined || table.key.length > 1 || table.columns.length === 2;
    const label = columnLike(table.columns.filter(isText), /(^|_)(role|group|permission|authority)(_name)?$/)?.name;
    const doubt = isPlain && isLink && !isParent ? undefined : "its rows may be memberships or content, not rights";
    const except = await barsIn(schema, table, found);
    return [
      guess({ kind: "grant", ...base, except, label }, doubt),
      ...(doubt ? [] : await adminsIn(schema, table, found)),
    ];
  }
  if (isProviderLink)
    return [guess({ kind: "password", ...base }, "its rows may sign people in through another service")];
  const parent = typeof owner === "object" && schema.tables.find(({ name }) => name === owner.through?.table);
  if (parent && isSessionTable(schema, parent) && holdsLogins(schema, parent))
    return [guess({ kind: "session", ...base })];
  if (!isToken && secret && !hasNoun) {
    if (found?.column && /name|login/i.test(found.column.name) && /pass/i.test(secret.name)) {
      return gap("its names and passwords may be those that the app uses on other systems");
    }
    return [
      guess({ kind: "token", ...base, column: secret.name }, `${secret.name} may be a secret that signs nobody in`),
    ];
  }
  const mapping = {
    // `revoke` takes every token, and must leave people a way to sign in again.
    kind: isOwnLogin ? "password" : "token",
    signsIn: words.some((word) => /^(remember|persistent)/.test(word)) || undefined,
    ...base,
    label: columnLike(table.columns.filter(isText), /^(name|title|label)$/)?.name,
    ...(await timeColumns(schema, site.database, table)),
  };
  return [guess(mapping, isToken ? doubtAboutColumns(table) : "its name does not say that its rows sign anybody in")];
}

function doubtAboutColumns(table: Table): string | undefined {
  const content = contentColumn(table);
  if (content) return `its column ${content.name} suggests content, not credentials`;
  const outbound = outboundColumn(table);
  if (outbound) return `its column ${outbound.name} suggests secrets that the app uses to reach another service`;
  const hasValue = table.key.some(isText) || columnLike(table.columns.filter(isText), TOKEN_VALUE);
  return hasValue ? undefined : "none of its columns looks like a secret";
}

/** A refresh token that names only its access token, or a part of a session. */
async function ownerThrough(schema: Schema, table: Table): Promise<OwnerMapping | undefined> {
  for (const { name: field } of table.columns.filter(({ name }) => /(token|session)\w*id$/i.test(name))) {
    const parent = parentOf(schema.tables, table, field);
    const key = table.references.find(({ column }) => column === field)?.to ?? parent?.key[0]?.name;
    const found = parent && (await ownerColumn(schema, schema.site.database, parent));
    if (!parent || !key || !found || found.doubt) continue;
    const is = typeof found.owner === "string" ? undefined : found.owner.is;
    return { field, is, through: { table: parent.name, key, owner: found.column.name, where: found.where } };
  }
  return undefined;
}
