import { randomBytes } from "node:crypto";
import {
  type Account,
  type Accounts,
  type App,
  chunks,
  deadValue,
  fold,
  groupBy,
  isSame,
  mapAccounts,
  textOf,
  unique,
  uniqueBy,
} from "../../kit/index.ts";
import type { Tables } from "./tables.ts";

/** People and bots. Organisations share the table. */
export const PEOPLE = { type: [0, 4] };

export function giteaAccounts(tables: Tables): Pick<App, "accounts" | "sources"> {
  const { accounts, sources } = mapAccounts(
    tables.site,
    {
      table: "user",
      id: "id",
      names: ["name", "email"],
      where: PEOPLE,
      created: { field: "created_unix", as: "seconds" },
      // Not is_active: that means "not activated yet", and a clean-up task deletes such accounts.
      disable: { prohibit_login: true },
      password: "passwd",
      // "Forgot password" works for a barred account, and mails this address whichever one is typed in.
      address: "email",
      admins: { where: { is_admin: true } },
    },
    {
      // An empty password is not dead: it lets an open session choose a new one without knowing the old.
      password: { isDead: (stored) => stored.startsWith("!"), kill: deadValue },
      withPassword: () => ({ rands: randomBytes(16).toString("hex") }),
      columns: ["is_active"],
      amend: (row, { enabled }) => ({ enabled: enabled && isSame(row.is_active, true) }),
    },
  );
  // The review names the login source. `rands` changes with the password.
  tables.site.know("user.login_type", "user.login_source", "user.rands");
  return { accounts: withEveryAddress(tables, accounts), sources };
}

/** A person is also found by the further addresses that they have confirmed. */
function withEveryAddress(tables: Tables, accounts: Accounts): Accounts {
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
