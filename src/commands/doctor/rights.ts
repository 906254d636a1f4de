import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { ConfiguredApp } from "../../config/apps.ts";
import type { Source } from "../../model/app.ts";
import { StoreError } from "../../model/errors.ts";
import type { Entry } from "../../model/holding.ts";
import { Secret } from "../../model/secret.ts";
import { RowTable } from "../../sources/rows/table.ts";
import { rehearse } from "../../stores/sql/rehearse.ts";
import { mayWrite } from "./own-files.ts";

const STICKY = 0o1000;

/** Whether this user could make a source's edits. Show it each entry, then call `prove`. */
export class WriteCheck {
  readonly #folders = new Map<string, { readonly onlyOwn: boolean; readonly writable: boolean }>();
  #problem: string | undefined;

  constructor(
    readonly app: ConfiguredApp,
    readonly source: Source,
  ) {}

  see(entry: Entry): void {
    const user = process.geteuid?.();
    if (this.#problem || !("path" in entry && entry.path instanceof Secret)) return;
    const file = entry.path.reveal();
    const path = dirname(file);
    let folder = this.#folders.get(path);
    if (!folder) {
      const { mode, uid } = statSync(path);
      folder = { writable: mayWrite(path), onlyOwn: (mode & STICKY) !== 0 && user !== 0 && user !== uid };
      this.#folders.set(path, folder);
    }
    const isOthers = folder.onlyOwn && (statSync(file, { throwIfNoEntry: false })?.uid ?? user) !== user;
    if (!folder.writable || isOthers) this.#problem = `this user may not delete the files in ${this.source.store.name}`;
  }

  /** Throws if an edit would fail. Gives null where there is no harmless way to try. */
  async prove(): Promise<true | null> {
    const { store, table } = this.source;
    if (this.#problem) throw new StoreError(this.#problem);
    const database = [...this.app.site.databases.values()].find((each) => each === store);
    const path = "path" in store && typeof store.path === "string" ? store.path : undefined;
    if (path !== undefined && existsSync(path)) checkPlace(path, database !== undefined);

    if (this.source.rehearse) await this.source.rehearse();
    else if (database && table !== undefined) {
      // An edit of the profile's own: it may be either, but accounts are never deleted.
      const rows = await RowTable.open(database, table);
      await rehearse(database, rows.table, "update");
      if (table !== this.app.site.accountTable?.name) await rehearse(database, rows.table, "delete");
    } else if (database || path === undefined) return null;
    return true;
  }
}

/** A file is replaced through its folder, and SQLite keeps its own journal there. */
function checkPlace(path: string, inPlace: boolean): void {
  const stats = statSync(path);
  const folder = stats.isDirectory() ? path : dirname(path);
  if (!mayWrite(folder)) throw new StoreError(`${folder} is read-only for this user`);
  if (stats.isFile() && !inPlace && ![0, stats.uid].includes(process.geteuid?.() ?? 0)) {
    throw new StoreError(`only root or its owner can replace ${path} and keep its owner`);
  }
}

/** The columns that are written and never read, so that no scan would miss them. */
export async function proveOtherEdits({ site, config: { accounts, auditTrail } }: ConfiguredApp): Promise<void> {
  const edits = [
    ...(accounts?.bump ? [["update", accounts.table, [accounts.bump]] as const] : []),
    ...(auditTrail ? [["insert", auditTrail.table, Object.keys(auditTrail.values)] as const] : []),
  ];
  for (const [edit, name, columns] of edits) {
    const rows = await RowTable.open(site.database, name);
    await rehearse(
      site.database,
      rows.table,
      edit,
      columns.map((column) => rows.column(column).name),
    );
  }
}
