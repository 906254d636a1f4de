// The organization plugin's memberships, teams and invitations.
import {
  deleteRows,
  type EditMaker,
  type Exposure,
  type Model,
  mapSource,
  type Row,
  type RowHolding,
  RowTable,
  refined,
  type Source,
  textOf,
  unpackRow,
} from "../../kit/index.ts";
import { countOrganizationKeys } from "./api-keys.ts";
import type { Setup } from "./schema.ts";

export async function organizations(setup: Setup): Promise<Source[]> {
  const { teamMember, member, invitation } = setup.models;
  return [
    ...(teamMember ? [teams(setup, teamMember)] : []),
    ...(member ? [memberships(setup, member)] : []),
    ...(invitation ? [await invitations(setup, invitation)] : []),
  ];
}

/** `memberCount` limits a team's seats, and the app's own recount only ever raises it. */
function teams(setup: Setup, teamMember: Model): Source {
  const { site, models } = setup;
  const { team } = models;
  const owner = teamMember.column("userId");
  const teamId = teamMember.column("teamId");
  const count = async (row: Row, change: number): Promise<void> => {
    const memberCount = team?.optional("memberCount");
    if (!team || !memberCount) return;
    const table = await RowTable.open(site.database, team.table);
    await table.add(memberCount, change, table.oneOf(team.column("id"), [row[teamId] ?? null]));
  };
  const edit = unlessRejoined(deleteRows(count), [owner, teamId]);
  const nameOf = namesIn(setup, team);
  return refined<RowHolding>(
    mapSource(site, "teams", { kind: "grant", table: teamMember.table, owner }, { edit }),
    async (holding) => ({ ...holding, label: await nameOf(textOf(holding.row[teamId]) ?? "") }),
  );
}

function memberships(setup: Setup, member: Model): Source {
  const owner = member.column("userId");
  const organizationId = member.column("organizationId");
  const edit = unlessRejoined(deleteRows(), [owner, organizationId]);
  const nameOf = namesIn(setup, setup.models.organization);
  return refined<RowHolding>(
    mapSource(setup.site, "memberships", { kind: "grant", table: member.table, owner }, { edit }),
    async (holding, query) => {
      const { row } = holding;
      const id = textOf(row[organizationId]) ?? "";
      const name = await nameOf(id);
      const role = row[member.column("role")];
      const leaves = query === "everyone" ? undefined : sharedKeys(id, name, await countOrganizationKeys(setup, id));
      return { ...holding, label: `${textOf(role)} of ${name}`, leaves };
    },
  );
}

function sharedKeys(id: string, name: string, keys: number): Exposure | undefined {
  if (keys === 0) return undefined;
  return {
    code: `organization-keys-${id}`,
    summary: `The organization ${name} has API keys of its own (${keys}), which a member may have copied.`,
    remedy: "Replace those that the person could see, then accept this.",
  };
}

/** Each name is looked up once, however many members there are. */
function namesIn({ site }: Setup, model: Model | undefined): (id: string) => Promise<string> {
  const names = new Map<string, string>();
  return async (id) => {
    if (model && !names.has(id)) {
      const table = await RowTable.open(site.database, model.table);
      const [row] = await table.select([model.column("name")], table.oneOf(model.column("id"), [id]));
      names.set(id, textOf(row?.[model.column("name")]) ?? id);
    }
    return names.get(id) ?? id;
  };
}

/** Somebody who was added again in the app has a row with a new id, which `restore` must not double. */
function unlessRejoined(make: EditMaker, pair: readonly string[]): EditMaker {
  return (context) => {
    const { table } = context;
    const edit = make(context);
    return {
      ...edit,
      async restore(who, undo) {
        const row = unpackRow(undo);
        const same = table.where(Object.fromEntries(pair.map((name) => [name, row[name] ?? null])));
        if (!(await table.exists(same))) await edit.restore?.(who, undo);
      },
    };
  };
}

/** One that the person sent can be accepted, with its role, after they are gone. */
async function invitations({ site }: Setup, invitation: Model): Promise<Source> {
  const email = invitation.column("email");
  const status = invitation.column("status");
  return mapSource(site, "invitations", {
    kind: "token",
    table: invitation.table,
    owner: [invitation.column("inviterId"), { field: email, is: "email" }],
    where: { [status]: "pending" },
    revoke: { set: { [status]: "canceled" } },
    label: email,
    started: await invitation.time("createdAt"),
    expires: await invitation.time("expiresAt"),
  });
}
