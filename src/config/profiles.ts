// Finds the profile that a config or a command names: a shipped one, or a file of the user's own. Both load the same way.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { profiles } from "../apps/registry.ts";
import { type Fault, faultsIn, faultsInText } from "../kit/data/check.ts";
import { filledIn, standIn } from "../kit/data/options.ts";
import type { ProfileCode } from "../kit/data/profile.ts";
import { profileFrom } from "../kit/data/profile.ts";
import { headSchema, type ProfileFile, profileFileSchema } from "../kit/data/schema.ts";
import type { AnyProfile } from "../kit/profile.ts";
import { Refusal } from "../model/errors.ts";
import { packagePath } from "../package.ts";
import { readText } from "../stores/text.ts";
import { YamlFile } from "./file.ts";
import { problemsOf, wording } from "./problems.ts";
import { ENTRY_KEYS, PROFILE_FILE } from "./schema.ts";

export interface LoadedProfile extends AnyProfile {
  readonly name: string;
  /** Missing for a profile that is all code. */
  readonly file?: {
    readonly path: string;
    readonly text: string;
    /** SHA-256 of the text. */
    readonly hash: string;
    readonly data: ProfileFile;
    readonly isShipped: boolean;
    readonly hasCode: boolean;
  };
}

/** In the order in which `init` tries them. */
export const shippedNames: readonly string[] = Object.keys(profiles);

/** `folder` is what the path of a file starts from. */
export async function loadProfile(reference: string, folder = "."): Promise<LoadedProfile> {
  if (PROFILE_FILE.test(reference)) return fromFile(resolve(folder, reference), false);
  if (!shippedNames.includes(reference)) {
    throw new Refusal(
      `there is no profile "${reference}"; there are ${shippedNames.toSorted().join(", ")}, or name a .yaml file`,
    );
  }
  const { profile } = (await profiles[reference]?.()) ?? {};
  return profile ? { ...profile, name: reference } : fromFile(packagePath(`profiles/${reference}.yaml`), true);
}

export function shippedProfiles(): Promise<LoadedProfile[]> {
  return Promise.all(shippedNames.map((name) => loadProfile(name)));
}

async function fromFile(path: string, isShipped: boolean): Promise<LoadedProfile> {
  if (!existsSync(path)) throw new Refusal(`there is no profile at ${path}`);
  const text = readText(path);
  const hash = createHash("sha256").update(text).digest("hex");
  // Parsing and checking would delay the lock, so the build does both for the shipped files.
  const built = packagePath(`dist/profiles/${hash}.json`);
  const data: ProfileFile = existsSync(built) ? JSON.parse(readFileSync(built, "utf8")) : await checkedFile(path, text);
  const code = await codeOf(data);
  const file = { path, text, hash, data, isShipped, hasCode: code !== undefined };
  return { ...profileFrom(data, code), name: data.name, file };
}

async function codeOf({ code = "" }: Pick<ProfileFile, "code">): Promise<ProfileCode | undefined> {
  return shippedNames.includes(code) ? (await profiles[code]?.())?.code : undefined;
}

async function checkedFile(path: string, text: string): Promise<ProfileFile> {
  const yaml = new YamlFile(path, text);
  const refuse = (faults: Iterable<Fault>): void => {
    const all = [...faults];
    if (all.length > 0) throw yaml.refusal(all);
  };
  const head = yaml.read([], headSchema, "all");
  const code = await codeOf(head);
  if (head.code && !code)
    refuse([{ path: ["code"], message: "expected a shipped profile that has both a file and code" }]);
  const derived = code?.derived ?? [];
  refuse(faultsInText(head, derived));
  const standIns = new Map(Object.entries(head.options ?? {}).map(([name, spec]) => [name, standIn(spec)]));
  const checked = profileFileSchema.safeParse(filledIn(head, standIns), { error: wording });
  if (!checked.success) throw yaml.refusal(problemsOf(checked.error.issues, []));

  const file = head as ProfileFile;
  const profile = profileFrom(file, code);
  refuse(faultsIn(file, [...Object.keys(profile.options.shape), ...derived], ENTRY_KEYS));
  return file;
}
