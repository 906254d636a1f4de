// What a whole table looks like, by its name and columns. The draft and the search for what is not mapped share it.
import type { Column, Table } from "../../stores/sql/database.ts";
import { isDescriptive, isHarmless, isSecretColumn, isTellingName, NAMES_PROVIDER } from "./fields.ts";
import { columnLike, isText, snake, vocabulary, wordsOf } from "./names.ts";

/** What people did, bought or wrote. */
const RECORDS = vocabulary(`log history audit event activity action stat statistic usage attempt failure migration
  order item cart invoice payment transaction charge refund receipt shipment booking reservation subscription
  comment post message notification review rating vote like reaction attachment upload revision version
  blacklist blacklistedtoken denylist logentry`);
const PAST = /(^|_)(former|historical|revoked|blacklisted)/;
const CREDENTIALS =
  /(^|_)([a-z]*token|session|credential|passkey|webauthn|remember(_?me)?|password_?reset|magic_link|auto_?login|persistent_login|(api|access|ssh|ssh_public|auth|deploy)_?key|(app|application)_password|(login|auth|authorization)_code)(_|$)/;
const MEETINGS = /(^|_)(chat|training|therapy|class|course|game|study|checkout|workout|conference|work|upload)_session/;
export const RIGHT_NOUNS = vocabulary("role permission perm privilege right grant acl realm authority admin");
export const MEMBER_NOUNS = vocabulary("member membership collaborator access");
export const GROUP_NOUNS = vocabulary("group team");
const JOINING_WORDS = vocabulary("user account assignment map mapping link");
const PROVIDER_LINKS =
  /(^|_)(identity|authentication|(oauth2?|social|sso|oidc|openid|saml|ldap|external|federated|linked|connected)_?(user|account|login|id|link|auth|provider|connection|profile)?)$/;

export type TableLook = "records" | "credential" | "right" | "provider";

/** Undefined for a table whose name does not tell. Its columns and values still may. */
export function tableLook(table: Pick<Table, "name" | "columns">): TableLook | undefined {
  const words = wordsOf(table.name.replace(/.*\./, ""));
  const phrase = words.join("_");
  if (RECORDS.has(words.at(-1) ?? "") || PAST.test(phrase) || MEETINGS.test(phrase)) return "records";
  if (isHarmless(phrase)) return "records";
  const isContent = contentColumn(table) !== undefined && !table.columns.some(isSecretColumn);
  if (CREDENTIALS.test(phrase)) return isContent ? undefined : "credential";
  // A mail program's identities are senders.
  const hasSubject =
    columnLike(table.columns, /provider|issuer|subject|extern|identifier|^(type|uid|sub)$/) !== undefined;
  if (PROVIDER_LINKS.test(phrase))
    return isContent || (phrase.endsWith("identity") && !hasSubject) ? undefined : "provider";
  const noun = words.findLast((word) => !JOINING_WORDS.has(word)) ?? "";
  // A row of `teams` is a team, and one of `team_user` a place in it.
  const isMembership = GROUP_NOUNS.has(noun) && words.some((word) => JOINING_WORDS.has(word));
  const isRight = RIGHT_NOUNS.has(noun) || /(permission|role)$/.test(noun) || MEMBER_NOUNS.has(noun) || isMembership;
  return isRight && !isContent ? "right" : undefined;
}

/** A column that a table of logins has no use for, and one of bookings, balances or saved passwords has. */
export function contentColumn({ columns }: Pick<Table, "columns">): Column | undefined {
  return columnLike(
    columns,
    /^(topic|room|speaker|price|fee|amount|total|balance|points|quantity|score|body|(web)?site|url|starts_at|scheduled_(at|for))(_id|_cents)?$/,
  );
}

/** A column that suggests secrets which the app uses to reach another service. */
export function outboundColumn({ name, columns }: Table): Column | undefined {
  if (/app(lication)?_password/.test(snake(name))) return undefined;
  // A hash cannot be sent to another service.
  const secrets = columns.filter((column) => isSecretColumn(column) || /^hash(ed)?$/i.test(column.name));
  if (secrets.length > 0 && secrets.every((column) => /hash|digest/i.test(column.name))) return undefined;
  return columnLike(
    columns,
    /^(provider|service|vendor|integration|connector|platform|host|endpoint|base_url|api_url)(_id|_name)?$/,
    /(^|_)(encrypted|ciphertext)(_|$)(?!password)/,
  );
}

/** The column that names the provider, where a row may link an account to one. */
export function providerColumn({ columns }: Table, isNamedAsLinks: boolean): Column | undefined {
  if (isNamedAsLinks) return columnLike(columns, NAMES_PROVIDER, /^(type|service|issuer|network)$/);
  const subject = columnLike(columns, /^(uid|sub|subject|identifier|(provider|external)_(user_|account_)?u?id)$/);
  return subject && columnLike(columns, NAMES_PROVIDER);
}

export const EXPIRY = /(^|_)(expir(es?|ed|y|ation)|valid_(until|to))(_(at|on|time|date|ts|unix))?$/;

/** A row is dead once all of these have passed. There are none if a refresh token has no expiry of its own. */
export function expiryColumns({ columns }: Table): Column[] {
  const ends = columns.filter(({ name, family }) => family !== "boolean" && EXPIRY.test(snake(name)));
  const secrets = columns.filter(isSecretColumn);
  const renews = secrets.length > 1 && secrets.some(({ name }) => /refresh/i.test(name));
  const isOfAccessToken = ({ name }: Column): boolean => /^(access_?)?(token_?)?expir/i.test(name);
  return renews && ends.every(isOfAccessToken) ? [] : ends;
}

/** In a table of content, only a column's name or a structure inside it counts, so long texts are not read. */
export function columnsInQuestion(table: Table, isAccountsOwn: boolean): Column[] {
  const isContent = contentColumn(table) !== undefined || columnLike(table.columns, /^title$/) !== undefined;
  return table.columns.filter(({ name, family }) => {
    if (isAccountsOwn || family === "json") return true;
    if (family === "time" || family === "number") return false;
    return isTellingName(name) || (!isContent && family !== "integer" && family !== "boolean" && !isDescriptive(name));
  });
}

/** The two columns of a table such as WordPress's usermeta. */
export function keyValueColumns({ columns }: Table): { key: Column; value: Column } | undefined {
  const value = columnLike(columns, /^([a-z]+_)?val(ue)?$/, /^v$/);
  const stem = snake(value?.name ?? "").replace(/_?v(al(ue)?)?$/, "");
  const key = columnLike(
    columns.filter(isText),
    new RegExp(`^(${stem}_)?(key|name)$`),
    /^(k|attribute|property|preference|setting|option|field|claim_type)$/,
  );
  return key && value && { key, value };
}

/** The column of a session table that holds its encoded body. */
export const PAYLOAD = /^(sess|(sess(ion)?_?)?(data|payload|vars|value|content))$/;
