import { chmodSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { type ProcessOptions, removeFolder, startProcess } from "../process.ts";

export interface ServerOptions {
  /** Accept only TLS over TCP, with a certificate for 127.0.0.1 and localhost from a new CA. */
  tls?: boolean;
  /** A command to run the server under, such as `["faketime", "-f", "+10m"]`. */
  prefix?: string[];
  /** More arguments for the server. */
  args?: string[];
}

export interface SqlServerOptions extends ServerOptions {
  /** The server's own zone, such as `America/New_York`. UTC by default. */
  timeZone?: string;
}

export interface Server {
  /** With the password of an account that may do everything. It says nothing about TLS, except for `rediss:`. */
  url: string;
  port: number;
  password: string;
  socket?: string;
  /** Holds the server's data files. */
  folder: string;
  /** The CA's certificate file, with the `tls` option. */
  ca?: string;
  stop(): Promise<void>;
  /** Kills it, and starts it again on the same files and port. */
  restart(): Promise<void>;
}

export type Row = Record<string, unknown>;

export interface TestDatabase {
  url: string;
  /** Takes the engine's own placeholders (`$1` or `?`). Without parameters, it takes several statements. */
  query(sql: string, params?: unknown[]): Promise<Row[]>;
}

export interface SqlServer extends Server {
  /** A new empty database. */
  createDatabase(): Promise<TestDatabase>;
}

export const password = "server-Secret-4f9c1e";

/** Runs a server, and returns the function that stops it and removes its folder. */
export async function runServer(folder: string, command: string[], options: ServerOptions, how: ProcessOptions) {
  const [program = "", ...args] = [...(options.prefix ?? []), ...command, ...(options.args ?? [])];
  const start = () => startProcess(program, args, { cwd: folder, ...how });
  let server = await start();
  const stop = async () => {
    await server.stop();
    await removeFolder(folder);
  };
  stop.restart = async () => {
    await server.stop();
    server = await start();
  };
  return stop;
}

export async function makeCertificates(folder: string) {
  const files = { ca: join(folder, "ca.pem"), cert: join(folder, "server.pem"), key: join(folder, "server.key") };
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2".split(" ");
  const openssl = (...args: string[]) => execa("openssl", [...request, ...args], { cwd: folder });
  await openssl("-subj", "/CN=sessctl test CA", "-keyout", "ca.key", "-out", files.ca);
  await openssl(
    ...["-subj", "/CN=localhost", "-keyout", files.key, "-out", files.cert, "-CA", files.ca, "-CAkey", "ca.key"],
    ...["-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"],
  );
  chmodSync(files.key, 0o600);
  return files;
}
