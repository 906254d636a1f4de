// Better Auth's links and one-time codes, each of which names its owner in a way of its own.
import { createHash } from "node:crypto";
import { sql } from "kysely";
import {
  anyOf,
  type Hooks,
  leniently,
  type Model,
  mapSource,
  type Owner,
  parseJson,
  type Query,
  type RowTable,
  Secret,
  type Source,
  type SourceMapping,
  type Sql,
  type Subjects,
  textOf,
  valueAt,
} from "../../kit/index.ts";
import type { Setup } from "./schema.ts";

/** One-time codes name their owner only in the identifier, after one of these. */
const CODES: Readonly<Record<string, Owner["by"]>> = {
  "sign-in-otp-": "email",
  "forget-password-otp-": "email",
  "email-verification-otp-": "email",
  "phone-number-otp-": "name",
  "phone-number-reset-": "name",
};
/** Up to 1.7.1, a phone's codes are filed under its number, with one of these after it. */
const PHONE_ENDINGS = ["", "-request-password-reset"];
const PHONE_CODE = new RegExp(`^(\\+?[\\d ().-]{5,20})(?:${PHONE_ENDINGS.join("|")})$`);
const CHANGE_EMAIL = /^change-email-otp-([^:]+):/;
/** Their value is a count, a code, a nonce or a session's token. A count must not be taken for a serial id. */
const OWNERLESS = /^(2fa-attempts-|2fa-otp-|siwe:|one-time-token:)/;
/** Only these beginnings are shown: the rest of an identifier is the secret. */
const PURPOSE = new RegExp(
  `^(${Object.keys(CODES).join("|")}|reset-password|magic-link|delete-account|trust-device|2fa)`,
);

/** Reset links, magic links, one-time codes, trusted devices and half-finished logins: the `verification` model. */
export async function links(setup: Setup): Promise<Source[]> {
  const { site, models, redis } = setup;
  const sources = models.verification ? [await rows(setup, models.verification)] : [];
  if (!redis) return sources;
  const mapping: SourceMapping = {
    kind: "token",
    redis: redis.url,
    prefix: `${redis.prefix}verification:`,
    format: "json",
    owner: "value",
    started: { field: "createdAt", as: "datetime" },
    expires: { field: "expiresAt", as: "datetime" },
  };
  const stored = forEachQuery((query) =>
    mapSource(site, "stored-links", mapping, hooksFor(query, "identifier", "value")),
  );
  return [...sources, stored];
}

async function rows({ site }: Setup, verification: Model): Promise<Source> {
  const identifier = verification.column("identifier");
  const value = verification.column("value");
  const mapping: SourceMapping = {
    kind: "token",
    table: verification.table,
    owner: value,
    started: await verification.time("createdAt"),
    expires: await verification.time("expiresAt"),
  };
  const narrow = (table: RowTable, subjects: Subjects): Sql =>
    anyOf([
      table.oneOf(value, subjects.values("id")),
      table.oneOf(identifier, [...codesOf(subjects).keys()]),
      sql`${sql.id(table.column(value).name)} like '{%'`,
      sql`${sql.id(table.column(identifier).name)} like '%-otp-%'`,
    ]);
  return forEachQuery((query) =>
    mapSource(site, "links", mapping, { ...hooksFor(query, identifier, value), columns: [identifier], narrow }),
  );
}

/** A hashed identifier gives its owner away only to somebody who knows whom to look for. */
function forEachQuery(build: (query: Query) => Source): Source {
  return { ...build("everyone"), scan: (query) => build(query).scan(query) };
}

/** The identifiers that these people's codes would have, in plain and under `storeIdentifier: "hashed"`. */
function codesOf(subjects: Subjects): Map<string, Owner> {
  const codes = new Map<string, Owner>();
  const add = (identifier: string, owner: Owner): void => {
    codes.set(identifier, owner).set(createHash("sha256").update(identifier).digest("base64url"), owner);
  };
  for (const [start, by] of Object.entries(CODES)) {
    for (const value of subjects.values(by)) add(start + value, { by, value });
  }
  for (const value of subjects.values("name").filter((name) => PHONE_CODE.test(name))) {
    for (const ending of PHONE_ENDINGS) add(value + ending, { by: "name", value });
  }
  return codes;
}

function hooksFor(query: Query, identifier: string, value: string): Hooks {
  const codes = query === "everyone" ? undefined : codesOf(query);
  return {
    owners(fields) {
      const name = textOf(fields([identifier])) ?? "";
      const known = codes?.get(name);
      return known ? [known] : ownersOf(name, textOf(fields([value])) ?? "");
    },
    amend(fields) {
      const name = textOf(fields([identifier])) ?? "";
      // The next code for the same person has the same identifier.
      const key = new Secret(JSON.stringify([name, textOf(fields([value]))]));
      return { key, label: PURPOSE.exec(name)?.[0].replace(/-$/, "") };
    },
  };
}

function ownersOf(identifier: string, value: string): Owner[] {
  for (const [start, by] of Object.entries(CODES)) {
    if (identifier.startsWith(start)) return [{ by, value: identifier.slice(start.length) }];
  }
  const id = CHANGE_EMAIL.exec(identifier)?.[1];
  if (id) return [{ by: "id", value: id }];
  const number = PHONE_CODE.exec(identifier)?.[1];
  if (number) return [{ by: "name", value: number }];
  if (value.startsWith("{")) {
    // A magic link has only the address. An authorization code, and a provider that is being linked, have the user's id.
    const at = (...path: string[]): string | undefined => textOf(leniently(() => valueAt(parseJson(value), path)));
    const [email, userId] = [at("email"), at("userId") ?? at("link", "userId")];
    if (userId) return [{ by: "id", value: userId }];
    return email ? [{ by: "email", value: email }] : [];
  }
  return OWNERLESS.test(identifier) || /:\d+$/.test(value) ? [] : [{ by: "id", value }];
}
