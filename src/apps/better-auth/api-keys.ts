import {
  type Entry,
  type Fields,
  groupBy,
  type Holding,
  type Model,
  mapSource,
  RowTable,
  refined,
  type Source,
  textOf,
} from "../../kit/index.ts";
import { cachedCopy } from "./exposures.ts";
import type { Setup } from "./schema.ts";
import { type Storage, shortenList, storedSource, storedTime, withUpkeep } from "./storage.ts";

interface StoredKey extends Holding {
  readonly id: string;
}

/** A ban does not stop a key, and a disabled key can be switched on again, so all are deleted. */
export async function apiKeys(setup: Setup): Promise<Source[]> {
  const { models, redis, options } = setup;
  const sources = [
    ...(models.apikey ? [await rows(setup, models.apikey)] : []),
    ...(redis ? [stored(setup, redis)] : []),
  ];
  const mayClash = models.user.hasSerialIds && options.organizationKeys === undefined;
  return mayClash ? sources.map((source) => refined<Holding>(source, (key) => unlessAmbiguous(setup, key))) : sources;
}

/** Releases from before keys could belong to organizations call it `userId`. */
function ownerOf(apikey: Model): string {
  return apikey.optional("referenceId") ?? apikey.column("userId");
}

function isPersonal({ options }: Setup, fields: Fields, configId: string | undefined): boolean {
  return !options.organizationKeys?.includes((configId && textOf(fields([configId]))) || "default");
}

async function rows(setup: Setup, apikey: Model): Promise<Source> {
  const configId = apikey.optional("configId");
  return mapSource(
    setup.site,
    "api-keys",
    {
      kind: "token",
      table: apikey.table,
      owner: ownerOf(apikey),
      secret: apikey.column("key"),
      label: apikey.optional("name"),
      started: await apikey.time("createdAt"),
      lastUsed: await apikey.time("lastRequest"),
      expires: await apikey.time("expiresAt"),
    },
    {
      columns: configId ? [configId] : [],
      amend: (_fields, holding) => ({ leaves: cachedCopy(setup, holding) }),
      holds: (fields) => isPersonal(setup, fields, configId),
    },
  );
}

/** Each key is stored under its hash, again under its id, and in its owner's list. */
function stored(setup: Setup, storage: Storage): Source {
  const source = storedSource(
    setup.site,
    storage,
    "stored-api-keys",
    {
      kind: "token",
      prefix: "api-key:",
      pattern: "(?!by-id:|by-ref:).+",
      owner: ["referenceId", "userId"],
      label: "name",
      started: storedTime("createdAt"),
      lastUsed: storedTime("lastRequest"),
      expires: storedTime("expiresAt"),
    },
    {
      holds: (fields) => isPersonal(setup, fields, "configId"),
      amend: (fields, holding): Partial<StoredKey> => ({
        id: textOf(fields(["id"])),
        leaves: cachedCopy(setup, holding),
      }),
    },
  );
  return withUpkeep<StoredKey>(source, async (batch) => {
    const keyspace = setup.site.keyspace(storage.url);
    await keyspace.delete(batch.map(({ id }) => `${storage.prefix}api-key:by-id:${id}`));
    for (const [owner, own] of groupBy(batch, ({ owners }) => owners[0]?.value)) {
      const key = `${storage.prefix}api-key:by-ref:${owner}`;
      await shortenList(keyspace, key, (item) => !own.some(({ id }) => id === textOf(item)));
    }
  });
}

/** The owner is a user's id or an organization's, and nothing in the entry says which. */
async function unlessAmbiguous({ site, models: { organization } }: Setup, holding: Holding): Promise<Entry> {
  if (!organization) return holding;
  const table = await RowTable.open(site.database, organization.table);
  const ids = holding.owners.map(({ value }) => value);
  if (!(await table.exists(table.oneOf(organization.column("id"), ids)))) return holding;
  const unreadable = `the key may belong to the user or to the organization with id ${ids[0]}; set apps.${site.name}.options.organizationKeys, to [] if organizations have no keys`;
  return { key: holding.key, expiresAt: holding.expiresAt, unreadable };
}

export async function countOrganizationKeys(setup: Setup, organizationId: string): Promise<number> {
  const { apikey, user } = setup.models;
  const owner = apikey?.optional("referenceId");
  if (!apikey || !owner) return 0;
  const configId = apikey.column("configId");
  const table = await RowTable.open(setup.site.database, apikey.table);
  const keys = await table.select([configId], table.oneOf(owner, [organizationId]));
  return keys.filter((row) => !user.hasSerialIds || !isPersonal(setup, () => row[configId], configId)).length;
}
