// Finds the profile that a config or a command names.
import { profiles } from "../apps/registry.ts";
import type { AnyProfile } from "../kit/profile.ts";
import { Refusal } from "../model/errors.ts";

export interface LoadedProfile extends AnyProfile {
  readonly name: string;
}

/** In the order in which `init` tries them. */
export const shippedNames: readonly string[] = Object.keys(profiles);

export async function loadProfile(name: string): Promise<LoadedProfile> {
  const load = Object.hasOwn(profiles, name) ? profiles[name] : undefined;
  if (!load) throw new Refusal(`there is no profile "${name}"; there are ${shippedNames.toSorted().join(", ")}`);
  return { ...(await load()).profile, name };
}

export function shippedProfiles(): Promise<LoadedProfile[]> {
  return Promise.all(shippedNames.map((name) => loadProfile(name)));
}
