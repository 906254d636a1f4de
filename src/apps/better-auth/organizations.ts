// The organization plugin's memberships: each one's role, and the keys that its organization shares.
import { type Exposure, type Model, type RowHolding, refined, type Source, textOf } from "../../kit/index.ts";
import { countOrganizationKeys } from "./api-keys.ts";
import type { Setup } from "./schema.ts";

export function withRoles(setup: Setup, member: Model, source: Source): Source {
  return refined<RowHolding>(source, async (holding, query) => {
    const id = textOf(holding.row[member.column("organizationId")]) ?? "";
    const name = holding.label ?? id;
    const leaves = query === "everyone" ? undefined : sharedKeys(id, name, await countOrganizationKeys(setup, id));
    return { ...holding, label: `${textOf(holding.row[member.column("role")])} of ${name}`, leaves };
  });
}

function sharedKeys(id: string, name: string, keys: number): Exposure | undefined {
  if (keys === 0) return undefined;
  return {
    code: `organization-keys-${id}`,
    summary: `The organization ${name} has API keys of its own (${keys}), which a member may have copied.`,
    remedy: "Replace those that the person could see, then accept this.",
  };
}
