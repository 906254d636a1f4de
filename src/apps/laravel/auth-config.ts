import { Unsettled } from "../../kit/found-settings.ts";
import { firstFile } from "../../kit/settings/files.ts";
import { isMap, type Settings } from "../../kit/settings/values.ts";
import { readText } from "../../stores/text.ts";

/** The session guards that sign in rows of `users`. Unsettled if the table of any guard is in doubt. */
export function userGuards(auth: Settings, folder: string): string[] | undefined {
  const guards = keysOf(auth.at("guards")).filter((name) => {
    const guard = auth.at("guards", name);
    return guard.text("driver") === "session" && readsUsers(auth.at("providers", guard.required("provider")), folder);
  });
  return guards.length > 0 ? guards : undefined;
}

/** The longest of any broker's, since they may share a table. */
export function resetLifetime(auth: Settings): string | undefined {
  const minutes = keysOf(auth.at("passwords")).map((name) => auth.count("passwords", name, "expire") ?? 60);
  return inMinutes(Math.max(0, ...minutes));
}

export function resetDriver(auth: Settings): "cache" | undefined {
  const brokers = keysOf(auth.at("passwords"));
  return brokers.some((name) => auth.text("passwords", name, "driver") === "cache") ? "cache" : undefined;
}

export function inMinutes(minutes: number | undefined): string | undefined {
  return minutes ? `${minutes}m` : undefined;
}

function readsUsers(provider: Settings, folder: string): boolean {
  if (provider.text("driver") === "database") return provider.required("table") === "users";
  // A class that the config imports with `use` comes without its namespace.
  const path = provider
    .required("model")
    .replaceAll("\\", "/")
    .replace(/^App\//, "");
  const file = firstFile(folder, `app/${path}.php`, `app/Models/${path}.php`);
  const code = file === undefined ? "" : readText(file);
  const named = /^\s*(?:protected|public)\s+\$table\s*=\s*['"](\w+)['"]\s*;/m.exec(code)?.[1];
  if (named !== undefined) return named === "users";
  const isPlain = /\bextends\s+(?:Authenticatable|Model|\\Illuminate\\[\w\\]+)\s/.test(code);
  if (!isPlain || /\$table\b|[gs]etTable|Table\(/.test(code)) throw new Unsettled("a model's table is not known");
  return /(^|\/)User$/.test(path);
}

function keysOf(settings: Settings): string[] {
  const value = settings.value();
  return isMap(value) ? [...value.keys()] : [];
}
