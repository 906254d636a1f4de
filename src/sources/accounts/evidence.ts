// Reads an account's rows in another table, as evidence for an exposure.
import { askOnce, type Subject, Subjects } from "../../model/account.ts";
import type { Source } from "../../model/app.ts";
import { unique } from "../../model/lists.ts";
import type { SourceMapping } from "../mapping.ts";
import { rowSource } from "../rows/source.ts";
import type { Site } from "../site.ts";

type Evidence = Pick<SourceMapping, "owner" | "where" | "except" | "label" | "expires"> & { readonly table: string };

/** Rows that are only read, for what they say about their owners. */
export function evidenceSource(site: Site, mapping: Evidence): Pick<Source, "scan"> {
  return rowSource(site, mapping.table, { ...mapping, kind: "token" }, {});
}

/** One item for each of this account's rows: its label, or "" without one. */
export async function rowsOf(site: Site, mapping: Evidence, who: Subject): Promise<string[]> {
  const byId = await askOnce(who, JSON.stringify(mapping), async (all) => {
    const labels = new Map(all.map(({ id }): [string, string[]] => [id, []]));
    const subjects = Subjects.of(all);
    for await (const entry of subjects ? evidenceSource(site, mapping).scan(subjects) : []) {
      if (!("owners" in entry)) continue;
      for (const id of unique(subjects?.owning(entry.owners).map(({ id }) => id) ?? []))
        labels.get(id)?.push(entry.label ?? "");
    }
    return labels;
  });
  return [...(byId.get(who.id) ?? [])];
}
