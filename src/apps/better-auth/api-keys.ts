// Better Auth's API keys: whose each is, and its further copies in the secondary storage.
import {
  type Entry,
  type Fields,
  groupBy,
  type Holding,
  type RowHooks,
  RowTable,
  refined,
  type Source,
  textOf,
} from "../../kit/index.ts";
import { cachedCopy } from "./exposures.ts";
import type { Setup } from "./schema.ts";
import { type Storage, shortenList, withUpkeep } from "./storage.ts";

interface StoredKey extends Holding {
  readonly id: string;
}

export function keyHooks(setup: Setup): Record<string, RowHooks> {
  const configId = setup.models.apikey?.optional("configId");
  return {
    "api-keys": {
      columns: configId ? [configId] : [],
      holds: (fields) => isPersonal(setup, fields, configId),
      amend: (_fields, holding) => ({ leaves: cachedCopy(setup, holding) }),
    },
    "stored-api-keys": {
      holds: (fields) => isPersonal(setup, fields, "configId"),
      amend: (fields, holding): Partial<StoredKey> => ({
        id: textOf(fields(["id"])),
        leaves: cachedCopy(setup, holding),
      }),
    },
  };
}

/** With serial ids, a user and an organization may have the same one. */
export function withOwnerCheck(setup: Setup, source: Source): Source {
  const mayClash = setup.models.user.hasSerialIds && setup.options.organizationKeys === undefined;
  return mayClash ? refined<Holding>(source, (key) => unlessAmbiguous(setup, key)) : source;
}

function isPersonal({ options }: Setup, fields: Fields, configId: string | undefined): boolean {
  return !options.organizationKeys?.includes((configId && textOf(fields([configId]))) || "default");
}

/** Each key is stored under its hash, again under its id, and in its owner's list. */
export function withKeyLists(setup: Setup, storage: Storage, source: Source): Source {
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
