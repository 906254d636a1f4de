import { textOf } from "../../../sources/fields.ts";
import type { OwnerMapping } from "../../../sources/mapping.ts";
import { RowTable } from "../../../sources/rows/table.ts";
import { isSecretColumn, looksLikeCredentials } from "../../../sources/unmapped.ts";
import type { Table } from "../../../stores/sql/database.ts";
import { type Guess, type Schema, sourceGuess } from "./guess.ts";
import { columnLike, contentColumn, isText, vocabulary, wordsOf } from "./names.ts";
import { type OwnerGuess, ownerColumn } from "./owners.ts";
import { timeColumns } from "./times.ts";

/** A table with one of these in its name is about what people did or chose, whatever else it is called. */
const CONTENT = vocabulary(`order comment history log audit event preference pref setting former attempt failure
  notification message post invoice payment stat usage`);
const TOKEN_NOUNS = vocabulary("token key apikey credential passkey reset remember rememberme password code link");
const TOKEN_WORDS = vocabulary(`api access auth authentication authorization refresh me personal oauth oauth2 login
  app application bot magic ssh webauthn recovery persistent bearer tmp temp temporary`);
const TOKEN_VALUE = /token|key|secret|hash|digest|code|pass|pwd|validator|selector|credential|value/;
const PROVIDER_WORDS = vocabulary("identitie identity provider oauth social sso oidc authentication external linked");
const GRANT_NOUNS = vocabulary("role permission perm privilege right grant acl realm group member membership team");
const GRANT_WORDS = vocabulary("ha auth assignment assigned map mapping link to x model");

/** A grant or token table. Nothing for one that merely has an owner. */
export async function draftTable(schema: Schema, table: Table): Promise<Guess[]> {
  const { site, accountTable } = schema;
  const person = new Set(["user", ...schema.words(accountTable)]);
  const all = schema.words(table);
  const words = all.filter((word) => !person.has(word));
  const suspect = looksLikeCredentials(table, accountTable.name);
  const gap = (doubt: string): Guess[] => (suspect ? [{ subject: table.name, doubt }] : []);
  if (words.some((word) => CONTENT.has(word))) return gap("it has a secret-like column, but seems to hold records");

  const hasNoun = words.some((word) => TOKEN_NOUNS.has(word));
  const isKnown = words.every((word) => TOKEN_NOUNS.has(word) || TOKEN_WORDS.has(word));
  // Alone, these are everyday words, or what people keep for other systems.
  const isToken = hasNoun && isKnown && !/^(key|code|link|password|credential)$/.test(words.join());
  const isOwnLogin = /^(password|credential)$|passkey|webauthn/.test(words.join());
  const isProviderLink =
    !hasNoun && words.some((word) => PROVIDER_WORDS.has(word)) && columnLike(table.columns, /^provider(_id|_name)?$/);
  const isGrant = !isToken && words.some((word) => GRANT_NOUNS.has(word));
  if (!isToken && !isGrant && !isOwnLogin && !isProviderLink && !suspect) return [];

  const found = await ownerColumn(schema, site.database, table);
  const owner = found?.owner ?? (isToken ? await ownerThrough(schema, table) : undefined);
  if (owner === undefined) return gap("no column says whose its rows are");
  const base = { table: table.name, owner, where: found?.where };
  const guess = (mapping: object, doubt?: string): Guess =>
    sourceGuess(table.name, table.name, mapping, doubt ?? found?.doubt);

  if (isGrant && found) {
    const isPlain = words.every(
      (word) => GRANT_WORDS.has(word) || (GRANT_NOUNS.has(word) && !/member|team/.test(word)),
    );
    const isParent = schema.tables.some(({ references }) => references.some((to) => to.table === table.name));
    const isLink = words.length < all.length || found.where !== undefined || table.key.length > 1;
    const label = columnLike(table.columns.filter(isText), /(^|_)(role|group|permission)(_name)?$/)?.name;
    const doubt = isPlain && isLink && !isParent ? undefined : "its rows may be memberships or content, not rights";
    return [guess({ kind: "grant", ...base, label }, doubt), ...(doubt ? [] : await adminsIn(schema, table, found))];
  }
  if (isProviderLink)
    return [guess({ kind: "password", ...base }, "its rows may sign people in through another service")];
  const secret = table.columns.find(isSecretColumn);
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
  const hasValue = table.key.some(isText) || columnLike(table.columns.filter(isText), TOKEN_VALUE);
  return hasValue ? undefined : "none of its columns looks like a secret";
}

/** A refresh token that names only its access token. */
async function ownerThrough(schema: Schema, table: Table): Promise<OwnerMapping | undefined> {
  for (const { name: field } of table.columns.filter(({ name }) => /token_?id$/i.test(name))) {
    const parent = parentOf(schema, table, field);
    const key = parent?.key[0]?.name;
    const found = parent && (await ownerColumn(schema, schema.site.database, parent));
    if (parent && key && typeof found?.owner === "string" && !found.doubt) {
      return { field, through: { table: parent.name, key, owner: found.owner, where: found.where } };
    }
  }
  return undefined;
}

/** The table that a column such as `role_id` leads to, with a foreign key or without. */
function parentOf({ tables }: Schema, table: Table, column: string): Table | undefined {
  const linked = table.references.find((reference) => reference.column === column)?.table;
  const noun = `_${wordsOf(column.replace(/_?id$/i, "")).join("_")}`;
  const named = tables.filter((other) => other !== table && `_${wordsOf(other.name).join("_")}`.endsWith(noun));
  return tables.find(({ name }) => name === linked) ?? named.sort((a, b) => a.name.length - b.name.length)[0];
}

/** Lets sessctl refuse to lock out the last administrator. */
async function adminsIn(schema: Schema, table: Table, { owner, column, where }: OwnerGuess): Promise<Guess[]> {
  const others = table.columns.filter((other) => other !== column);
  const role = columnLike(others, /(^|_)(role|group)(_?id|_name)?$/);
  if (!role) return [];
  const roles = /id$/i.test(role.name) ? parentOf(schema, table, role.name) : table;
  const name = roles === table ? role : columnLike(roles?.columns ?? [], /^(name|slug|title)$/);
  const key = roles === table ? role : roles?.key[0];
  if (!roles || !name || !key) return [];
  const rows = await RowTable.open(schema.site.database, roles.name);
  const titles = ["admin", "administrator", "administrators", "superadmin", "sysop"];
  const [row] = await rows.select([key.name], rows.oneOf(name.name, titles, { ignoreCase: true }));
  const cell = row?.[key.name];
  const admin = typeof cell === "number" ? cell : textOf(cell);
  if (admin === undefined) return [];
  const value = { table: table.name, owner, where: { ...where, [role.name]: admin } };
  return [{ subject: table.name, write: { at: ["accounts", "admins"], value } }];
}
