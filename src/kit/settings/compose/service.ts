// One service of a compose project, with its short and long forms in one shape and its paths absolute.
import { homedir } from "node:os";
import { resolve } from "node:path";
import type { Variables } from "../runtime.ts";
import { COMPUTED, type Value } from "../values.ts";
import { settled } from "./interpolate.ts";
import type { ServiceEntry } from "./schema.ts";

export interface Port {
  readonly target: number;
  readonly published: number;
  readonly address?: string;
}

/** With none of the three sources, its content is nowhere that the file names. */
export interface Mount {
  readonly target: string;
  readonly path?: string;
  readonly volume?: string;
  readonly secret?: string;
}

/** Its keys are the compose file's own. */
export interface Service {
  readonly image?: string;
  readonly build?: { readonly context: string; readonly dockerfile: string };
  readonly working_dir?: string;
  readonly container_name?: string;
  readonly hostname?: string;
  readonly network_mode?: string;
  readonly profiles?: readonly string[];
  readonly links?: readonly string[];
  readonly networks?: readonly { readonly aliases: readonly string[]; readonly address?: string }[];
  readonly environment?: readonly (readonly [string, Value])[];
  readonly env_file?: readonly { readonly path: string; readonly isRequired: boolean }[];
  readonly ports?: readonly Port[];
  readonly volumes?: readonly Mount[];
  readonly secrets?: readonly Mount[];
}

export function serviceOf(entry: ServiceEntry, folder: string, variables: Variables): Service {
  const { build, environment, networks, extends: _base, replaced: _replaced, ...rest } = entry;
  const context = build && resolve(folder, typeof build === "string" ? build : (build.context ?? "."));
  const pairs = Array.isArray(environment) ? environment.map((line) => line.split(/=(.*)/s)) : entriesOf(environment);
  const service = {
    ...rest,
    build: context && { context, dockerfile: resolve(context, Object(build).dockerfile ?? "Dockerfile") },
    // A name without a value passes on the variable of the shell that started the containers.
    environment: pairs.map(([name = "", value]) => [
      name,
      typeof value === "string" ? settled(value) : (variables.get(name ?? "") ?? COMPUTED),
    ]),
    env_file: entry.env_file?.map((each) => ({
      path: resolve(folder, typeof each === "string" ? each : each.path),
      isRequired: Object(each).required !== "false",
    })),
    ports: entry.ports?.flatMap(portsOf),
    volumes: entry.volumes?.map((each) => mountOf(each, folder)),
    secrets: entry.secrets?.map((each) => {
      const { source, target } = typeof each === "string" ? { source: each, target: each } : each;
      return { secret: source, target: resolve("/run/secrets", target ?? source) };
    }),
    networks: entriesOf(Array.isArray(networks) ? {} : networks).map(([, network]) => ({
      aliases: network?.aliases ?? [],
      address: network?.ipv4_address ?? undefined,
    })),
  };
  return Object.fromEntries(Object.entries(service).filter(([, value]) => value !== null && value !== undefined));
}

/** As Compose lays one file over another: lists grow, and any other key is replaced. */
export function merged(base: Service | undefined, own: Service, replaced: readonly string[] = []): Service {
  const all = new Map<string, unknown>(Object.entries(base ?? {}).filter(([key]) => !replaced.includes(key)));
  for (const [key, value] of Object.entries(own)) {
    const earlier = all.get(key);
    all.set(key, Array.isArray(earlier) ? earlier.concat(value) : value);
  }
  return Object.fromEntries(all);
}

export function entriesOf<T>(map: Readonly<Record<string, T>> | null | undefined): [string, T][] {
  return Object.entries(map ?? {});
}

/** A port that Docker picks, at random or from a range, is not among them. */
function portsOf(entry: NonNullable<ServiceEntry["ports"]>[number]): Port[] {
  const short =
    typeof entry === "string"
      ? entry
      : `${entry.host_ip ?? ""}:${entry.published}:${entry.target}/${entry.protocol ?? "tcp"}`;
  const [, address, first, last = first, from, to = from] =
    /^(?:\[?(.*?)\]?:)?(\d+)(?:-(\d+))?:(\d+)(?:-(\d+))?(?:\/tcp)?$/.exec(short) ?? [];
  const length = Number(to) - Number(from) + 1;
  if (length !== Number(last) - Number(first) + 1 || length > 65_535) return [];
  return Array.from({ length }, (_, step) => ({
    address,
    published: Number(first) + step,
    target: Number(from) + step,
  }));
}

function mountOf(entry: NonNullable<ServiceEntry["volumes"]>[number], folder: string): Mount {
  const [source, place] = typeof entry === "string" ? entry.split(":") : [entry.source, entry.target];
  const target = resolve("/", place ?? source ?? "");
  if (!source || place === undefined || settled(source) === COMPUTED) return { target };
  const isPath = /^[./~]/.test(source) || Object(entry).type === "bind";
  return isPath
    ? { target, path: resolve(folder, source.replace(/^~(?=\/|$)/, homedir())) }
    : { target, volume: source };
}
