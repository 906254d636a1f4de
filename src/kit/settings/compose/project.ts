// Puts a compose project together from its files, as `docker compose up` would, without Docker.
import { basename, dirname, join, resolve } from "node:path";
import { Refusal } from "../../../model/errors.ts";
import { readText } from "../../../stores/text.ts";
import { firstFile, isFile } from "../files.ts";
import type { Variables } from "../runtime.ts";
import { textOf } from "../values.ts";
import { readComposeEnv } from "./interpolate.ts";
import { type ComposeFile, readComposeFile, type VolumeEntry } from "./schema.ts";
import { entriesOf, type Mount, merged, type Service, serviceOf } from "./service.ts";

/** In the order in which Compose prefers them. */
const USUAL_NAMES = ["compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"];
const MOST_FILES = 200;
const DAEMON_SETTINGS = "/etc/docker/daemon.json";

export interface Project {
  readonly file: string;
  readonly name: string;
  readonly services: ReadonlyMap<string, Service>;
  /** What the service's env files and `environment` set. */
  variablesOf(service: Service): Variables;
  /** Each with the path that holds it on this host, where there is one. A later mount replaces an earlier. */
  mountsOf(service: Service): Mount[];
}

/** The folder's compose file, and one for production beside it. */
export function composeFilesIn(folder: string): string[] {
  const inProduction = USUAL_NAMES.flatMap((name) =>
    [".prod", ".production", "-prod", "-production"].map((word) => name.replace(".", `${word}.`)),
  );
  return [USUAL_NAMES, inProduction].flatMap((names) => firstFile(folder, ...names) ?? []);
}

export function isComposeFile(file: string): boolean {
  return /\.ya?ml$/.test(file) && (/compose/.test(basename(file)) || /^services:/m.test(readText(file)));
}

export function readProject(file: string, shell: Variables = new Map()): Project {
  const folder = dirname(file);
  const dotEnv = firstFile(folder, ".env");
  const variables = new Map([...shell, ...(dotEnv ? readComposeEnv(dotEnv, shell) : [])]);
  const files: (ComposeFile & { folder: string })[] = [];
  const read = (path: string): ComposeFile => readComposeFile(path, variables);
  let loaded = 0;

  /** Relative paths start from `base`. */
  const servicesIn = (path: string, base: string, only?: string): [string, Service, string[]][] => {
    if (++loaded > MOST_FILES) throw new Refusal(`${path} extends or includes itself, or too many others`);
    const content = read(path);
    if (only === undefined) files.push({ ...content, folder: base });
    const included = (only === undefined ? (content.include ?? []) : []).flatMap((entry) => {
      const paths = (typeof entry === "string" ? [entry] : entry.path).map((each) => resolve(base, each));
      return paths.flatMap((each) => servicesIn(each, dirname(paths[0] ?? each)));
    });
    const own = entriesOf(content.services).flatMap(([name, entry]): [string, Service, string[]][] => {
      if (!entry || (only !== undefined && name !== only)) return [];
      const parent = typeof entry.extends === "string" ? { service: entry.extends } : entry.extends;
      const from = parent?.file ? resolve(base, parent.file) : path;
      const inherited = parent ? servicesIn(from, from === path ? base : dirname(from), parent.service)[0]?.[1] : {};
      const replaced = entry.replaced ?? [];
      return [[name, merged(inherited, serviceOf(entry, base, variables), replaced), replaced]];
    });
    return [...included, ...own];
  };

  const services = new Map<string, Service>();
  for (const path of layersOf(file, variables, read)) {
    for (const [name, own, replaced] of servicesIn(path, folder)) {
      services.set(name, merged(services.get(name), own, replaced));
    }
  }
  const given = textOf(variables.get("COMPOSE_PROJECT_NAME")) ?? files.findLast((each) => each.name)?.name;
  const name = (given ?? basename(folder)).toLowerCase().replace(/[^\w-]|^[_-]+/g, "");

  const pathOf = ({ path, volume, secret }: Mount): string | undefined => {
    if (volume) return volumePath(name, volume, files.findLast((each) => each.volumes?.[volume])?.volumes?.[volume]);
    const holder = secret ? files.findLast((each) => each.secrets?.[secret]?.file) : undefined;
    return holder && secret ? resolve(holder.folder, holder.secrets?.[secret]?.file ?? "") : path;
  };
  return {
    file,
    name,
    services,
    variablesOf: ({ env_file: envFiles = [], environment = [] }) =>
      new Map([
        ...envFiles.flatMap(({ path, isRequired }) =>
          isRequired || isFile(path) ? [...readComposeEnv(path, variables)] : [],
        ),
        ...environment,
      ]),
    mountsOf: ({ volumes = [], secrets = [] }) => [
      ...new Map([...volumes, ...secrets].map((mount) => [mount.target, { ...mount, path: pathOf(mount) }])).values(),
    ],
  };
}

/** The files that are laid over each other. One with a service that has no image is not meant to stand alone. */
function layersOf(file: string, variables: Variables, read: (path: string) => ComposeFile): string[] {
  const folder = dirname(file);
  const listed = textOf(variables.get("COMPOSE_FILE"))?.split(":") ?? [];
  const paths = listed.map((path) => resolve(folder, path));
  const usual = firstFile(folder, ...USUAL_NAMES);
  if (paths.includes(file) || (file === usual && paths.length > 0)) return paths;
  if (file === usual) {
    const override = firstFile(folder, ...USUAL_NAMES.map((name) => name.replace(".", ".override.")));
    return override ? [file, override] : [file];
  }
  const isPartial = entriesOf(read(file).services).some(([, each]) => !(each?.image ?? each?.build ?? each?.extends));
  return usual && isPartial ? [usual, file] : [file];
}

/** Where Docker's local driver keeps a named volume. */
function volumePath(project: string, key: string, entry: VolumeEntry | null | undefined): string | undefined {
  const { device, o: options } = entry?.driver_opts ?? {};
  if (device) return options?.includes("bind") ? device : undefined;
  const external = typeof entry?.external === "object" ? entry.external?.name : entry?.external === "true" && key;
  const settings = isFile(DAEMON_SETTINGS) ? readText(DAEMON_SETTINGS) : "";
  const root = /"data-root"\s*:\s*"([^"]+)"/.exec(settings)?.[1] ?? "/var/lib/docker";
  return join(root, "volumes", entry?.name ?? (external || `${project}_${key}`), "_data");
}
