import type { Recogniser } from "../kit/recogniser.ts";
import { recogniser as authjs } from "./authjs/recognise.ts";
import { recogniser as betterAuth } from "./better-auth/recognise.ts";
import { recogniser as django } from "./django/recognise.ts";
import { recogniser as gitea } from "./gitea/recognise.ts";
import { recogniser as laravel } from "./laravel/recognise.ts";
import { recogniser as wordpress } from "./wordpress/recognise.ts";

/** By profile, in the order they are tried. */
export const recognisers: Readonly<Record<string, Recogniser>> = {
  wordpress,
  django,
  gitea,
  laravel,
  "better-auth": betterAuth,
  authjs,
};

/** Whether the profile's app has settings files of its own kind, so that the usual `.env` says nothing of it. */
export function hasOwnSettings(profile: string): boolean {
  const { readSettings, addsToUsual } = recognisers[profile] ?? {};
  return readSettings !== undefined && !addsToUsual;
}
