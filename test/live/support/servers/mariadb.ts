import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import mysql from "mysql2/promise";
import { freePort, tempFolder } from "../../../support/process.ts";
import {
  makeCertificates,
  password,
  type Row,
  runServer,
  type SqlServer,
  type SqlServerOptions,
} from "../../../support/servers/common.ts";
import { tools } from "../tools.ts";

export async function startMariadb(options: SqlServerOptions = {}): Promise<SqlServer> {
  const folder = tempFolder("mariadb");
  const socket = join(folder, "socket");
  const port = await freePort();
  const tls = options.tls ? await makeCertificates(folder) : undefined;
  const storage = [
    "--no-defaults",
    `--datadir=${join(folder, "data")}`,
    `--tmpdir=${folder}`,
    "--innodb-log-file-size=16M",
    "--innodb-buffer-pool-size=64M",
    "--innodb-flush-log-at-trx-commit=0",
    "--innodb-use-native-aio=0",
    "--debug-no-sync",
    ...(process.getuid?.() === 0 ? ["--user=root"] : []),
  ];
  await execa("mariadb-install-db", [...storage, "--skip-test-db", "--skip-name-resolve"]);
  writeFileSync(
    join(folder, "init.sql"),
    `grant all on *.* to app@localhost identified by '${password}' with grant option;
     grant all on *.* to app@'127.0.0.1' identified by '${password}' ${tls ? "require ssl" : ""} with grant option;`,
  );

  const command = [
    tools.mariadbd,
    ...storage,
    "--bind-address=127.0.0.1",
    `--port=${port}`,
    `--socket=${socket}`,
    `--init-file=${join(folder, "init.sql")}`,
    "--skip-name-resolve",
    "--character-set-server=utf8mb4",
    "--collation-server=utf8mb4_general_ci",
    ...(tls ? [`--ssl-ca=${tls.ca}`, `--ssl-cert=${tls.cert}`, `--ssl-key=${tls.key}`] : []),
  ];
  return runMysqlServer(command, { folder, socket, port, ca: tls?.ca }, options);
}

/** Runs MariaDB or MySQL, whose user `app` has every right. */
export async function runMysqlServer(
  command: string[],
  { folder, socket, port, ca }: { folder: string; socket: string; port: number; ca?: string },
  options: SqlServerOptions,
): Promise<SqlServer> {
  async function query(database: string | undefined, sql: string, params?: unknown[]): Promise<Row[]> {
    const connection = await mysql.createConnection({
      socketPath: socket,
      user: "app",
      password,
      database,
      multipleStatements: true,
      supportBigNumbers: true,
      dateStrings: true,
    });
    try {
      const [rows] = await connection.query(sql, params);
      return Array.isArray(rows) ? (rows as Row[]) : [];
    } finally {
      await connection.end();
    }
  }

  const stop = await runServer(folder, command, options, {
    env: { TZ: options.timeZone ?? "UTC" },
    ready: () => query(undefined, "select 1").then(() => true),
  });
  const url = `mysql://app:${password}@127.0.0.1:${port}`;
  let databases = 0;
  return {
    url,
    port,
    password,
    socket,
    folder,
    ca,
    stop,
    restart: stop.restart,
    async createDatabase() {
      const name = `app${++databases}`;
      await query(undefined, `create database ${name}`);
      return { url: `${url}/${name}`, query: (sql, params) => query(name, sql, params) };
    },
  };
}
