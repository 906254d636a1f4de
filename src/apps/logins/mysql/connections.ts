// The open connections of a MySQL or MariaDB server.
import { sql } from "kysely";
import type { ExposureRule } from "../../../kit/index.ts";
import { type Held, type Part, replicas } from "../server.ts";
import type { Session } from "./session.ts";

/** The server's own threads, and clients that have not signed in yet. */
const NOBODY = ["system user", "event_scheduler", "unauthenticated user", ""];

interface Thread extends Held {
  readonly id: bigint;
  readonly feedsReplica: boolean;
}

async function threads({ database, need }: Session): Promise<Thread[]> {
  need("PROCESS");
  const rows = await database.query(sql`
    select id as id, user as user, host as host, command as command from information_schema.processlist`);
  return rows
    .filter(({ user }) => !NOBODY.includes(String(user ?? "")))
    .map(({ id, user, host, command }) => ({
      owner: String(user),
      key: String(id),
      id: BigInt(String(id)),
      label: `from ${host}`,
      feedsReplica: String(command).startsWith("Binlog Dump"),
    }));
}

export function connections(session: Session): Part<Thread> {
  return {
    list: () => threads(session),
    async remove(entries) {
      for (const { id } of entries) {
        await session.database.execute(sql`kill connection ${id}`).catch(async (error: unknown) => {
          const hasGone = (await threads(session)).every((thread) => thread.id !== id);
          if (!hasGone) throw error;
        });
      }
    },
    rehearse: async () => session.need(session.isMariadb ? "CONNECTION ADMIN" : "CONNECTION_ADMIN", "SUPER"),
  };
}

export function replicasOf(session: Session): ExposureRule {
  return {
    outlives: ["session"],
    async find() {
      const count = (await threads(session)).filter(({ feedsReplica }) => feedsReplica).length;
      return replicas(count, "A connection that is open there is not cut from here.");
    },
  };
}
