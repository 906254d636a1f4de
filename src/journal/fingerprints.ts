// The journal's table of revoked credentials, which are kept as fingerprints.
import { sql } from "kysely";
import type { Revoked } from "../model/journal.ts";
import { chunks, uniqueBy } from "../model/lists.ts";
import type { Database } from "../stores/sql/database.ts";
import { type Reader, rowsFrom } from "./schema.ts";

const BATCH = 5000;

export async function addRevoked(database: Database, app: string, credentials: readonly Revoked[]): Promise<void> {
  for (const batch of chunks(credentials, BATCH)) {
    // PostgreSQL refuses to update one row twice in a statement.
    const distinct = uniqueBy(batch, ({ fingerprint, owners }) => `${fingerprint} ${owners}`);
    const rows = distinct.map(({ fingerprint, owners, at, expiresAt }) => [fingerprint, owners, at, expiresAt]);
    await database.execute(sql`
      insert into sessctl_revoked (app, fingerprint, owners, at, expires_at)
      select ${app}, value ->> 0, value ->> 1, cast(value ->> 2 as double precision), cast(value ->> 3 as double precision)
      from ${rowsFrom(database, rows)} where true
      on conflict (app, fingerprint, owners) do update set at = excluded.at, expires_at = excluded.expires_at`);
  }
}

export async function findRevoked(reader: Reader, app: string, fingerprints: readonly string[]): Promise<Revoked[]> {
  const found: Revoked[] = [];
  for (const batch of chunks(fingerprints, BATCH)) {
    const rows = await reader.query(sql`
      select fingerprint, owners, at, expires_at from sessctl_revoked
      where app = ${app} and fingerprint in (${sql.join(batch)})`);
    for (const row of rows) {
      found.push({
        fingerprint: String(row.fingerprint),
        owners: String(row.owners),
        at: Number(row.at),
        ...(row.expires_at !== null && { expiresAt: Number(row.expires_at) }),
      });
    }
  }
  return found;
}

export async function dropRevoked(database: Database, app: string, fingerprint: string): Promise<void> {
  await database.execute(sql`delete from sessctl_revoked where app = ${app} and fingerprint = ${fingerprint}`);
}

export function dropExpired(database: Database, before: number): Promise<number> {
  return database.execute(sql`delete from sessctl_revoked where expires_at < ${before}`);
}
