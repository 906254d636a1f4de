// "Nothing else lets them in": puts what no profile or mapping covers into words, each with the line that settles it.
import type { Accounts, Subject } from "../../model/account.ts";
import type { Unmapped } from "../../model/app.ts";
import type { Exposure, Note } from "../../model/holding.ts";
import { quoted } from "../../model/shell.ts";
import { ssoExposure } from "../../model/sso.ts";
import type { Site } from "../site.ts";
import { DISABLED, ENABLED, isSecretColumn, ROLE } from "./fields.ts";
import type { Impersonation } from "./impersonators.ts";
import { snake } from "./names.ts";
import { type Finding, isNamedAsWayIn, search } from "./search.ts";
import { impersonations } from "./sessions.ts";
import { type Declarations, type Survey, survey } from "./survey.ts";
import { tableLook } from "./tables.ts";
import { BY_NAME } from "./ties.ts";

const LOOKS_LIKE = { credential: "a credential", right: "a right", flag: "a flag that leaves the account enabled" };

/** What is tied to these accounts, is not mapped, and may let them in. */
export async function unmappedFor(
  site: Site,
  accounts: Accounts,
  config: Declarations,
  people: readonly Subject[],
): Promise<Unmapped[]> {
  const surveyed = await survey(site, config);
  const findings = await search(surveyed, accounts, people);
  const sessions = await impersonations(surveyed, people);
  return [
    ...findings.map((finding) => ({
      accountId: finding.who?.id,
      is: finding.look.is,
      exposure: exposureOf(surveyed, finding),
    })),
    ...sessions.map((each) => ({
      accountId: each.accountId,
      is: "credential" as const,
      exposure: actingAs(site, each),
    })),
    ...doubtsBeyondTables(surveyed, searchedColumns(surveyed)).map((exposure) => ({
      is: "credential" as const,
      exposure,
    })),
  ];
}

/** What outlives `revoke`: one account's unmapped credentials or, without an account, anybody's. */
export async function unmappedCredentials(
  site: Site,
  accounts: Accounts,
  config: Declarations,
  who?: Subject,
): Promise<Exposure[]> {
  if (!who) return unmappedInApp(site, config, { inUse: true });
  const found = await unmappedFor(site, accounts, config, [who]);
  return found.filter(({ is }) => is === "credential").map(({ exposure }) => exposure);
}

export function draftedNote({ name }: Site): Note {
  return {
    note: `This verdict rests on a mapping that init drafted. Check it against the app, then remove apps.${name}.drafted.`,
  };
}

/** What is named like a way in, whoever has a row there. With `inUse`, only tables of credentials that have a row. */
export async function unmappedInApp(site: Site, config: Declarations, { inUse = false } = {}): Promise<Exposure[]> {
  const surveyed = await survey(site, config);
  const { layout, open, doubts, isKnown } = surveyed;
  const exposures = doubtsBeyondTables(surveyed);
  for (const { name, rows, where, isPartlyKnown } of open) {
    const table = layout?.tables.find((each) => each.name === name) ?? rows.table;
    const secrets = table.columns.filter((column) => isSecretColumn(column) && !isKnown(name, column.name));
    const look = isPartlyKnown ? undefined : tableLook(table);
    const isSuspect = doubts.has(name) || (layout ? isNamedAsWayIn(layout, table, look) : look === "credential");
    const hasCredentials = doubts.has(name) || look === "credential" || secrets.length > 0;
    if (!isSuspect || look === "provider" || (inUse && !hasCredentials)) continue;
    // Rows outside a source's `where` are no mistake of the config until there is one.
    const needsRow = inUse || site.known.has(name);
    if (needsRow && !(await rows.exists(where).catch(() => true))) continue;
    const paths = look || doubts.has(name) ? [[]] : secrets.map((column) => [column.name]);
    for (const path of inUse && table === layout?.accounts ? [] : paths) {
      const whole = [name, ...path].join(".");
      const summary = `${whole} looks like ${look === "right" ? "rights" : "credentials"} and is not mapped.`;
      const remedy = `Map it under apps.${site.name}.sources, or list it under apps.${site.name}.ignore.`;
      exposures.push(doubtAbout(surveyed, whole) ?? { code: `unmapped/${whole}`, appWide: true, summary, remedy });
    }
  }
  return exposures;
}

/** A doubt about a table needs a row. Any other, such as where sessions are kept, stands until it is settled. */
function doubtsBeyondTables(surveyed: Survey, except: readonly string[] = []): Exposure[] {
  const searched = [...surveyed.open.map(({ name }) => name), ...except];
  return [...surveyed.doubts.keys()].flatMap((name) =>
    searched.includes(name) ? [] : (doubtAbout(surveyed, name) ?? []),
  );
}

