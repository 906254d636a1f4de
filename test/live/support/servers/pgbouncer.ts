// PgBouncer in front of one of the test's PostgreSQL servers.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort, portAnswers, tempFolder } from "../../../support/process.ts";
import { password, runServer, type SqlServer } from "../../../support/servers/common.ts";
import { tools } from "../tools.ts";
import { dropRoot } from "./postgres.ts";

/** `settings` are lines of pgbouncer.ini, such as "pool_mode = transaction". */
export async function startPgbouncer(server: SqlServer, settings: string[], users = ["app"]) {
  const folder = tempFolder("pgbouncer");
  const port = await freePort();
  writeFileSync(join(folder, "users"), users.map((user) => `"${user}" "${password}"\n`).join(""));
  const lines = [
    ...["[databases]", `* = host=127.0.0.1 port=${server.port}`],
    ...["[pgbouncer]", "listen_addr = 127.0.0.1", `listen_port = ${port}`, "unix_socket_dir ="],
    ...["auth_type = scram-sha-256", "auth_file = users", ...settings],
  ];
  writeFileSync(join(folder, "pgbouncer.ini"), `${lines.join("\n")}\n`);
  const how = { ...(await dropRoot(folder)), ready: () => portAnswers(port) };
  const stop = await runServer(folder, [tools.pgbouncer, "pgbouncer.ini"], {}, how);
  return { stop, through: (url: string) => url.replace(`:${server.port}/`, `:${port}/`) };
}
