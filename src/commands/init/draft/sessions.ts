// Drafts the sources of an app's sessions.
import { groupBy } from "../../../model/lists.ts";
import { textOf } from "../../../sources/fields.ts";
import { mapSource } from "../../../sources/map.ts";
import type { SourceMapping } from "../../../sources/mapping.ts";
import { columnLike, isText, vocabulary } from "../../../sources/unmapped/names.ts";
import { SAMPLE_SIZE, sample } from "../../../sources/unmapped/samples.ts";
import { contentColumn, expiryColumns, PAYLOAD, tableLook } from "../../../sources/unmapped/tables.ts";
import { isRedisUrl } from "../../../stores/redis/open.ts";
import type { Table } from "../../../stores/sql/database.ts";
import { type Guess, type Schema, sourceGuess } from "./guess.ts";
import { withLimits } from "./limits.ts";
import { ownKeys } from "./own-keys.ts";
import { ownerColumn } from "./owners.ts";
import { draftBody } from "./session-body.ts";
import { timeColumns } from "./times.ts";

const LOGIN_WORDS = vocabulary("session user account auth login web http app php ci express active");
const OF_A_LOGIN = /token|secret|hash|cookie|key$|^(sess(ion)?_?|s|uu)id$|^ip(_address)?$|user_?agent/;
/** Where the usual Redis stores keep sessions. They are tried first, since a cache may hold millions of other keys. */
const USUAL_PREFIXES = ["sess", "PHPREDIS_SESSION:", ""];
const MOST_ENTRIES = 5000;

export function isSessionTable(schema: Schema, table: Table): boolean {
  return schema.words(table).at(-1) === "session" && tableLook(table) !== "records";
}

export function holdsLogins(schema: Schema, table: Table): boolean {
  const texts = table.columns.filter(isText);
  const hasId = table.key.some(({ family }) => family !== "integer") || columnLike(texts, PAYLOAD, OF_A_LOGIN);
  const hasContent = contentColumn(table) ?? columnLike(texts, /^title$/);
  // A framework puts its own name in front.
  const isShapedAsLogins =
    tableLook(table) === "credential" &&
    expiryColumns(table).length > 0 &&
    columnLike(texts, /^session_?(id|key)$/) !== undefined;
  const isNamedAsLogins = schema.words(table).every((word) => LOGIN_WORDS.has(word));
  return (isNamedAsLogins || isShapedAsLogins) && Boolean(hasId) && !hasContent;
}

/** `url` is the table's database, if that is not the app's. */
export async function draftSessionTable(schema: Schema, table: Table, url?: string): Promise<Guess> {
  const database = url === undefined ? schema.site.database : schema.site.databaseAt(url);
  const direct = await ownerColumn(schema, database, table);
  const payload = columnLike(table.columns, PAYLOAD);
  const cells = payload ? await sample(database, table, payload) : [];
  const samples = cells.map((cell) => (Buffer.isBuffer(cell) ? cell : String(cell)));
  const body = payload && (await draftBody(schema, samples, [payload.name]));
  const inBody = direct && body?.doubt ? [] : (body?.owners ?? []);
  const owners = [...(direct ? [direct.owner] : []), ...inBody];
  const subject = url === undefined ? table.name : "sessions";
  if (!direct && !payload) return { subject, doubt: "no column says whose its rows are" };
  if (owners.length === 0) return { subject, doubt: body?.doubt ?? undecoded(samples.length) };

  const own = Object.entries(await timeColumns(schema, database, table)).filter(([, time]) => time);
  const mapping = {
    kind: "session",
    database: url,
    table: table.name,
    encoded: payload && inBody.length > 0 ? { [payload.name]: body?.format } : undefined,
    owner: oneOrMany(owners),
    where: direct?.where,
    ...(await withLimits(schema, { ...(inBody.length > 0 ? body?.times : {}), ...Object.fromEntries(own) })),
  };
  const doubt = direct ? direct.doubt : body?.doubt;
  return sourceGuess(
    subject,
    subject,
    mapping,
    holdsLogins(schema, table) ? doubt : "its rows may be appointments or chats, not logins",
  );
}

