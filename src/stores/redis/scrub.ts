// Rewrites the files of a Redis deployment, so that deleted keys leave its disks too.
import { setTimeout as sleep } from "node:timers/promises";
import type { Scrubbed } from "../../model/app.ts";
import { StoreError } from "../../model/errors.ts";
import { formatDuration, MINUTE } from "../../model/time.ts";
import { Withheld } from "../circuit-breaker.ts";
import type { Keyspace } from "./keyspace.ts";

const LONGEST_WAIT = 10 * MINUTE;

/** What INFO says of one primary. */
type Info = Readonly<Record<string, string | undefined>>;

/** Rewrites the files that Redis already keeps. It makes no new one, which would put live sessions on disk. */
export async function scrubRedis(keyspace: Keyspace): Promise<Scrubbed> {
  // A save under way may have begun before the deletion.
  const before = await whenIdle(keyspace);
  const cleaned: string[] = [];
  const remains: Scrubbed["remains"][number][] = [];
  const rewrite = async (file: string, command: string, status: string): Promise<void> => {
    if ((await ifOffered(keyspace, command)) === undefined) {
      remains.push({ where: `the ${file}`, remedy: `have the server's operator run ${command.toUpperCase()}` });
      return;
    }
    if ((await whenIdle(keyspace)).some((info) => info[status] !== "ok")) {
      throw new StoreError(`${keyspace.name}: writing the ${file} failed; see the server's log`);
    }
    cleaned.push(file);
  };

  if (before.some((info) => info.aof_enabled === "1"))
    await rewrite("AOF", "bgrewriteaof", "aof_last_bgrewrite_status");
  if (before.some(hasUsedSnapshot) || (await savesOnSchedule(keyspace))) {
    await rewrite("RDB", "bgsave", "rdb_last_bgsave_status");
  } else {
    remains.push({ where: "a dump.rdb from before the last restart, if there is one", remedy: "delete it, or BGSAVE" });
  }
  if (before.some((info) => info.connected_slaves !== "0"))
    remains.push({ where: "replicas", remedy: "on each: BGREWRITEAOF, then BGSAVE, for the files it keeps" });
  return { cleaned, remains };
}

/** Undefined where the command is disabled or forbidden, as hosted servers do with CONFIG and BGSAVE. */
async function ifOffered(keyspace: Keyspace, command: string, ...args: string[]): Promise<unknown[] | undefined> {
  try {
    return await keyspace.onPrimaries(command, ...args);
  } catch (error) {
    if (error instanceof Withheld) return undefined;
    throw error;
  }
}

function hasUsedSnapshot(info: Info): boolean {
  return Number(info.rdb_saves) > 0 || (info.aof_enabled !== "1" && Number(info.rdb_last_load_keys_loaded) > 0);
}

async function savesOnSchedule(keyspace: Keyspace): Promise<boolean> {
  const replies = (await ifOffered(keyspace, "config", "get", "save")) as string[][] | undefined;
  return replies?.some(([, schedule]) => schedule) ?? false;
}

async function whenIdle(keyspace: Keyspace): Promise<Info[]> {
  for (const giveUpAt = performance.now() + LONGEST_WAIT; performance.now() < giveUpAt; await sleep(50)) {
    const infos = (await keyspace.onPrimaries("info")).map(
      (text): Info =>
        Object.fromEntries(
          String(text)
            .split("\r\n")
            .map((line) => line.split(":")),
        ),
    );
    const jobs = infos.flatMap((info) => [
      info.rdb_bgsave_in_progress,
      info.aof_rewrite_in_progress,
      info.aof_rewrite_scheduled,
    ]);
    if (!jobs.includes("1")) return infos;
  }
  throw new StoreError(`${keyspace.name}: still saving after ${formatDuration(LONGEST_WAIT)}`);
}
