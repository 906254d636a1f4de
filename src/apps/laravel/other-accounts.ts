// Reports the person's account in another guard's table.
import { type Remark, type Reviewer, RowTable } from "../../kit/index.ts";
import type { Schema } from "./schema.ts";

/** Another guard's accounts have ids of their own. Only a shared address is evidence that one is this person's. */
export function otherAccountsReviewer({ site, options: { otherAccounts = [] } }: Schema): Reviewer {
  site.know(...otherAccounts);
  return async (who) => {
    const remarks: Remark[] = [];
    for (const name of otherAccounts) {
      const table = await RowTable.open(site.database, name);
      const exposure = {
        code: `other-account/${name}`,
        summary: `An account in the table ${name} has this person's address, and was left alone.`,
        remedy: `If it is the same person, add an app with accounts.table: ${name} to the config, and run this again.`,
      };
      if (await table.exists(table.oneOf("email", who.emails, { ignoreCase: true }))) remarks.push(exposure);
    }
    return remarks;
  };
}
