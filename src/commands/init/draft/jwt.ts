// Notices from an app's folder that it may sign people in with JWTs, which no store holds.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { isFile } from "../../../kit/settings/files.ts";
import { readText } from "../../../stores/text.ts";
import type { Guess } from "./guess.ts";

const MANIFEST =
  /^(package\.json|composer\.json|requirements.*\.txt|pyproject\.toml|Pipfile|Gemfile|go\.mod|pom\.xml|build\.gradle(\.kts)?|Cargo\.toml|mix\.exs|.*\.csproj)$/;
const LIBRARY = /[\w@./-]*(jwt|jsonwebtoken|\bjose\b|paseto|oauth2-resource-server)[\w./-]*/i;
const SETTINGS =
  /^(\.env(\..+)?|(config|settings|application|appsettings)([.-]\w+)*\.(json|ya?ml|toml|ini|properties|py|php|js|ts))$/;
/** Only a setting's name is matched, never its value. */
const SETTING =
  /(?<=^[ \t]*(?:export |const )?["'$]?)[\w.]*(jwt|(access|refresh)_token_secret)[\w.]*(?=["']?[ \t]*[=:])/im;

export function jwtGuesses(folder: string): Guess[] {
  if (isFile(folder)) return [];
  for (const name of readdirSync(folder).sort()) {
    const pattern = MANIFEST.test(name) ? LIBRARY : SETTINGS.test(name) ? SETTING : undefined;
    const found = pattern && isFile(join(folder, name)) && pattern.exec(readText(join(folder, name)))?.[0];
    if (!found) continue;
    const doubt = `${name} names ${found}, and a JWT works until it expires; give its lifetime as exposures.jwt.lasts`;
    return [{ subject: "jwt", doubt }];
  }
  return [];
}
