// Whether one column or key looks like a credential, a right, a flag or a link to an identity provider.
// The draft and the search for what is not mapped both go by these rules.
import type { Column } from "../../stores/sql/database.ts";
import { sameScheme } from "../passwords.ts";
import { isText, phraseOf, snake, vocabulary, wordsOf } from "./names.ts";
import { hasCredentialShape, isNo, isYes, looksRandom } from "./values.ts";

export type Look =
  { readonly is: "credential" | "right" | "flag" } | { readonly is: "provider"; readonly provider: string };

// These patterns are for names in snake case.
const SECRET =
  /(^|_)(token|secret|validator|cookie|passphrase|passcode|remember_?hash|(api|access|auth|activation|cookie|secret|login|app|ssh|feed)_?key|(reset|remember|login|magic|access|auth)_?(key|code|link|pin|hash)|(new|temp|tmp)?password|passwd|pass|pwd)s?(_?(hash|digest))?$/;
/** Second factors, and secrets that sign nobody in. */
const HARMLESS =
  /(^|_)[th]?otp|otp(_|$)|two_?factor|2fa|mfa|csrf|unsubscribe|newsletter|mailing|push|fcm|apns|captcha|idempoten|(^|_)(must|force|has|share|cart|stripe|payment|card|sync|page|notifications?|backup_codes?|recovery_codes?)(_|$)/;
export const ENABLED =
  /^(is_|user_|account_|login_|api_)?(active|enabled|activated|approved|can_(log|sign)_?in|allow_login|login_allowed)$/;
export const DISABLED =
  /^(is_|user_|account_|login_)?(disabled|deactivated|inactive|banned|blocked|suspended|locked)(_at|_on)?$/;
export const STATUS = /^(user_|account_)?(status|state)$/;
export const ADMIN_FLAG =
  /^_?(is_?)?((site|system|sys|global|org|super)_?)?(admin|administrator|super_?user|staff|moderator|root)$|^can_(?!log|sign|e?mail|contact|receive|be_)|^(has_)?(api|admin)_access$/;
export const ROLE =
  /(^|_)(roles?(_?ids?|_name)?|access_level|permissions?|privileges?|capabilities|rights|authorit(y|ies)|acl)$|^(user_)?(groups|scopes)$/;

/** Names under which a value that looks random, or says "admin", is an id, a checksum or something a person typed. */
const DESCRIPTIVE = vocabulary(`id uid uuid guid ulid slug ref reference number no sku serial barcode iban tracking
  checksum sha sha1 sha256 md5 etag fingerprint commit version revision salt stamp nonce algo algorithm
  avatar gravatar image photo picture logo icon file filename path url uri website domain host ip agent
  alias login email mail title label description bio note comment content body text
  message subject address city company department env position color theme locale language timezone
  by last dismissed cache coupon promo referral license priv private pub public`);
export const ORDINARY_ROLE =
  /^(role_)?(user|member|customer|client|guest|subscriber|default|basic|regular|normal|standard)$/i;
const HIGH_ROLE =
  /^(role_)?((super|site|sys|org)[_ -]?)?(admin|administrator|superuser|root|owner|moderator|maintainer)$/i;

const PROTOCOLS = vocabulary("ldap saml saml2 oidc openid oauth oauth2 sso idp kerberos shibboleth scim");
const PROVIDERS = vocabulary(`google github gitlab bitbucket facebook twitter apple microsoft azure entra aad okta
  keycloak auth0 workos cognito firebase clerk onelogin linkedin slack discord wpcom samaccountname`);
const PROVIDER_TITLES: Readonly<Record<string, string>> = {
  aad: "Microsoft Entra ID",
  auth0: "Auth0",
  ldap: "LDAP",
  openid: "OpenID Connect",
  samaccountname: "Active Directory",
  wpcom: "WordPress.com",
};
const SUBJECT_WORDS = vocabulary("id uid uuid guid oid sub subject identity identifier dn nameid upn");
const LINK_WORDS = vocabulary("user account auth login object ad open connect oauth sso external unique");
/** Its value says how the account signs in. */
export const NAMES_PROVIDER =
  /^((auth|authentication|login|oauth|sso|identity|social|external)_(provider|source|type|method|backend|service)|provider|idp)(_name|_id)?$/;
const LOCAL = /^(local|e?-?mail|password|credentials?|internal|native|database|db|default|builtin|standard|manual)$/i;

/** An API key or a permission is a way in, whatever it is for. */
export function isHarmless(name: string): boolean {
  return HARMLESS.test(name) && !/api_?(key|token|access)|admin_access|permission|privilege|(^|_)(role|acl)/.test(name);
}

export function isSecretName(name: string): boolean {
  const plain = snake(name).replace(/\W+/g, "_");
  return SECRET.test(plain) && !isHarmless(plain);
}

export function isSecretColumn(column: Column): boolean {
  return (isText(column) || column.family === "uuid") && isSecretName(column.name);
}

/** The name alone suggests a credential, a right or a provider. */
export function isTellingName(name: string): boolean {
  return isSecretName(name) || ADMIN_FLAG.test(snake(name)) || ROLE.test(snake(name)) || !!providerInName(name);
}

