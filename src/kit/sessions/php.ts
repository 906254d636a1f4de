// Native PHP sessions, in files or in Redis.
import * as z from "zod";
import type { Format } from "../../codecs/formats.ts";
import { DecodeError } from "../../codecs/value.ts";
import type { Source } from "../../model/app.ts";
import { Refusal } from "../../model/errors.ts";
import { mapSource } from "../../sources/map.ts";
import { durationSchema, type SourceMapping, sourceSchema } from "../../sources/mapping.ts";
import type { Hooks } from "../../sources/reader.ts";
import { redisSource } from "../../sources/redis.ts";
import type { Site } from "../../sources/site.ts";
import { contentOptions } from "../session-options.ts";
import { sessionPlace } from "../session-place.ts";

const optionsSchema = contentOptions.extend({
  serializeHandler: z
    .enum(["php", "php_serialize", "php_binary", "igbinary"])
    .optional()
    .describe("session.serialize_handler; php by default"),
  prefix: z.string().optional().describe("What Redis keys begin with; PHPREDIS_SESSION: by default"),
  sessionKeys: sourceSchema.shape.sessionKeys,
  gcMaxLifetime: durationSchema.optional().describe("session.gc_maxlifetime: purge deletes files unused for this long"),
});
type Options = z.infer<typeof optionsSchema>;

const FORMATS: Readonly<Record<string, Format>> = { php_serialize: "php-serialize", php_binary: "php-binary" };
/** Keeps out phpredis's lock keys, which end in _LOCK. */
const SESSION_ID = "[A-Za-z0-9,-]+";
/** Where the lifetime is not declared. PHP's own default is 24 minutes. */
const BACKLOG_AGE = "1d";

export const phpSessions = { options: optionsSchema, source: sessionSource };

function sessionSource(
  site: Site,
  sessions: string | undefined,
  { serializeHandler = "php", prefix, gcMaxLifetime, sessionKeys, ...content }: Options,
): Source {
  // As save_path has it, a folder may follow its depth and mode.
  const { redis, folder } = sessionPlace(site, sessions?.replace(/^\d+;(?:\d+;)?/, ""));
  const mapping: SourceMapping = {
    ...content,
    sessionKeys,
    kind: "session",
    format: FORMATS[serializeHandler] ?? "php",
  };
  const hooks: Hooks = serializeHandler === "igbinary" ? { decoder: refuseIgbinary } : {};
  if (folder !== undefined) return fileSource(site, { ...mapping, folder, prefix: "sess_" }, hooks, gcMaxLifetime);
  if (redis === undefined)
    throw new Refusal(`apps.${site.name}.sessions: expected a folder or a redis:// URL, as in PHP's session.save_path`);

  const keys = { ...mapping, redis, prefix: prefix ?? "PHPREDIS_SESSION:", pattern: SESSION_ID };
  const source = redisSource(site, "sessions", keys, hooks);
  const unlocking: typeof source = {
    ...source,
    // With session locking on, PHP does not write a session back once its lock has gone.
    async revoke(batch) {
      await site.keyspace(redis).delete(batch.map(({ redisKey }) => `${redisKey.reveal()}_LOCK`));
      await source.revoke(batch);
    },
  };
  return unlocking;
}

/** PHP accepts a file of any age until its collector has run, so that lifetime counts for purge alone. */
function fileSource(site: Site, files: SourceMapping, hooks: Hooks, limit: string | undefined): Source {
  const source = mapSource(site, "sessions", files, hooks);
  const byAge = { ...files, lastUsed: { field: "$mtime", as: "seconds", limit: limit ?? BACKLOG_AGE } } as const;
  const collected = (): Source => mapSource(site, "sessions", byAge, hooks);
  return { ...source, collected, ...(limit !== undefined && { purge: collected().purge }) };
}

function refuseIgbinary(): never {
  throw new DecodeError("sessctl cannot read sessions written by igbinary");
}
