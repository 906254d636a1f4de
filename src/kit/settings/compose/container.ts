// Turns the paths and addresses that an app uses inside its container into those that reach the same stores from here.
import { existsSync } from "node:fs";
import { isAbsolute, join, relative, resolve } from "node:path";
import { readText } from "../../../stores/text.ts";
import { type Computed, type FoundSettings, ifSettled, Unsettled } from "../../found-settings.ts";
import { isFile } from "../files.ts";
import type { Runtime } from "../runtime.ts";
import { DEFAULT_PORTS, hostAndPort, LOOPBACK } from "../urls.ts";
import type { Project } from "./project.ts";
import type { Mount, Service } from "./service.ts";

/** The app's files on this host, and where its container has them. */
export interface Code {
  readonly path: string;
  readonly target?: string;
}

const FILE_PARAMETER = /(?<=[?&](?:socket|host|sslrootcert|sslcert|sslkey|ca|cert|key)=)\/[^&]*/g;
const DOCKER_HOST = /^host\.(?:docker|containers)\.internal$/;

export function isWithin(path: string, folder: string): boolean {
  return !/^\.\.(?:\/|$)/.test(relative(folder, path));
}

/** The mounts that hold files of the app, and then the folder that its image was built from. */
export function codeOf(project: Project, service: Service): Code[] {
  const mounts = project.mountsOf(service).flatMap(({ path, target }) => (path ? { path, target } : []));
  const { build, working_dir: given } = service;
  if (!build) return mounts;
  const steps = isFile(build.dockerfile) ? readText(build.dockerfile) : "";
  const workdir = [...steps.matchAll(/^WORKDIR\s+"?(\/[^\s"$]*)"?\s*$/gim)].at(-1)?.[1];
  return [...mounts, { path: build.context, target: workdir ?? given }];
}

export function runtimeOf(project: Project, service: Service, code?: Code): Runtime {
  const mounts = project.mountsOf(service).toSorted((a, b) => b.target.length - a.target.length);
  return {
    container: project.variablesOf(service),
    onHost(path) {
      const direct = mounted(mounts, path);
      // A path that the app builds from its own file's place has come out as one of this host.
      const isBesideCode = code !== undefined && isWithin(path, code.path) && !(direct && existsSync(direct));
      if (!isBesideCode) return direct;
      return code.target && mounted(mounts, join(code.target, relative(code.path, path)));
    },
  };
}

function mounted(mounts: readonly Mount[], path: string): string | undefined {
  const mount = mounts.find(({ target }) => isWithin(path, target));
  return mount?.path && resolve(mount.path, relative(mount.target, path));
}

/** A store that cannot be reached from this host becomes a question, and is still compared by its inner address. */
export function fromHost(found: FoundSettings, project: Project, name: string, runtime: Runtime): FoundSettings {
  const pathOf = (path: string): string => {
    const outer = runtime.onHost(path);
    if (outer === undefined) throw new Unsettled(`no volume of the service ${name} holds ${path}`);
    return outer;
  };
  const outside = (address: string): string => {
    if (address.startsWith("sqlite:")) return `sqlite:${pathOf(address.slice("sqlite:".length))}`;
    if (isAbsolute(address)) return pathOf(address);
    const url = address.replace(FILE_PARAMETER, (path) => encodeURI(pathOf(decodeURIComponent(path))));
    if (/[?&](?:socket|host)=\//.test(url)) return url;
    return url.replace(/^((\w+):\/\/(?:[^/?]*@)?)([^/?]*)/, (_all, start: string, scheme: string, server: string) => {
      const { host = "localhost", port = DEFAULT_PORTS[scheme] } = hostAndPort(server);
      return start + (published(project, name, host, Number(port)) ?? server);
    });
  };
  const computed: Computed[] = [...found.computed];
  const [database, sessions] = (["database", "sessions"] as const).map((key) => {
    const inContainer = found[key];
    try {
      return inContainer && outside(inContainer);
    } catch (error) {
      if (!(error instanceof Unsettled)) throw error;
      computed.push({ key, reason: error.message, inContainer });
      return undefined;
    }
  });
  const reachable = (address?: string): string | undefined => ifSettled(() => address && outside(address))();
  const [redis, sessionFolder] = [found.redis, found.sessionFolder].map(reachable);
  return { ...found, file: project.file, database, sessions, redis, sessionFolder, computed };
}

/** The service that answers to a host name. */
export function serviceAt({ services }: Project, host: string): [string, Service] | undefined {
  const links = [...services.values()].flatMap((service) => service.links ?? []);
  return [...services].find(([name, { container_name: container, hostname, networks = [] }]) => {
    const names = [name, container, hostname, ...networks.flatMap(({ aliases }) => aliases)];
    return names.includes(host) || links.includes(`${name}:${host}`);
  });
}

/** The `host:port` on this side. Undefined where both sides use the same. */
function published(project: Project, from: string, host: string, port: number): string | undefined {
  const network = project.services.get(from)?.network_mode;
  if (network === "host") return undefined;
  if (DOCKER_HOST.test(host)) return `127.0.0.1:${port}`;
  // In a container, localhost is the container. On this host it would be some other server.
  const wanted = LOOPBACK.test(host) ? (/^service:(.*)/.exec(network ?? "")?.[1] ?? from) : host;
  const [name, service] = serviceAt(project, wanted) ?? [];
  if (!service && /[.:]/.test(host)) return undefined;
  if (!service) throw new Unsettled(`${host} is not a service of this compose project`);
  const open = service.ports?.find(({ target }) => target === port);
  if (open) {
    const address = !open.address || /^(?:0\.0\.0\.0|::)$/.test(open.address) ? "127.0.0.1" : open.address;
    return `${address.includes(":") ? `[${address}]` : address}:${open.published}`;
  }
  const fixed = service.networks?.find(({ address }) => address)?.address;
  if (fixed) return `${fixed}:${port}`;
  throw new Unsettled(
    `the service ${name} does not publish port ${port} (as with ports: ["127.0.0.1:${port}:${port}"])`,
  );
}