export function isDescriptive(name: string): boolean {
  const words = wordsOf(name);
  const tail = words.filter((word) => !/^(hash|digest|key|code|pem|\d+)$/.test(word)).at(-1) ?? "";
  // A login code or hash is no login name.
  return (DESCRIPTIVE.has(tail) || tail.endsWith("name")) && !(tail === "login" && words.at(-1) !== tail);
}

/** The provider that a name such as `google_id` or `ldap_import` links to. */
export function providerInName(name: string): string | undefined {
  const words = wordsOf(name);
  if (/^(external|remote)_(auth_|user_)?u?id$/.test(words.join("_"))) return `the provider behind ${name}`;
  const provider = words.find((word) => PROVIDERS.has(word)) ?? words.find((word) => PROTOCOLS.has(word));
  if (provider === undefined) return undefined;
  const after = words.slice(words.indexOf(provider) + 1);
  const isSubject = after.some((word) => SUBJECT_WORDS.has(word));
  // `github_url` and `google_calendar_id` sign nobody in, but a protocol has no other use.
  const isLink = PROTOCOLS.has(provider)
    ? !isSecretName(name)
    : provider === "samaccountname" ||
      (isSubject && after.every((word) => SUBJECT_WORDS.has(word) || LINK_WORDS.has(word)));
  return isLink ? (PROVIDER_TITLES[provider] ?? provider) : undefined;
}

export function isKnownProvider(text: string): boolean {
  return wordsOf(text.toLowerCase()).some((word) => PROVIDERS.has(word) || PROTOCOLS.has(word));
}

/** The provider that the value of a column such as `auth_source` names. Undefined for the app's own login. */
export function providerInValue(name: string, text: string): string | undefined {
  if (isNo(text) || LOCAL.test(text)) return undefined;
  return /^[a-z][\w .-]{1,39}$/i.test(text) && !looksRandom(text) ? text : `the provider behind ${name}`;
}

/** Where a value is kept, which decides how much its name and shape say. */
export interface Place {
  /** It describes the account itself: it is in its row, or under its own key. */
  readonly isOwn: boolean;
  /** The mapping has a flag that makes the app refuse the account. */
  readonly canDisable: boolean;
}

/** `path` is the column or key, and then the keys inside its value. */
export function lookOf(path: readonly string[], text: string, place: Place): Look | undefined {
  const names = path.map((name) => snake(name).replace(/\W+/g, "_"));
  if (names.some(isHarmless)) return undefined;
  if (place.isOwn && names.length === 1 && isOpenFlag(names[0] ?? "", text, place)) return { is: "flag" };
  if (isNo(text)) return undefined;
  if (isCredential(names, text)) return { is: "credential" };
  const provider = providerOf(path, text, place);
  if (provider !== undefined) return { is: "provider", provider };
  return isRight(names, text, place) ? { is: "right" } : undefined;
}

function isOpenFlag(name: string, text: string, { canDisable }: Place): boolean {
  if (ENABLED.test(name)) return isYes(text);
  // One bar is enough. A lock after failed logins is none, since it lifts by itself.
  if (canDisable || /(^|_)locked/.test(name)) return false;
  return DISABLED.test(name) ? isNo(text) : STATUS.test(name) && /^(active|enabled|approved)$/i.test(text);
}

function isCredential(names: readonly string[], text: string): boolean {
  const name = names.at(-1) ?? "";
  if (isYes(text) || sameScheme.isDead(text)) return false;
  if (isSecretName(name) || hasCredentialShape(text)) return true;
  return !isDescriptive(name) && (looksRandom(text) || names.slice(0, -1).some(isSecretName));
}

function providerOf(path: readonly string[], text: string, { isOwn }: Place): string | undefined {
  const name = path.at(-1) ?? "";
  const named = providerInName(path.slice(-2).join("_"));
  // Elsewhere, `external_id` and `github_id` are the ids of things.
  if (!isOwn) return wordsOf(name).some((word) => PROTOCOLS.has(word)) ? named : undefined;
  if (NAMES_PROVIDER.test(phraseOf(name)) && (path.length === 1 || isKnownProvider(text)))
    return providerInValue(name, text);
  if (named !== undefined) return named;
  if (/^(uid|cn)=[^,]+,.*\bdc=/i.test(text)) return "LDAP";
  return PROTOCOLS.has(text.toLowerCase()) && !isDescriptive(name) ? text : undefined;
}

function isRight(names: readonly string[], text: string, { isOwn }: Place): boolean {
  const name = names.at(-1) ?? "";
  if (ADMIN_FLAG.test(name) && isYes(text)) return true;
  const isUnderRole = names.some((each) => ROLE.test(each));
  if (!isOwn) return isUnderRole && HIGH_ROLE.test(text);
  if (isUnderRole) return !ORDINARY_ROLE.test(isYes(text) && names.length > 1 ? name : text);
  return HIGH_ROLE.test(text) && !isDescriptive(name);
}
