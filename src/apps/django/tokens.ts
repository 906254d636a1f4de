// The OAuth toolkit's tokens point at each other, and Django clears such links itself instead of the database.
import { deleteRows, type EditMaker, type RowHooks, RowTable } from "../../kit/index.ts";

const ACCESS = "oauth2_provider_accesstoken";

export const tokenHooks: Readonly<Record<string, RowHooks>> = {
  "oauth-refresh-tokens": { edit: unlinkAndDelete(ACCESS, "source_refresh_token_id") },
  "oauth-access-tokens": { edit: unlinkAndDelete("oauth2_provider_refreshtoken", "access_token_id") },
  "oauth-id-tokens": { edit: unlinkAndDelete(ACCESS, "id_token_id") },
};

/** `column` of `table` is the foreign key that points at the rows. */
function unlinkAndDelete(table: string, column: string): EditMaker {
  return (context) => {
    const edit = deleteRows()(context);
    return {
      ...edit,
      async revoke(rows) {
        const linking = await RowTable.open(context.table.database, table);
        const ids = rows.flatMap(({ id }) => id ?? []);
        await linking.update({ [column]: null }, linking.oneOf(column, ids));
        await edit.revoke(rows);
      },
    };
  };
}
