// What `profile list` and `profile show` say of a profile.

import type { LoadedProfile } from "../../config/profiles.ts";
import { decidingOptions, secretOptions } from "../../kit/options.ts";
import { storesOf } from "../../kit/profile.ts";
import type { ProfileDetails, ProfileSummary } from "./result.ts";

export function summaryOf({ name, about, file }: LoadedProfile): ProfileSummary {
  const form = !file ? "code" : file.hasCode ? "file and code" : "file";
  return { name, about, form, file: file?.path, hash: file?.hash };
}

export function detailsOf(profile: LoadedProfile): ProfileDetails {
  const [secret, deciding] = [secretOptions(profile.options), decidingOptions(profile.options)];
  return {
    ...summaryOf(profile),
    stores: Object.entries(storesOf(profile)).map(([name, { address, optional }]) => ({
      name,
      about: address.description,
      required: !optional,
    })),
    options: Object.entries(profile.options.shape).map(([name, schema]) => ({
      name,
      about: schema.description,
      required: !schema.safeParse(undefined).success,
      secret: secret.includes(name),
      decides: deciding.includes(name),
    })),
    text: profile.file?.text,
  };
}
