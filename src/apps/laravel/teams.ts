// Jetstream's teams that a person owns, and the open invitations to them.
import type { LeftBehindMapping } from "../../kit/index.ts";
import type { Schema } from "./schema.ts";

export async function teamsLeftBehind(schema: Schema): Promise<Record<string, LeftBehindMapping>> {
  const teams = await schema.table("teams", "user_id", "name", "personal_team");
  if (!teams || schema.isSecondary) return {};
  const { name: table } = teams.table;
  const toOwner = { table, key: "id", owner: "user_id" };
  const team = {
    table,
    what: "team",
    label: "name",
    risk: "Only its owner can add or remove members.",
    remedy: `Check its members and invitations, and set ${table}.user_id to a new owner; or delete the team.`,
  };
  const things: Record<string, LeftBehindMapping> = {
    team: { ...team, where: { personal_team: false }, onlyOwner: { field: "user_id" } },
  };

  const members = await schema.table("team_user", "team_id");
  if (members) {
    // Every account has a personal team, so the route leads through its members: one with none is not named.
    const through = [{ table: members.table.name, key: "team_id", owner: "team_id" }, toOwner];
    things["personal-team"] = { ...team, where: { personal_team: true }, onlyOwner: { field: "id", through } };
  }
  const invitations = await schema.table("team_invitations", "team_id", "email");
  if (invitations) {
    things["team-invitation"] = {
      table: invitations.table.name,
      what: "invitation of",
      label: "email",
      on: [{ field: "team_id", table, key: "id", names: ["name"] }],
      created: invitations.has("created_at") ? schema.time("created_at") : undefined,
      managers: [{ field: "team_id", through: [toOwner] }],
      risk: "Whoever has that address can still join the team.",
      remedy: `Delete its row in ${invitations.table.name}, or accept this if the guest is expected.`,
    };
  }
  return things;
}