/** The search judges these by each account's own value. A doubtful flag or password concerns every account. */
function searchedColumns({ layout }: Survey): string[] {
  const columns = layout?.accounts.columns.filter((column) => isSecretColumn(column) || ROLE.test(snake(column.name)));
  return columns?.map(({ name }) => `${layout?.accounts.name}.${name}`) ?? [];
}

function doubtAbout({ site, doubts }: Survey, name: string): Exposure | undefined {
  const reason = doubts.get(name);
  if (reason === undefined) return undefined;
  return {
    code: `unmapped/${name}`,
    appWide: true,
    summary: `${name} is not mapped: ${reason}.`,
    remedy: `Uncomment or write its mapping under apps.${site.name}, or list it under apps.${site.name}.ignore.`,
  };
}

function exposureOf(surveyed: Survey, finding: Finding): Exposure {
  const { who, look, table, path, failure } = finding;
  const name = [table, ...path].join(".");
  const app = `apps.${surveyed.site.name}`;
  const doubt = doubtAbout(surveyed, name);
  if (doubt) return doubt;
  if (look.is === "provider") return ssoExposure(look.provider, `which needs no password here (${name}).`);
  const ignore = `add ${name} to ${app}.ignore.`;
  const source = sourceFor(finding);
  let summary = `${name} holds what looks like ${LOOKS_LIKE[look.is]}, and is not mapped.`;
  const otherwise = source ? `add to ${app}.sources: ${source}` : "clear it in the app.";
  let remedy = `If it lets nobody in, ${ignore} Otherwise ${otherwise}`;
  if (!who) {
    summary = `${name} looks like credentials and is not mapped. ${failure ? `It cannot be read: ${failure}` : "No column says whose its rows are."}`;
    remedy = `Map it under ${app}.sources. If it lets nobody in, ${ignore}`;
  }
  return { code: `unmapped/${name}`, appWide: true, summary, remedy };
}

/** The line of YAML that would end it. There is none where a value would have to be invented, or a part of one cut out. */
function sourceFor({ look, table, path, owner, column, keyColumn }: Finding): string | undefined {
  const [key, inner] = path;
  if (!owner || owner.type || inner !== undefined || key?.includes("*")) return undefined;
  const word = (text: string): string => (/^[a-z_][\w.]*$/i.test(text) ? text : JSON.stringify(text));
  const field = word(owner.column.name);
  const is = BY_NAME.test(snake(owner.to ?? owner.column.name)) && (/mail/i.test(owner.to ?? field) ? "email" : "name");
  const kind = look.is === "credential" ? (/session/i.test(table) ? "session" : "token") : "grant";
  const parts = [`kind: ${kind}`, `table: ${word(table)}`, `owner: ${is ? `{ field: ${field}, is: ${is} }` : field}`];
  if (key !== undefined && keyColumn !== undefined) {
    if (look.is === "flag") return undefined;
    parts.push(`where: { ${word(keyColumn)}: ${word(key)} }`);
  } else if (key !== undefined && column) {
    const isSwitch = ["boolean", "integer"].includes(column.family) && !ROLE.test(snake(key));
    const isBar = look.is === "flag" && DISABLED.test(snake(key));
    const off = column.family === "boolean" ? isBar : Number(isBar);
    if (look.is === "credential") parts.push(`column: ${word(key)}`);
    else if (isSwitch && (look.is === "right" || ENABLED.test(snake(key)) || (isBar && !/_(at|on)$/.test(snake(key)))))
      parts.push(`revoke: { set: { ${word(key)}: ${off} } }`);
    else if (look.is === "right" && column.nullable) parts.push(`revoke: { set: { ${word(key)}: null } }`);
    else return undefined;
  }
  return `${snake([table, ...path].join("_"))
    .replace(/[^a-z\d]+/g, "-")
    .replace(/^-/, "")}: { ${parts.join(", ")} }`;
}

function actingAs(site: Site, { path, owner }: Impersonation): Exposure {
  const name = path.join(".");
  const whose = owner ? `A session of ${owner.by === "id" ? "the account with id " : ""}${owner.value}` : "A session";
  const end = owner
    ? `End it: sessctl revoke --app ${site.name} --sessions ${selecting(site, owner.by, owner.value)}`
    : "Add that key to the owners of the session source.";
  return {
    code: `impersonation/${name}${owner ? `/${owner.value}` : ""}`,
    summary: `${whose} names this account under ${name}, so this person may be using it.`,
    remedy: `${end} If the key records no impersonator, add ${name} to apps.${site.name}.ignore.`,
  };
}

function selecting(site: Site, by: string, value: string): string {
  const word = quoted(value);
  return by === "id" ? `--user impersonated --id ${site.name}=${word}` : `--user ${word}`;
}
