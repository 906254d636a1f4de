// Sessions of an app that has several engines, each with a place of its own or out of sessctl's reach.
import * as z from "zod";
import type { Source } from "../../model/app.ts";
import { Refusal } from "../../model/errors.ts";
import { type ExposureRule, WHILE_DISABLED } from "../../model/exposures.ts";
import { parseDuration } from "../../model/time.ts";
import { mapSources } from "../../sources/map.ts";
import { nameSchema, type SourceMapping, sourceSchema } from "../../sources/mapping.ts";
import type { RowHooks } from "../../sources/rows/scanner.ts";
import type { Site } from "../../sources/site.ts";
import { refuseOtherPlace, sessionPlace } from "../session-place.ts";

export const enginesSchema = z.strictObject({
  use: z.literal("engines"),
  option: nameSchema.describe("The option that names the engine"),
  engines: z
    .record(nameSchema, sourceSchema)
    .describe('A source for each engine that sessctl can reach, at "{sessions}" unless it is in the database'),
  remedies: z.record(nameSchema, nameSchema).optional().describe("What ends the sessions of each other engine"),
  whileDisabled: z.enum(WHILE_DISABLED).optional().describe("What closing the account does to those sessions"),
  lifetime: nameSchema.optional().describe("The option with the idle limit. Purge waits until the entry sets it"),
});
export type Engines = z.infer<typeof enginesSchema>;

/** `declared` is the entry's own options, without the profile's defaults. An unknown engine is taken to use a table. */
export async function engineSessions(
  site: Site,
  { option, engines, remedies = {}, whileDisabled, lifetime }: Engines,
  declared: Readonly<Record<string, unknown>>,
  hooks?: RowHooks,
): Promise<{ sources: Source[]; exposures: ExposureRule[] }> {
  const options: Readonly<Record<string, unknown>> = Object(site.entry.options);
  const place = sessionPlace(site, site.entry.sessions);
  const [given] = Object.keys(place);
  const takes = (mapping: SourceMapping | undefined): boolean =>
    given === undefined ? mapping?.table !== undefined : mapping !== undefined && given in mapping;
  const engine = options[option] ?? Object.keys(engines).find((name) => takes(engines[name]));
  const key = `apps.${site.name}.sessions`;
  if (engine === undefined && given) throw new Refusal(`${key}: expected a folder or a redis:// URL`);
  if (engine === undefined) return { sources: [], exposures: [] };

  const mapping = engines[String(engine)];
  if ((mapping || given) && !takes(mapping)) {
    refuseOtherPlace(site, option, engine, mapping?.folder ? "folder" : mapping?.redis ? "redis" : undefined);
  }
  if (!mapping) {
    const exposure = {
      code: "sessions-out-of-reach",
      appWide: true,
      summary: `The app keeps its sessions in ${engine}, where sessctl cannot end them.`,
      remedy: remedies[String(engine)] ?? "Empty that session store, which signs everybody out.",
    };
    return { sources: [], exposures: [{ outlives: ["session"], whileDisabled, find: () => [exposure] }] };
  }

  // Purging by a lifetime that is only assumed could sign people out.
  const purge = lifetime === undefined ? mapping.purge : declared[lifetime] !== undefined;
  const sources = await mapSources(
    site,
    { sessions: { ...mapping, database: undefined, ...place, purge } },
    { sessions: hooks },
  );
  // Redis ends its keys by itself, so no mapped time says what the limit is.
  const idle = place.redis && lifetime ? parseDuration(String(options[lifetime])) : undefined;
  return {
    sources: idle ? sources.map((each) => ({ ...each, limits: async () => ({ idle }) })) : sources,
    exposures: [],
  };
}
