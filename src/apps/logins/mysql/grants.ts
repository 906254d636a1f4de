// The grants and roles of MySQL and MariaDB users, and the objects that run with them.
import { sql } from "kysely";
import * as z from "zod";
import { StoreError, unique } from "../../../kit/index.ts";
import { type Dependent, type FindDependents, type Held, keptForDependents, type Part } from "../server.ts";
import { account, type Session, showGrants, userOf } from "./session.ts";
import { hostEntries } from "./users.ts";

/** `what` and `except` are SQL that the server has quoted. Nothing after the user's name is kept: it can hold a hash. */
const grantSchema = z.object({
  host: z.string(),
  what: z.string(),
  option: z.enum(["GRANT", "ADMIN"]).nullable(),
  /** MySQL's partial revokes, which narrow a grant on *.*. */
  except: z.array(z.string()),
  /** MySQL forgets that a role is active by default when it is revoked. */
  isDefault: z.boolean(),
});
type Grant = z.infer<typeof grantSchema>;

const QUOTED = "(?:`(?:[^`]|``)*`|'(?:[^'\\\\]|''|\\\\.)*')";
const LINE = new RegExp(
  `^(GRANT|REVOKE) ((?:${QUOTED}|[^\`'])+?) (?:TO|FROM) (?:PUBLIC|${QUOTED}(@${QUOTED})?)(.*)$`,
  "s",
);
const ROLE = new RegExp(`${QUOTED}(?:@${QUOTED})?`, "g");

const isRole = (what: string): boolean => /^[`']/.test(what);
const isProxy = (what: string): boolean => what.startsWith("PROXY ON ");

/** Reads the lines of SHOW GRANTS for one host entry. Undefined if one of them is not understood. */
export function parseGrants(
  lines: readonly string[],
  host: string,
  defaultRoles: readonly string[],
): Grant[] | undefined {
  const matches = lines.filter((line) => !line.startsWith("SET DEFAULT ROLE ")).map((line) => LINE.exec(line));
  if (matches.includes(null)) return undefined;
  // MariaDB also lists what has been granted to a role or to PUBLIC, which have no host.
  const own = matches.filter((match) => match?.[3] !== undefined).map((match) => match?.slice(1) ?? []);
  const except = own.flatMap(([verb, what = ""]) => (verb === "REVOKE" ? what : []));
  return own.flatMap(([verb, granted = "", , rest = ""]) => {
    const words = rest.replace(new RegExp(QUOTED, "g"), "");
    const option = (["GRANT", "ADMIN"] as const).find((word) => words.includes(` ${word} OPTION`)) ?? null;
    if (verb === "REVOKE" || (granted === "USAGE ON *.*" && option === null)) return [];
    const isNarrowed = granted.endsWith(" ON *.*") && granted === own[0]?.[1];
    return (isRole(granted) ? (granted.match(ROLE) ?? []) : [granted]).map((what) => ({
      host,
      what,
      option,
      except: isNarrowed ? except : [],
      isDefault: defaultRoles.includes(what),
    }));
  });
}

async function defaultRolesOf({ database, isMariadb }: Session, user: string, host: string): Promise<string[]> {
  if (isMariadb) return [];
  const rows = await database.query(sql`
    select default_role_user as name, default_role_host as host from mysql.default_roles where user = ${user} and host = ${host}`);
  return rows.map((row) => [row.name, row.host].map((part) => `\`${String(part).replaceAll("`", "``")}\``).join("@"));
}

export function grants(session: Session, dependents: FindDependents): Part<Held & { undo: Grant }> {
  const { database, isMariadb } = session;
  return {
    slow: true,
    async list(ids) {
      const held = [];
      for (const { user, host } of (await hostEntries(session)).filter((entry) => ids.includes(entry.user))) {
        const lines = await showGrants(database, sql`for ${account(user, host)}`);
        const parsed = parseGrants(lines, host, await defaultRolesOf(session, user, host));
        if (!parsed) throw new StoreError(`${database.name}: the grants of ${user}@${host} are in an unknown form`);
        for (const undo of parsed) {
          held.push({ owner: user, key: `${host} ${undo.what}`, label: `${undo.what} from ${host}`, undo });
        }
      }
      return keptForDependents(held, dependents);
    },
    async remove(entries) {
      const user = entries[0]?.owner ?? "";
      for (const { undo } of entries) {
        const outlivesRevokeAll = isProxy(undo.what) || (isRole(undo.what) && !isMariadb);
        if (outlivesRevokeAll)
          await database.execute(sql`revoke ${sql.raw(undo.what)} from ${account(user, undo.host)}`);
      }
      for (const host of unique(entries.map(({ undo }) => undo.host))) {
        await database.execute(sql`revoke all privileges, grant option from ${account(user, host)}`);
      }
    },
    async putBack({ id }, undo) {
      const { host, what, option, except, isDefault } = grantSchema.parse(undo);
      const user = account(id, host);
      await database.execute(sql`grant ${sql.raw(what)} to ${user} ${sql.raw(option ? `with ${option} option` : "")}`);
      for (const narrower of except) await database.execute(sql`revoke ${sql.raw(narrower)} from ${user}`);
      if (!isDefault) return;
      const roles = unique([...(await defaultRolesOf(session, id, host)), what]);
      await database.execute(sql`alter user ${user} default role ${sql.raw(roles.join(", "))}`);
    },
    async rehearse() {
      session.need("CREATE USER");
      if (!isMariadb) session.need("ROLE_ADMIN", "SUPER");
      needReadRights(session);
    },
  };
}

const DEFINED = [
  sql`select definer as definer, lower(routine_type) as kind, routine_schema as db, routine_name as name
      from information_schema.routines where security_type = 'DEFINER'`,
  sql`select definer as definer, 'view' as kind, table_schema as db, table_name as name
      from information_schema.views where security_type = 'DEFINER'`,
  sql`select definer as definer, 'trigger' as kind, trigger_schema as db, trigger_name as name from information_schema.triggers`,
  sql`select definer as definer, 'event' as kind, event_schema as db, event_name as name from information_schema.events`,
];

function needReadRights({ isMariadb, need }: Session): void {
  need("SHOW VIEW");
  need("TRIGGER");
  need("EVENT");
  if (!isMariadb) need("SHOW_ROUTINE", "SELECT");
}

export function dependentsOf(session: Session): FindDependents {
  return async (ids) => {
    needReadRights(session);
    const found: Dependent[] = [];
    for (const query of DEFINED) {
      for (const { definer, kind, db, name } of await session.database.query(query)) {
        found.push({ owner: userOf(String(definer)), kind: String(kind), name: `${db}.${name}` });
      }
    }
    return found.filter(({ owner }) => ids.includes(owner));
  };
}
