// Finds the apps among a compose project's services, and reads the settings of each as its container sees them.
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { Refusal } from "../../../model/errors.ts";
import { collect, type FoundSettings, hasDatabase } from "../../found-settings.ts";
import type { Recogniser } from "../../recogniser.ts";
import { isFile } from "../files.ts";
import type { Variables } from "../runtime.ts";
import { type Engine, engineOf, hostAndPort, storeUrl } from "../urls.ts";
import { readUsualVariables } from "../usual.ts";
import { Settings } from "../values.ts";
import { codeOf, fromHost, runtimeOf, serviceAt } from "./container.ts";
import type { Project } from "./project.ts";

/** Images that serve, store or back up an app's files and data, and have no accounts of the app's. */
const HELPER =
  /^(?:nginx|caddy|httpd|traefik|haproxy|certbot|postg|mysql|mariadb|percona|pgbouncer|redis|valkey|memcached|mongo|adminer|phpmyadmin|pgadmin|busybox|alpine)|backup|exporter/;
const HOST_VARIABLE = /^(\w*?(?:DB|DATABASE|POSTGRES|MYSQL|PG)_*)HOST$/i;

export interface ServiceApp<Reader> {
  /** The profile whose own reader found the settings. */
  readonly reader?: Reader;
  readonly settings: FoundSettings;
  /** Where its files are on this host, if they are. */
  readonly code?: string;
}

/** The services that `docker compose up` starts and that may be apps. Of those that share files, the web's comes first. */
export function likelyServices({ services }: Project): string[] {
  return [...services]
    .filter(([, { image, profiles }]) => !profiles?.length && !HELPER.test(basename(image ?? "").replace(/:.*/, "")))
    .sort(([, a], [, b]) => Number(Boolean(b.ports?.length)) - Number(Boolean(a.ports?.length)))
    .map(([name]) => name);
}

export function readService<Reader extends { readonly recognise?: Recogniser }>(
  project: Project,
  name: string,
  readers: readonly Reader[],
): ServiceApp<Reader> {
  const service = project.services.get(name);
  if (!service) {
    throw new Refusal(`${project.file} has no service ${name}; it has ${[...project.services.keys()].join(", ")}`);
  }
  const places = codeOf(project, service).filter(({ path }) => existsSync(path));
  for (const code of places) {
    const runtime = runtimeOf(project, service, code);
    for (const reader of readers) {
      const isOtherFile = isFile(code.path) && basename(code.path) !== reader.recognise?.settingsFile;
      const found = isOtherFile ? undefined : reader.recognise?.readSettings?.(code.path, runtime);
      if (found) return { reader, settings: fromHost(found, project, name, runtime), code: code.path };
    }
  }
  const code = places.find(({ path, target }) => path === service.build?.context || target === service.working_dir);
  const runtime = runtimeOf(project, service, code);
  for (const reader of readers) {
    const found = reader.recognise?.readImage?.(runtime);
    if (found) return { reader, settings: fromHost(found, project, name, runtime) };
  }
  const usual = readUsualVariables(runtime, code?.path);
  const found = hasDatabase(usual) ? usual : { ...usual, ...serverIn(project, project.variablesOf(service)) };
  return { settings: fromHost(found, project, name, runtime), code: code?.path };
}

/** DB_HOST, DB_NAME and the rest, under any prefix. The image of the service at that host tells the engine. */
function serverIn(project: Project, variables: Variables): FoundSettings {
  const settings = new Settings(variables);
  const database = (): string | undefined => {
    const [prefix, other] = [...variables.keys()].flatMap((name) => HOST_VARIABLE.exec(name)?.[1] ?? []);
    if (prefix === undefined || other !== undefined) return undefined;
    const first = (...names: string[]): string | undefined =>
      names.map((name) => settings.text(prefix + name)).find(Boolean);
    const { host, port = first("PORT") } = hostAndPort(first("HOST"));
    if (host === undefined) return undefined;
    const driver = first("ENGINE", "CONNECTION", "TYPE") ?? serviceAt(project, host)?.[1].image ?? prefix;
    const engine: Engine = engineOf(driver.toLowerCase(), `the server at ${prefix}HOST`);
    if (engine === "sqlite") return undefined;
    return storeUrl(engine, {
      host,
      port,
      user: first("USER", "USERNAME"),
      password: first("PASSWORD", "PASS", "PASSWD"),
      database: first("DATABASE", "DB") ?? settings.required(`${prefix}NAME`),
      tls: { mode: first("SSLMODE") },
    });
  };
  return collect(project.file, { database, sessions: () => undefined, options: {} });
}
