// The roles of a PostgreSQL server, as accounts.
import { nameSchema, type Profile } from "../../../kit/index.ts";
import { COMMON, partsOf, runningAs } from "../parts.ts";
import { openSqlServer } from "../sql-server.ts";
import { directGrants } from "./grants.ts";
import { dependentsOf, review, standbys } from "./review.ts";
import { attributes, memberships } from "./rights.ts";
import { connections, login, password, roles, unseenPassword, whoAmI } from "./roles.ts";

const schemes = ["postgres", "postgresql"];

export const profile: Profile<unknown, { server: string }> = {
  ...COMMON,
  about: "The roles of a PostgreSQL server",
  schemes,
  stores: { server: { address: nameSchema.describe("postgres://…, as a role that may alter other roles") } },
  async open(site, { server: url }) {
    // A user can put functions and operators in the public schema, and they must not run with sessctl's rights.
    const store = openSqlServer(site, url, schemes, "postgres", "schema=pg_catalog");
    const { home } = store;
    const me = await whoAmI(home);
    const dependents = dependentsOf(store);
    const server = {
      store,
      schemes,
      self: me.id,
      logins: () => roles(home),
      login: login(store, me),
      password: password(store, me),
      unseenPassword: me.readsPasswords ? undefined : unseenPassword(home),
      connections: connections(store, me),
      rights: {
        attributes: attributes(home, dependents),
        roles: memberships(home, me, dependents),
        grants: directGrants(store, dependents),
      },
    };
    return partsOf(site, server, {
      exposures: [review(store), standbys(home)],
      leftBehind: [
        runningAs(
          dependents,
          "Give an object another owner, or drop it. Grant a member its rights directly, and revoke the membership.",
        ),
      ],
      newPassword: "From an administrator, in psql: \\password USER",
    });
  },
};
