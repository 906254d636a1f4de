// Reads an account's rows in another table, as evidence for an exposure.
import { type Subject, Subjects } from "../../model/account.ts";
import type { Source } from "../../model/app.ts";
import type { SourceMapping } from "../mapping.ts";
import { rowSource } from "../rows/source.ts";
import type { Site } from "../site.ts";

type Evidence = Pick<SourceMapping, "owner" | "where" | "label" | "expires"> & { readonly table: string };

/** Rows that are only read, for what they say about their owners. */
export function evidenceSource(site: Site, mapping: Evidence): Pick<Source, "scan"> {
  return rowSource(site, mapping.table, { ...mapping, kind: "token" }, {});
}

/** One item for each of this account's rows: its label, or "" without one. */
export async function rowsOf(site: Site, mapping: Evidence, who: Subject): Promise<string[]> {
  const labels: string[] = [];
  const subjects = Subjects.of([who]);
  for await (const entry of subjects ? evidenceSource(site, mapping).scan(subjects) : []) {
    if ("owners" in entry) labels.push(entry.label ?? "");
  }
  return labels;
}
