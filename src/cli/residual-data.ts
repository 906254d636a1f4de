// The one line that says where deleted secrets can still be read from disk, for the kinds of store that were edited.
import { unique } from "../model/lists.ts";
import type { Context } from "./context.ts";

/** By the start of a store's name. */
const RESIDUAL_DATA: readonly (readonly [RegExp, string])[] = [
  [/^sqlite:/, "older copies in SQLite's files"],
  [/^postgres/i, "PostgreSQL's tables and WAL"],
  [/^(mysql|mariadb):/i, "MySQL's tables and logs"],
  [/^rediss?[:+]/i, "Redis's AOF and RDB"],
  [/^ldaps?:/i, "the directory's files and password history"],
  [/^\//, "freed disk blocks"],
];

interface Removal {
  readonly source: string;
  readonly kind: string;
  readonly removed: number;
}

export async function residualDataLine(
  context: Context,
  removals: readonly { readonly app: string; readonly steps: readonly Removal[] }[],
): Promise<string | undefined> {
  const handles = await context.apps();
  const stores: string[] = [];
  for (const { app, steps } of removals) {
    const edited = new Set(
      steps.filter(({ kind, removed }) => kind !== "grant" && removed > 0).map(({ source }) => source),
    );
    if (edited.size === 0) continue;
    const opened = await handles.find(({ name }) => name === app)?.open();
    for (const { name, store } of opened?.sources ?? []) if (edited.has(name)) stores.push(store.name);
  }
  const places = unique(stores.flatMap((store) => RESIDUAL_DATA.find(([kind]) => kind.test(store))?.[1] ?? []));
  if (places.length === 0) return undefined;
  return `Deleted secrets can remain in: ${[...places, "backups"].join("; ")}.`;
}
