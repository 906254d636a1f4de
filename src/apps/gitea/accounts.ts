// What Gitea's accounts need besides their mapping: a dead password of its own form, and the further addresses.
import { randomBytes } from "node:crypto";
import {
  type Account,
  type Accounts,
  chunks,
  deadValue,
  fold,
  groupBy,
  isSame,
  type MapAccountsHooks,
  textOf,
  unique,
  uniqueBy,
} from "../../kit/index.ts";
import type { Tables } from "./tables.ts";

export const accountHooks: MapAccountsHooks = {
  // An empty password is not dead: it lets an open session choose a new one without knowing the old.
  password: { isDead: (stored) => stored.startsWith("!"), kill: deadValue },
  withPassword: () => ({ rands: randomBytes(16).toString("hex") }),
  columns: ["is_active"],
  amend: (row, { enabled }) => ({ enabled: enabled && isSame(row.is_active, true) }),
};

/** A person is also found by the further addresses that they have confirmed. */
export function withEveryAddress(tables: Tables, accounts: Accounts): Accounts {
  async function confirmed(where: Record<string, string[]>): Promise<{ id: string; email: string }[]> {
    const table = await tables.open("email_address");
    const rows = await table.select(["uid", "email"], table.where({ ...where, is_activated: true }));
    return rows.map((row) => ({ id: textOf(row.uid) ?? "", email: textOf(row.email) ?? "" }));
  }

  async function completed(list: readonly Account[]): Promise<Account[]> {
    const addresses = [];
    for (const some of chunks(list, 1000)) addresses.push(...(await confirmed({ uid: some.map(({ id }) => id) })));
    const byId = groupBy(addresses, ({ id }) => id);
    return list.map((account) => ({
      ...account,
      emails: unique([...account.emails, ...(byId.get(account.id) ?? []).map(({ email }) => email)]),
    }));
  }

  return {
    ...accounts,
    withIds: async (ids) => completed(await accounts.withIds(ids)),
    async find(names, options) {
      const ids = (await confirmed({ lower_email: names.map(fold) })).map(({ id }) => id);
      const found = [...(await accounts.find(names, options)), ...(await accounts.withIds(ids))];
      return completed(uniqueBy(found, ({ id }) => id));
    },
  };
}
