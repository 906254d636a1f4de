// Real MySQL with its stock settings: caching_sha2_password, and TLS under a certificate that it makes itself.
import { writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { freePort, tempFolder } from "../../../support/process.ts";
import { makeCertificates, password, type SqlServer, type SqlServerOptions } from "../../../support/servers/common.ts";
import { tools } from "../tools.ts";
import { runMysqlServer } from "./mariadb.ts";

/** With `tls`, it has a certificate from the test's CA, and requires TLS over TCP. */
export async function startMysql(options: SqlServerOptions = {}): Promise<SqlServer> {
  const folder = tempFolder("mysql");
  const socket = join(folder, "socket");
  const port = await freePort();
  const tls = options.tls ? await makeCertificates(folder) : undefined;
  const storage = [
    "--no-defaults",
    `--user=${userInfo().username}`,
    `--datadir=${join(folder, "data")}`,
    `--tmpdir=${folder}`,
    "--innodb-redo-log-capacity=16M",
    "--innodb-buffer-pool-size=64M",
    "--innodb-flush-log-at-trx-commit=0",
    "--innodb-flush-method=nosync",
    "--innodb-use-native-aio=0",
    "--sync-binlog=0",
  ];
  await execa(tools.mysqld, [...storage, "--initialize-insecure"]);
  const users = ["app@localhost", "app@'127.0.0.1'"].flatMap((user) => [
    `create user if not exists ${user} identified by '${password}' ${tls && user.includes("127") ? "require ssl" : ""};`,
    `grant all on *.* to ${user} with grant option;`,
  ]);
  writeFileSync(join(folder, "init.sql"), users.join("\n"));
  const command = [
    tools.mysqld,
    ...storage,
    "--bind-address=127.0.0.1",
    `--port=${port}`,
    `--socket=${socket}`,
    "--mysqlx=OFF",
    `--init-file=${join(folder, "init.sql")}`,
    "--skip-name-resolve",
    ...(tls ? [`--ssl-ca=${tls.ca}`, `--ssl-cert=${tls.cert}`, `--ssl-key=${tls.key}`] : []),
  ];
  return runMysqlServer(command, { folder, socket, port, ca: tls?.ca }, options);
}
