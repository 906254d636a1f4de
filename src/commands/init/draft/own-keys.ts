// PHP apps on one host often share a session folder. This finds the keys that tell one app's sessions from the rest.
import { isMap, type Value, type ValueMap } from "../../../codecs/value.ts";
import { type Accounts, answersTo } from "../../../model/account.ts";
import { unique } from "../../../model/lists.ts";
import { pathOf, textOf, valueAt } from "../../../sources/fields.ts";
import { mapSource } from "../../../sources/map.ts";
import { ownersOf, type SourceMapping } from "../../../sources/mapping.ts";
import { isAnotherApps } from "../../../sources/reader.ts";
import type { Site } from "../../../sources/site.ts";
import { leniently } from "../../../sources/times.ts";

/** Sessions of one shape, and the keys that all of them have. */
interface Family {
  keys: string[];
  readonly sessions: ValueMap[];
}

const SAMPLED = 200;
/** Random or numbered, as a key that holds one form's token is. */
const PASSING_KEY = /\d{3}|[\da-f]{12}|flash|message/i;

export async function ownKeys(
  site: Site,
  accounts: Accounts,
  mapping: SourceMapping,
): Promise<{ keys?: string[]; doubt?: string }> {
  if (!mapping.format?.startsWith("php")) return {};
  const { owner } = mapping;
  const sessions = await signedIn(site, mapping).catch(() => []);
  const [{ field, is = "id" } = { field: "" }] = ownersOf({ owner });
  const ownerOf = (session: ValueMap): string => textOf(leniently(() => valueAt(session, pathOf(field)))) ?? "";
  const families = familiesOf(sessions, owner);
  const values = unique(sessions.map(ownerOf));
  const known = await (is === "id" ? accounts.withIds(values) : accounts.find(values, { ignoreCase: true }));
  const accountOf = (session: ValueMap) =>
    known.find((account) => (is === "id" ? account.id === ownerOf(session) : answersTo(account, ownerOf(session))));
  const repeatsName = (session: ValueMap): boolean => {
    const account = accountOf(session);
    return is === "id" && account !== undefined && textsIn(session).some((text) => answersTo(account, text));
  };

  const confirmed = families.filter((family) => family.sessions.some(repeatsName));
  const possible = families.length > 1 ? families.filter((family) => family.sessions.every(accountOf)) : families;
  const [own, ...others] = confirmed.length > 0 ? confirmed : possible;
  if (families.length > 1 && confirmed.length === 0 && possible.length !== 1) {
    const shapes = families.slice(0, 3).map(({ keys }) => `[${keys.join(", ")}]`);
    return { doubt: `its sessions may be of several apps; under sessionKeys, list this app's: ${shapes.join(" or ")}` };
  }
  const keys = own?.keys.filter((key) => others.every((other) => other.keys.includes(key))) ?? [];
  return keys.length > 0 ? { keys } : {};
}

async function signedIn(site: Site, mapping: SourceMapping): Promise<ValueMap[]> {
  const sessions: ValueMap[] = [];
  const source = mapSource(site, "sample", mapping, {
    amend(fields, { owners }) {
      const session = fields([]);
      if (owners.length > 0 && !Buffer.isBuffer(session) && isMap(session)) sessions.push(session);
      return {};
    },
  });
  site.mappings.delete("sample");
  let seen = 0;
  for await (const _ of source.scan("everyone")) if (sessions.length >= SAMPLED || ++seen > SAMPLED * 100) break;
  return sessions;
}

/** The smallest sessions come first, since a larger one may be the same with more in it. */
function familiesOf(sessions: readonly ValueMap[], owner: SourceMapping["owner"]): Family[] {
  const ownerKeys = ownersOf({ owner }).map(({ field }) => pathOf(field)[0]);
  const keysOf = (session: ValueMap): string[] =>
    Object.keys(session).filter((key) => !ownerKeys.includes(key) && !PASSING_KEY.test(key));
  const families: Family[] = [];
  const telling = sessions.filter((session) => keysOf(session).length > 0);
  for (const session of telling.toSorted((a, b) => keysOf(a).length - keysOf(b).length)) {
    const family = families.find(({ keys }) => !isAnotherApps(session, { sessionKeys: keys, owner }));
    if (!family) families.push({ keys: keysOf(session), sessions: [session] });
    else {
      family.keys = family.keys.filter((key) => Object.hasOwn(session, key));
      family.sessions.push(session);
    }
  }
  return families;
}

function textsIn(value: Value, depth = 0): string[] {
  if (typeof value === "string") return [value];
  return isMap(value) && depth < 3 ? Object.values(value).flatMap((child) => textsIn(child, depth + 1)) : [];
}
