// An entry with `hosts` stands for one app on each, named ENTRY.HOST. So each host has its own ledger and verdict.
import * as z from "zod";
import { HOST_MARK, HOSTS } from "../kit/stores.ts";
import { unique } from "../model/lists.ts";
import type { YamlFile } from "./file.ts";

/** Where an app is described. */
export interface AppOrigin {
  readonly entry: string;
  readonly host?: string;
}

export type Apps = Readonly<Record<string, AppOrigin>>;

const withHosts = z.object({ hosts: HOSTS.address });

/** An entry with a mistake in its list stays one app, which fails to open. */
export function appsOf(entries: Readonly<Record<string, unknown>>): [string, AppOrigin][] {
  return Object.entries(entries).flatMap(([entry, settings]): [string, AppOrigin][] => {
    const hosts = withHosts.safeParse(settings).data?.hosts;
    return hosts ? unique(hosts).map((host) => [`${entry}.${host}`, { entry, host }]) : [[entry, { entry }]];
  });
}

/** The name of an entry means all of its hosts. A name that means nothing is kept, to be refused. */
export function appsNamed(apps: Apps, names: readonly string[]): string[] {
  return unique(
    names.flatMap((name) => {
      const own = Object.keys(apps).filter((app) => apps[app]?.entry === name);
      return own.length > 0 ? own : name;
    }),
  );
}

/** Without the mark, every host would be the same machine, and without `via` it would be this one. */
export function onHost<Entry extends object>(entry: Entry, host: string, file: YamlFile, path: string[]): Entry {
  const { via } = entry as { via?: string[] };
  if (!via?.some((word) => word.includes(HOST_MARK))) {
    const message = `with hosts, via needs ${HOST_MARK} where the host goes, as in [ssh, root@${HOST_MARK}]`;
    throw file.refusal([{ path: [...path, "via"], message }]);
  }
  return { ...entry, via: via.map((word) => word.replaceAll(HOST_MARK, host)) };
}
