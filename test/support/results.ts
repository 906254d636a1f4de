import type { LiveApp } from "./app.ts";
import { initConfig } from "./init.ts";

/** A config from `init --yes` on the app's folder, told only the options that no store shows. The app is named `app`. */
export function initApp(
  { folder, sessions }: Pick<LiveApp, "folder" | "sessions">,
  options: Record<string, unknown> = {},
) {
  const flags = Object.entries(options).flatMap(([key, value]) => [
    "--option",
    `${key}=${typeof value === "string" ? value : JSON.stringify(value)}`,
  ]);
  return initConfig([folder, "--name", "app", ...(sessions ? ["--sessions", sessions] : []), ...flags]);
}

/** The first account in the first app of a command's JSON. */
export const targetOf = (json) => json.apps[0].targets[0];

/** Its exposures, by the code in their ids. */
export function exposuresOf(json) {
  return Object.fromEntries(targetOf(json).exposures.map((exposure) => [exposure.id.split("/")[1], exposure]));
}

/** How many entries went, by source. Sources that lost none are left out. */
export function removedIn(steps: { source: string; removed: number }[]): Record<string, number> {
  return Object.fromEntries(steps.filter(({ removed }) => removed > 0).map(({ source, removed }) => [source, removed]));
}

/** The whole ids of the first account's exposures, sorted. */
export function exposureIds(json): string[] {
  return targetOf(json)
    .exposures.map(({ id }) => id)
    .sort();
}

export const notesOf = (json): string => targetOf(json).notes.join("\n");

export const holdingsIn = (json, source: string) => targetOf(json).holdings.filter((each) => each.source === source);

/** The names of a person's rights in the JSON of `review`. */
export function rightsIn({ json }, name: string): string[] {
  const accounts = json.people.flatMap(({ accounts }) => accounts);
  return accounts.filter((account) => account.name === name).flatMap(({ rights }) => rights);
}
