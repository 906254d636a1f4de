import { cpSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { type ProcessOptions, portAnswers, type RunningProcess, startProcess } from "../../support/process.ts";

const root = process.env.SESSCTL_TEST_TOOLS ?? "/opt/sessctl-test";

/** Where `.ci/install` puts what is not on the PATH. */
export const tools = {
  root,
  condaBin: join(root, "conda/bin"),
  python: join(root, "conda/bin/python"),
  gitea: join(root, "conda/bin/gitea"),
  nodeModules: join(root, "node/node_modules"),
  postgresBin: "/usr/lib/postgresql/15/bin",
  mysqld: join(root, "mysql/bin/mysqld"),
  hostRoot: join(root, "host"),
  redmine: join(root, "redmine"),
  zabbixSchema: join(root, "zabbix/usr/share/zabbix-server-pgsql"),
  pgbouncer: "/usr/sbin/pgbouncer",
  mariadbd: "/usr/sbin/mariadbd",
};

/** Lets the test apps import the project's own better-sqlite3. */
export const nodeAppEnv = { SESSCTL_TEST_BETTER_SQLITE3: createRequire(import.meta.url).resolve("better-sqlite3") };

/** Copies an app's source folder into `folder`, where it can import the packages of test/live/apps/node. */
export function installNodeApp(source: string | URL, folder: string): void {
  cpSync(source, folder, { recursive: true });
  symlinkSync(tools.nodeModules, join(folder, "node_modules"));
}

/** Runs a script of an installed app with PORT set, and waits until it listens there. */
export function startNodeApp(
  folder: string,
  script: string,
  { port, env }: { port: number; env?: ProcessOptions["env"] },
): Promise<RunningProcess> {
  return startProcess(process.execPath, [script], {
    cwd: folder,
    env: { ...nodeAppEnv, PORT: String(port), ...env },
    ready: () => portAnswers(port),
  });
}