/** Sessions in a folder or in Redis. */
export async function draftSessionStore(schema: Schema, place: string): Promise<Guess> {
  const inRedis = isRedisUrl(place);
  let entries: Entry[] = [];
  for (const prefix of inRedis ? USUAL_PREFIXES : [""]) {
    if (entries.length === 0)
      entries = await readEntries(schema, inRedis ? { redis: place, prefix } : { folder: place });
  }
  const groups = [];
  for (const group of groupBy(entries, ({ name }) => JSON.stringify(affixesOf(name, inRedis))).values()) {
    const affixes = affixesOf(group[0]?.name ?? "", inRedis);
    groups.push({ affixes, group, isNamed: /sess/i.test(affixes.prefix ?? "") });
  }
  groups.sort((a, b) => +b.isNamed - +a.isNamed || b.group.length - a.group.length);
  const drafts = [];
  for (const { group, ...rest } of groups.slice(0, 20)) {
    drafts.push({
      ...rest,
      body: await draftBody(
        schema,
        group.slice(0, SAMPLE_SIZE * 5).map(({ bytes }) => bytes),
      ),
    });
  }
  const [best = drafts[0], rival] = drafts.filter(({ body }) => body?.owners.length);

  let doubt = best?.body ? best.body.doubt : undecoded(entries.length);
  if (!best?.body?.owners.length) return { subject: "sessions", doubt };
  if (inRedis && !best.isNamed) doubt ??= "these keys name accounts, but may be a cache";
  if (rival && rival.isNamed === best.isNamed) doubt ??= "more than one kind of entry there names accounts";
  const mapping = {
    kind: "session",
    ...(inRedis ? { redis: place } : { folder: place }),
    ...best.affixes,
    pattern: best.affixes.prefix === "PHPREDIS_SESSION:" ? ".*(?<!_LOCK)" : undefined,
    format: best.body.format,
    owner: oneOrMany(best.body.owners),
    ...(await withLimits(schema, best.body.times)),
  };
  const own = await ownKeys(schema.site, schema.accounts, mapping as SourceMapping);
  return sourceGuess("sessions", "sessions", { ...mapping, sessionKeys: own.keys }, doubt ?? own.doubt);
}

interface Entry {
  readonly name: string;
  readonly bytes: Buffer;
}

/** Lists the store as a mapped source would, with a decoder that keeps the bytes. */
async function readEntries(
  { site }: Schema,
  place: { folder: string } | { redis: string; prefix: string },
): Promise<Entry[]> {
  const entries: Entry[] = [];
  const source = mapSource(
    site,
    "sample",
    { kind: "session", owner: "$key", format: "php", ...place },
    {
      decoder: (bytes) => ({ bytes: Buffer.from(bytes).subarray(0, 65_536).toString("latin1") }),
      owners(fields) {
        const bytes = textOf(fields(["bytes"]));
        const name = `${"prefix" in place ? place.prefix : ""}${textOf(fields(["$key"]))}`;
        if (bytes) entries.push({ name, bytes: Buffer.from(bytes, "latin1") });
        return [];
      },
    },
  );
  let seen = 0;
  for await (const _ of source.scan("everyone"))
    if (entries.length >= MOST_ENTRIES || ++seen > MOST_ENTRIES * 20) break;
  return entries;
}

/** Only what cannot be part of an id, since the config must hold no piece of one. */
function affixesOf(name: string, inRedis: boolean): { prefix?: string; suffix?: string } {
  if (inRedis) return { prefix: /^(?:(?:[\w.-]{0,12}|(?=[a-z_.-]{13})[a-z]*[_.-][a-z_.-]*):)*/i.exec(name)?.[0] };
  return {
    prefix: /^(?:sess_|ci_session|sessionid|session[_-])/.exec(name)?.[0],
    suffix: /\.[a-z]{1,7}$/.exec(name)?.[0],
  };
}

function undecoded(count: number): string {
  return count === 0
    ? "it holds no session to learn the format from; sign in once and run init again"
    : "its sessions are encrypted, or in a format that sessctl does not read";
}

function oneOrMany<T>(items: readonly T[]): T | readonly T[] | undefined {
  return items.length > 1 ? items : items[0];
}
