// The users of a MySQL or MariaDB server, as accounts. All host entries of one name are one account.
import { nameSchema, type Profile } from "../../../kit/index.ts";
import { COMMON, partsOf, runningAs } from "../parts.ts";
import { openSqlServer } from "../sql-server.ts";
import { connections, replicasOf } from "./connections.ts";
import { dependentsOf, grants } from "./grants.ts";
import { signIn } from "./session.ts";
import { login, password, users } from "./users.ts";

const schemes = ["mysql", "mariadb"];

export const profile: Profile<unknown, { server: string }> = {
  ...COMMON,
  about: "The users of a MySQL or MariaDB server",
  schemes,
  stores: {
    server: { address: nameSchema.describe("mysql://… or mariadb://…, as a user that may alter other users") },
  },
  async open(site, { server: url }) {
    const store = openSqlServer(site, url, schemes, "information_schema");
    const session = await signIn(store.home);
    const dependents = dependentsOf(session);
    const server = {
      store,
      schemes,
      self: session.user,
      logins: () => users(session),
      login: login(session),
      password: password(session),
      connections: connections(session),
      rights: { grants: grants(session, dependents) },
    };
    return partsOf(site, server, {
      exposures: [replicasOf(session)],
      leftBehind: [runningAs(dependents, "Create it again with another DEFINER, or drop it.")],
      newPassword: "From an administrator, for each host entry: ALTER USER 'USER'@'HOST' IDENTIFIED BY '…'",
    });
  },
};
