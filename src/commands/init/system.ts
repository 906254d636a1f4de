// Works out the entry of a system that has no app folder: a directory, a host, or a database's own logins.
import { expand } from "../../config/expand.ts";
import { problemsOf, wording } from "../../config/problems.ts";
import { type LoadedProfile, loadProfile, shippedProfiles } from "../../config/profiles.ts";
import { appSchema } from "../../config/schema.ts";
import { secretOptions } from "../../kit/options.ts";
import { Refusal } from "../../model/errors.ts";
import { Site } from "../../sources/site.ts";
import { apart, type Discovery, type Request } from "./discover.ts";
import type { Interview } from "./questions.ts";

/** The profile for a host that is given by `--via` alone. */
const HOST_PROFILE = "linux";

/** Opens the profile once, which only reads, so that a wrong address or password is never written. */
export async function discoverSystem(
  addresses: NonNullable<Discovery["addresses"]>,
  request: Request,
  folder: string,
  interview?: Interview,
): Promise<Discovery> {
  const expanded = <T>(value: T): T => expand(value, [], folder) as T;
  const profile = await profileFor(request.profile, expanded(addresses.server));
  const options = { ...request.options };
  for (const [key, schema] of Object.entries(profile.options.shape)) {
    const isMissing = !(key in options) && !schema.safeParse(undefined).success;
    if (!isMissing || !interview) continue;
    const isSecret = secretOptions(profile.options).includes(key);
    options[key] = await interview.value({ key, reason: schema.description ?? "The profile needs this" }, isSecret);
  }

  const given = Object.entries({ via: addresses.via, server: expanded(addresses.server) });
  const entry = {
    profile: profile.name,
    ...Object.fromEntries(given.filter(([, address]) => address !== undefined)),
    options: expanded(options),
  };
  const checked = appSchema(profile).safeParse(entry, { error: wording });
  if (!checked.success) {
    const flagOf = ([key, ...rest]: readonly PropertyKey[]): string =>
      key === "options" ? `--option ${rest.join(".")}` : `--${String(key)}`;
    const lines = problemsOf(checked.error.issues, []).map(({ path, message }) => `${flagOf(path)}: ${message}`);
    throw new Refusal(lines.join("\n"));
  }
  const site = new Site("init", folder, undefined, Date.now);
  try {
    await (await profile.open(site, checked.data)).accounts.admins();
  } finally {
    await site.close();
  }
  return { profile: profile.name, addresses, ...apart(profile, options, {}) };
}

async function profileFor(name: string | undefined, server: string | undefined): Promise<LoadedProfile> {
  if (name !== undefined || server === undefined) return loadProfile(name ?? HOST_PROFILE);
  const all = await shippedProfiles();
  const scheme = /^([\w+]+):\/\//.exec(server)?.[1]?.toLowerCase() ?? "";
  const profile = all.find(({ schemes }) => schemes?.includes(scheme));
  if (profile) return profile;
  const known = all.flatMap(({ schemes = [] }) => schemes.map((each) => `${each}://`));
  throw new Refusal(`--server takes a URL that starts with ${known.join(", ")}`);
}
