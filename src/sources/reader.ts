// Reads an entry's owners, label and times, whatever its store.
import { isIP } from "node:net";
import type { Decoder } from "../codecs/formats.ts";
import { DecodeError, isMap } from "../codecs/value.ts";
import { asksFor, type Query } from "../model/app.ts";
import type { Exposure, Holding, Owner, Times, Unreadable } from "../model/holding.ts";
import type { Secret } from "../model/secret.ts";
import { rawName } from "../stores/names.ts";
import { eachAt, type Field, type Fields, isSame, pathOf, textOf } from "./fields.ts";
import { labelFieldOf, type OwnerMapping, ownersOf, type SourceMapping, type WhereMapping } from "./mapping.ts";
import type { Site } from "./site.ts";
import { leniently, timesReader } from "./times.ts";
import { impersonationWatch } from "./unmapped/sessions.ts";

/** Where a built-in profile needs more than the mapping can say. Each may throw DecodeError. */
export interface Hooks {
  /** Replaces the decoder that `format` or `encoded` names. */
  readonly decoder?: Decoder;
  /** The app keeps no sessions in subfolders, so those found there are another app's. */
  readonly flat?: boolean;
  /** Replaces the mapping's `owner`. */
  owners?(fields: Fields, query: Query): Owner[];
  /** False passes the entry over, as `where` does. */
  holds?(fields: Fields): boolean;
  /** Adds to a holding or corrects it: its label, its times, what it leaves. */
  amend?(fields: Fields, holding: Holding): Partial<Holding>;
}

/** Turns an entry's fields into a holding. Gives undefined for one that the query or the mapping does not ask for. */
export type Reader = (fields: Fields, query: Query, key: () => Secret) => Holding | Unreadable | undefined;

export async function readerOf(site: Site, mapping: SourceMapping, hooks: Hooks): Promise<Reader> {
  const timesOf: (fields: Fields) => Times = await timesReader(site, mapping);
  const owners = hooks.owners ?? ownerReader(ownersOf(mapping));
  const matches = matcher(mapping.where);
  const foreign = mapping.sessionKeys && foreignExposure(site, mapping.sessionKeys);
  const labelField = labelFieldOf(mapping) ?? (mapping.kind === "further-address" ? mapping.column : undefined);
  const label = labelField === undefined ? undefined : pathOf(labelField);
  const client = mapping.client === undefined ? undefined : pathOf(mapping.client);
  const watch = impersonationWatch(site, mapping, timesOf);
  return (fields, query, key) => {
    try {
      if (!matches(fields) || hooks.holds?.(fields) === false) return undefined;
      const own = owners(fields, query);
      if (!asksFor(query, own)) {
        watch(fields, query, own);
        return undefined;
      }
      const holding = {
        owners: own,
        key: key(),
        keys: mapping.keys,
        label: label && textOf(leniently(() => fields(label))),
        client: client && clientOf(leniently(() => fields(client))),
        ...timesOf(fields),
        kept: foreign && own.length > 0 && isAnotherApps(fields([]), mapping) ? foreign : doubtAbout(query, own),
      };
      return hooks.amend ? { ...holding, ...hooks.amend(fields, holding) } : holding;
    } catch (error) {
      if (!(error instanceof DecodeError)) throw error;
      return { key: key(), unreadable: error.message, ...timesOf(fields) };
    }
  };
}

/** Only an IP address passes, so a column that holds something else cannot carry a secret into the journal. */
export function clientOf(field: Field): string | undefined {
  const text = textOf(field)?.trim() ?? "";
  return isIP(text) ? text : undefined;
}

/** It has at most half of the keys that this app's sessions have, and some that they lack. */
export function isAnotherApps(session: Field, mapping: Pick<SourceMapping, "sessionKeys" | "owner">): boolean {
  const { sessionKeys: keys = [] } = mapping;
  const present = !Buffer.isBuffer(session) && isMap(session) ? Object.keys(session) : [];
  const known = [...keys, ...ownersOf(mapping).map(({ field }) => pathOf(field)[0])];
  const shared = keys.filter((key) => present.includes(key));
  return shared.length * 2 <= keys.length && present.some((key) => !known.includes(key));
}

/** An account may come into doubt after it was closed, and `verify --fix` must then leave the other one alone. */
function doubtAbout(query: Query, owners: readonly Owner[]): Exposure | undefined {
  const doubt = query === "everyone" ? undefined : query.owning(owners).find((each) => each.doubt)?.doubt;
  const remedy = "Correct the config, and run this again.";
  return doubt === undefined ? undefined : { code: "shared-id", summary: `Its entries were left: ${doubt}.`, remedy };
}

function foreignExposure(site: Site, keys: readonly string[]): Exposure {
  return {
    code: "other-apps-session",
    summary: `A session names this account but lacks this app's keys (${keys.join(", ")}). It may be another app's user, and was left.`,
    remedy: `If another app keeps its sessions in the same place, accept this. If not, remove sessionKeys from apps.${site.name} and run this again.`,
  };
}

export function ownerReader(mappings: readonly OwnerMapping[]): (fields: Fields) => Owner[] {
  const places = mappings.map(({ field, is = "id" }) => ({ path: pathOf(field), by: is }));
  return (fields) => {
    const owners: Owner[] = [];
    let failure: unknown;
    for (const { path, by } of places) {
      try {
        for (const field of eachAt(fields, path)) {
          if (field === undefined || field === null || field === false || field === "") continue;
          const value = textOf(field);
          if (value === undefined)
            throw new DecodeError(`${path.join(".")} is a map or a list; extend the owner's path into it`);
          owners.push({ by, value });
        }
      } catch (error) {
        failure ??= error;
      }
    }
    // Several paths may be alternatives for one place, of which only one fits.
    if (failure !== undefined && owners.length === 0) throw failure;
    return owners;
  };
}

function matcher(where: WhereMapping = {}): (fields: Fields) => boolean {
  const tests = Object.entries(where).map(([field, wanted]) => ({ path: pathOf(field), wanted: [wanted].flat() }));
  return (fields) => tests.every(({ path, wanted }) => wanted.some((literal) => isSame(fields(path), literal)));
}

/** The id inside a file's or key's name, or undefined if the name is not one of this source's. */
export function idReader({ prefix = "", suffix = "", pattern }: SourceMapping): (name: string) => string | undefined {
  const shape = pattern === undefined ? undefined : new RegExp(`^(?:${pattern})$`);
  return (name) => {
    if (!name.startsWith(prefix) || !name.endsWith(suffix)) return undefined;
    const id = name.slice(prefix.length, name.length - suffix.length);
    return shape?.test(id) === false ? undefined : textOf(rawName(id));
  };
}
