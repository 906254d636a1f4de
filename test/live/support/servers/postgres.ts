import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import pg from "pg";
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

/** `socket` is the folder that holds the socket, as libpq takes it. The socket asks for no password. */
export async function startPostgres(options: SqlServerOptions = {}): Promise<SqlServer> {
  const folder = tempFolder("postgres");
  const data = join(folder, "data");
  const port = await freePort();
  const tls = options.tls ? await makeCertificates(folder) : undefined;
  writeFileSync(join(folder, "password"), password);
  writeFileSync(
    join(folder, "hba.conf"),
    `local all all trust\n${tls ? "hostssl" : "host"} all all 127.0.0.1/32 scram-sha-256\n`,
  );
  const owner = await dropRoot(folder);
  const initdb = ["-D", data, "-U", "app", "--pwfile=password", "--no-sync", "--encoding=UTF8", "--locale=C.UTF-8"];
  await execa(join(tools.postgresBin, "initdb"), initdb, { cwd: folder, ...owner });

  const settings = {
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: folder,
    hba_file: join(folder, "hba.conf"),
    timezone: options.timeZone ?? "UTC",
    fsync: "off",
    full_page_writes: "off",
    shared_buffers: "32MB",
    dynamic_shared_memory_type: "mmap",
    ...(tls && { ssl: "on", ssl_cert_file: tls.cert, ssl_key_file: tls.key }),
  };
  const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);

  async function query(database: string, sql: string, params?: unknown[]): Promise<Row[]> {
    const client = new pg.Client({ host: folder, port, user: "app", database });
    await client.connect();
    try {
      return [await client.query(sql, params)].flat().at(-1)?.rows ?? [];
    } finally {
      await client.end();
    }
  }

  const stop = await runServer(folder, [join(tools.postgresBin, "postgres"), "-D", data, ...flags], options, {
    ...owner,
    stopSignal: "SIGQUIT",
    ready: () => query("postgres", "select 1").then(() => true),
  });
  const urlOf = (database: string) => `postgres://app:${password}@127.0.0.1:${port}/${database}`;
  let databases = 0;
  return {
    url: urlOf("postgres"),
    port,
    password,
    socket: folder,
    folder,
    ca: tls?.ca,
    stop,
    restart: stop.restart,
    async createDatabase() {
      const name = `app${++databases}`;
      await query("postgres", `create database ${name}`);
      return { url: urlOf(name), query: (sql, params) => query(name, sql, params) };
    },
  };
}

/** PostgreSQL refuses to run as root. */
export async function dropRoot(folder: string): Promise<{ uid?: number; gid?: number }> {
  if (process.getuid?.() !== 0) return {};
  const nobody = 65534;
  await execa("chown", ["-R", `${nobody}:${nobody}`, folder]);
  return { uid: nobody, gid: nobody };
}
