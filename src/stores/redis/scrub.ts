import { setTimeout as sleep } from "node:timers/promises";
import type { Scrubbed } from "../../model/app.ts";
import { StoreError } from "../../model/errors.ts";
import { formatDuration, MINUTE } from "../../model/time.ts";
import type { Keyspace } from "./keyspace.ts";

const LONGEST_WAIT = 10 * MINUTE;

/** What INFO says of one primary. */
type Info = Readonly<Record<string, string | undefined>>;

/** Rewrites the files that Redis already keeps. It makes no new one, which would put live sessions on disk. */
export async function scrubRedis(keyspace: Keyspace): Promise<Scrubbed> {
  // A save under way may have begun before the deletion.
  const before = await whenIdle(keyspace);
  const cleaned: string[] = [];
  const rewrite = async (file: string, command: string, status: string): Promise<void> => {
    await keyspace.onPrimaries(command);
    if ((await whenIdle(keyspace)).some((info) => info[status] !== "ok")) {
      throw new StoreError(`${keyspace.name}: writing the ${file} failed; see the server's log`);
    }
    cleaned.push(file);
  };

  if (before.some((info) => info.aof_enabled === "1"))
    await rewrite("AOF", "bgrewriteaof", "aof_last_bgrewrite_status");
  const hasSnapshot = before.some(hasUsedSnapshot) || (await savesOnSchedule(keyspace));
  if (hasSnapshot) await rewrite("RDB", "bgsave", "rdb_last_bgsave_status");

  const remains = [
    !hasSnapshot && {
      where: "a dump.rdb from before the last restart, if there is one",
      remedy: "delete it, or BGSAVE",
    },
    before.some((info) => info.connected_slaves !== "0") && {
      where: "replicas",
      remedy: "on each: BGREWRITEAOF, then BGSAVE, for the files it keeps",
    },
  ];
  return { cleaned, remains: remains.filter((each) => each !== false) };
}

function hasUsedSnapshot(info: Info): boolean {
  return Number(info.rdb_saves) > 0 || (info.aof_enabled !== "1" && Number(info.rdb_last_load_keys_loaded) > 0);
}

async function savesOnSchedule(keyspace: Keyspace): Promise<boolean> {
  const replies = (await keyspace.onPrimaries("config", "get", "save")) as string[][];
  return replies.some(([, schedule]) => schedule);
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
