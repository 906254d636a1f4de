// Reads guards and password brokers from Laravel's config/auth.php.
import { type Backend, ifSettled } from "../../kit/found-settings.ts";
import type { Settings } from "../../kit/settings/values.ts";
import { tableOf, userTable } from "./models.ts";

/** The session guards that sign in the accounts. Unsettled if the table of any guard is in doubt. */
export function userGuards(auth: Settings, folder: string): string[] | undefined {
  const guards = auth.keys("guards").filter((name) => {
    const guard = auth.at("guards", name);
    return (
      guard.text("driver") === "session" &&
      readsAccounts(auth, auth.at("providers", guard.required("provider")), folder)
    );
  });
  return guards.length > 0 ? guards : undefined;
}

/** The drivers of every guard that may sign in the accounts, and of its provider. */
export function guardDrivers(auth: Settings, folder: string): Backend[] {
  const guards = ifSettled(() => auth.keys("guards"))();
  if (guards === undefined) return [{ setting: "auth.guards", name: "computed" }];
  return guards.flatMap((name) => {
    const guard = auth.at("guards", name);
    const provider = auth.at("providers", ifSettled(() => guard.text("provider"))() ?? "");
    if (ifSettled(() => readsAccounts(auth, provider, folder))() === false) return [];
    return [guard, provider].flatMap((part) => {
      const driver = ifSettled(() => part.text("driver") ?? "")() ?? "computed";
      return driver === "" ? [] : { setting: `auth.guards.${name}`, name: driver };
    });
  });
}

/** The longest of any broker's, since they may share a table. */
export function resetLifetime(auth: Settings): string | undefined {
  const minutes = auth.keys("passwords").map((name) => auth.count("passwords", name, "expire") ?? 60);
  return inMinutes(Math.max(0, ...minutes));
}

export function resetDriver(auth: Settings): "cache" | undefined {
  const brokers = auth.keys("passwords");
  return brokers.some((name) => auth.text("passwords", name, "driver") === "cache") ? "cache" : undefined;
}

export function inMinutes(minutes: number | undefined): string | undefined {
  return minutes ? `${minutes}m` : undefined;
}

function readsAccounts(auth: Settings, provider: Settings, folder: string): boolean {
  return tableOf(provider, folder) === (userTable(auth, folder) ?? "users");
}
