// An account's rights in Gitea: its privileges, and its ties to repositories, teams and organisations.
import { sql } from "kysely";
import {
  deleteRows,
  mapSource,
  packRow,
  type Row,
  type RowHolding,
  refined,
  type Source,
  type Sql,
  StoreError,
  textOf,
  unpackRow,
  type WhereMapping,
} from "../../kit/index.ts";
import { PEOPLE } from "./accounts.ts";
import { idOf, type Tables } from "./tables.ts";

/** What a right is to. Gitea has no foreign keys, so nothing else notices when one of these has gone. */
const TARGETS = {
  repo_id: { table: "repository", noun: "repository", names: ["owner_name", "name"] },
  team_id: { table: "team", noun: "team", names: ["name"] },
  org_id: { table: "user", noun: "organisation", names: ["name"] },
} as const;
type Target = keyof typeof TARGETS;

/** A table that ties people to repositories, teams or organisations. */
interface Tie {
  readonly table: string;
  readonly owner: string;
  /** The last is the target; any before it help to name it. */
  readonly to: readonly [Target] | readonly [Target, Target];
  /** The target's column that counts these rows. */
  readonly counter?: string;
  readonly where?: WhereMapping;
  readonly only?: Sql;
  /** The row as it may come back today, if at all. */
  current?(row: Row): Promise<Row | undefined>;
}

/** They are restored in reverse, so `access` comes back after the rights that it is derived from. */
export async function giteaRights(tables: Tables): Promise<Source[]> {
  const privileges = {
    is_admin: false,
    allow_git_hook: false,
    allow_import_local: false,
    allow_create_organization: false,
  };
  const hidden = sql`repo_id in (
    select r.id from ${await tables.ref("repository")} r join ${await tables.ref("user")} o on o.id = r.owner_id
    where r.owner_id <> user_id and (r.is_private = true or o.visibility > 0))`;
  return [
    mapSource(tables.site, "privileges", {
      kind: "grant",
      table: "user",
      owner: "id",
      where: PEOPLE,
      revoke: { set: privileges },
    }),
    tie(tables, "repository-access", {
      table: "access",
      owner: "user_id",
      to: ["repo_id"],
      current: (row) => stillDue(tables, row),
    }),
    // Gitea too ends a watch along with the right to see the repository. Modes 1 and 3 are the ones it counts.
    tie(tables, "watches", {
      table: "watch",
      owner: "user_id",
      to: ["repo_id"],
      counter: "num_watches",
      // Forgejo is dropping the column.
      where: (await tables.open("watch")).has("mode") ? { mode: [1, 3] } : undefined,
      only: hidden,
    }),
    tie(tables, "collaborations", { table: "collaboration", owner: "user_id", to: ["repo_id"] }),
    tie(tables, "teams", {
      table: "team_user",
      owner: "uid",
      to: ["org_id", "team_id"],
      counter: "num_members",
    }),
    tie(tables, "organisations", { table: "org_user", owner: "uid", to: ["org_id"], counter: "num_members" }),
  ];
}

function tie(tables: Tables, name: string, { table, owner, to, counter, where, only, current }: Tie): Source {
  const column = to[1] ?? to[0];
  const target = TARGETS[column];
  const edit = deleteRows(async (row, change) => {
    const targets = await tables.open(target.table);
    if (counter) await targets.add(counter, change, targets.oneOf("id", [row[column] ?? null]));
  });
  const source = mapSource(
    tables.site,
    name,
    { kind: "grant", table, owner, where },
    { edit, where: only && (() => only) },
  );
  return {
    ...refined<RowHolding>(source, async (holding, query) => {
      // An audit reads everybody's rights, and shows none of them by name.
      if (query === "everyone") return holding;
      const { row } = holding;
      const names: string[] = [];
      for (const each of to) names.push((await nameOf(tables, each, row)) ?? `${each} ${textOf(row[each])}`);
      return { ...holding, label: names.join("/") };
    }),
    async restore(who, undo) {
      const saved = unpackRow(undo);
      const gone = (await nameOf(tables, column, saved)) === undefined;
      if (gone) throw new StoreError(`the ${target.noun} no longer exists`);
      const rows = await tables.open(table);
      // An administrator may have given it back already, on other terms.
      if (await rows.exists(rows.where({ [owner]: who.id, [column]: saved[column] ?? null }))) return;
      const row = current ? await current(saved) : saved;
      if (row) await source.restore?.(who, packRow(row, Object.keys(row)));
    },
  };
}

async function nameOf(tables: Tables, column: Target, row: Row): Promise<string | undefined> {
  const { table, names } = TARGETS[column];
  const targets = await tables.open(table);
  const [found] = await targets.select(names, targets.oneOf("id", [row[column] ?? null]));
  return found && names.map((name) => textOf(found[name])).join("/");
}

/** An `access` row opens a repository all by itself, so it gets no more than a team or collaboration still gives. */
async function stillDue(tables: Tables, access: Row): Promise<Row | undefined> {
  const [user, repository] = [idOf(access.user_id), idOf(access.repo_id)];
  const due = await tables.query<"mode">(sql`
    select mode from ${await tables.ref("collaboration")} where user_id = ${user} and repo_id = ${repository}
    union all select t.authorize from ${await tables.ref("team")} t
    join ${await tables.ref("team_user")} m on m.team_id = t.id and m.uid = ${user}
    join ${await tables.ref("team_repo")} r on r.team_id = t.id and r.repo_id = ${repository}`);
  const mode = Math.min(Number(access.mode), Math.max(0, ...due.map((row) => Number(row.mode))));
  return mode > 0 ? { ...access, mode } : undefined;
}
