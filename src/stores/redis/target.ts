// Reads a Redis URL: a single server, a node of a Cluster, or a Sentinel group.
import { resolve } from "node:path";
import { Refusal } from "../../model/errors.ts";
import { type Address, type Endpoint, parseAddress, parseEndpoint } from "../address.ts";
import { type Encryption, encryptionOf } from "../tls.ts";

/** What a Redis URL says. */
export interface Target extends Address {
  readonly db: number;
  readonly socket?: string;
  readonly encryption: Encryption;
  readonly sentinel?: { readonly master: string; readonly nodes: readonly Endpoint[]; readonly password?: string };
}

export function parseTarget(url: string, folder: string): Target {
  const viaSentinel = /^\w+\+sentinel:/i.test(url);
  const own = viaSentinel ? ["master", "node", "sentinelPassword"] : ["socket"];
  const address = parseAddress(url, own);
  const { name, host, port, scheme, options, database = "0" } = address;
  if (!/^\d+$/.test(database)) throw new Refusal(`${name}: the database must be a number, as in redis://localhost/1`);
  const master = options.get("master");
  if (viaSentinel && !master) throw new Refusal(`${name}: add ?master=NAME, the sentinels' name for the primary`);
  const socket = options.get("socket");
  return {
    ...address,
    db: Number(database),
    socket: socket ? resolve(folder, socket) : undefined,
    encryption: encryptionOf(address, folder, scheme.startsWith("rediss")),
    sentinel: master
      ? {
          master,
          nodes: [{ host, port }, ...options.getAll("node").map(parseEndpoint)],
          password: options.get("sentinelPassword") ?? address.password,
        }
      : undefined,
  };
}
