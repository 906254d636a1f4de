// The session stores that many apps share, which a profile names with `sessions: {use: NAME}`.
import type * as z from "zod";
import type { Source } from "../../model/app.ts";
import type { Site } from "../../sources/site.ts";
import { expressSessions } from "./express.ts";
import { phpSessions } from "./php.ts";

export interface SessionPreset {
  /** Those that the profile does not fix beside `use` become options of the app's entry. */
  readonly options: z.ZodObject;
  source(site: Site, address: string | undefined, options: unknown): Source | Promise<Source>;
}

export const presets: Readonly<Record<string, SessionPreset>> = {
  php: phpSessions,
  "express-session": expressSessions,
};
