// Suggests what to call an app in the config.
import { basename, dirname } from "node:path";
import type { Discovery } from "./discover.ts";
import { namesOf, type Place } from "./places.ts";

/** These say nothing of which app is meant. */
const GENERIC =
  /^(?:app|application|html|www|web|public(?:_html)?|htdocs|current|db|data|src|server|backend|api|php(?:-fpm)?|custom)$/;

/** `isSure` unless the word that the operator gave, a folder's or a service's name, had to be passed over. */
export function usualName(place: Place, { database = "", profile }: Discovery): { name?: string; isSure: boolean } {
  const ofDatabase = /^(?:sqlite:.*|[\w+]+:\/\/[^/]*)\/([\w-]+)[^/]*?(?:\?.*)?$/.exec(database)?.[1];
  const own = namesOf(place);
  const above =
    place.path === undefined ? [] : [dirname(place.path), dirname(dirname(place.path))].map((path) => basename(path));
  const words = [...(own.length > 0 ? own : [ofDatabase]), profile, above[0], ofDatabase, above[1]].map(usable);
  const name = words.find((word) => word && !GENERIC.test(word));
  // A database alone may offer no better word.
  if (place.path === undefined && !place.compose) return { name: name ?? "app", isSure: name !== undefined };
  return { name, isSure: name !== undefined && name === words[0] };
}

function usable(word: string | undefined): string | undefined {
  return word
    ?.toLowerCase()
    .replace(/[^\w.-]+/g, "-")
    .replace(/^\W+/, "")
    .slice(0, 64);
}
