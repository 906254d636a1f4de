// Reads Gitea's app.ini, also in the volume of its container.

import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { collect, type FoundSettings, Unsettled } from "../../kit/found-settings.ts";
import { parseDuration } from "../../kit/index.ts";
import { firstFile, isFile } from "../../kit/settings/files.ts";
import { readIni } from "../../kit/settings/ini.ts";
import { HOST, type Runtime, secretIn } from "../../kit/settings/runtime.ts";
import { engineOf, hostAndPort, parseUrl, redisTls, storeUrl } from "../../kit/settings/urls.ts";
import { isMap, Settings, textOf, type Value } from "../../kit/settings/values.ts";

/** Go's MySQL driver has words of its own for TLS. */
const MYSQL_MODES = new Map(Object.entries({ true: "verify-full", false: "disable", "skip-verify": "no-verify" }));

/** `place` is the work path, or app.ini itself. */
export function readSettings(place: string, runtime = HOST): FoundSettings | undefined {
  const named = isFile(place) && basename(place).endsWith(".ini");
  const file = named ? place : firstFile(place, "custom/conf/app.ini", "conf/app.ini", "gitea/conf/app.ini", "app.ini");
  if (file === undefined) return undefined;
  // For go-ini, these start a comment anywhere.
  const ini = new Settings(withVariables(readIni(file, /[#;]/), runtime));
  if (ini.text("database", "DB_TYPE") === undefined) return undefined;

  const inWorkPath = (path: string): string => {
    const usual = file.endsWith("/custom/conf/app.ini") ? resolve(dirname(file), "../..") : undefined;
    const given = textOf(runtime.container?.get("GITEA_WORK_DIR")) ?? usual;
    const whole = resolve(
      path.startsWith("/") ? "/" : (ini.text("WORK_PATH") ?? given ?? ini.required("WORK_PATH")),
      path,
    );
    return runtime.container ? whole : inVolume(whole, file);
  };
  const data = ini.text("server", "APP_DATA_PATH") ?? "data";
  const folder = (): string => inWorkPath(ini.text("session", "PROVIDER_CONFIG") ?? `${data}/sessions`);
  // The default is memory up to Gitea 1.25, and files in later releases, which make the folder at the first sign-in.
  const provider = (): string =>
    ini.text("session", "PROVIDER") ?? (existsSync(runtime.onHost(folder()) ?? "") ? "file" : "memory");
  const lfsExpiry = ini.text("server", "LFS_HTTP_AUTH_EXPIRY") ?? "";
  const redis = (): ReturnType<typeof parseUrl> => redisServer(ini.required("session", "PROVIDER_CONFIG"));

  return collect(file, {
    database: () => {
      const database = ini.at("database");
      if (database.text("DB_TYPE")?.startsWith("sqlite")) {
        return `sqlite:${inWorkPath(database.text("PATH") ?? `${data}/gitea.db`)}`;
      }
      return serverUrl(database);
    },
    sessions: () => {
      if (provider() === "file") return folder();
      if (provider() !== "redis") return undefined;
      const server = redis();
      if (/cluster|sentinel/.test(server.scheme)) throw new Unsettled("session.PROVIDER_CONFIG names several servers");
      const verifies = ![...server.query].some(([key, value]) => /skip_?verify/i.test(key) && isOn(value));
      return storeUrl("redis", { ...server, tls: redisTls(server.scheme, { verifies }) });
    },
    options: {
      sessionProvider: provider,
      sessionLifetime: () => `${ini.count("session", "SESSION_LIFE_TIME") ?? 86_400}s`,
      sessionPrefix: () => (provider() === "redis" ? (redis().query.get("prefix") ?? undefined) : undefined),
      // Gitea too falls back on its default for what is no duration.
      lfsTokenLifetime: () => (parseDuration(lfsExpiry) === undefined ? undefined : lfsExpiry),
    },
    backends: ini
      .keys("service")
      .filter((name) => name.startsWith("ENABLE_REVERSE_PROXY_AUTHENTICATION") && isOn(ini.text("service", name)))
      .map((name) => ({ setting: "[service]", name })),
  });
}

/** The image writes each GITEA__section__KEY into app.ini when it starts. */
function withVariables(ini: Value, runtime: Runtime): Value {
  const sections = new Map(isMap(ini) ? ini : []);
  for (const [name, value] of runtime.container ?? []) {
    const [, section, key = "", inFile] = /^(?:GITEA|FORGEJO)__(\w+?)__(\w+?)(__FILE)?$/.exec(name) ?? [];
    if (section === undefined) continue;
    const earlier = sections.get(section.toLowerCase());
    const keys = new Map(isMap(earlier) ? earlier : []);
    sections.set(section.toLowerCase(), keys.set(key, inFile ? secretIn(runtime, name) : value));
  }
  return sections;
}

/** The image has its volume at /data. Where app.ini is in such a volume, so is all else that it puts under /data. */
function inVolume(path: string, file: string): string {
  const [, volume] = /^(.*)\/gitea\/conf\/app\.ini$/.exec(file) ?? [];
  const moved = path.replace(/^\/data(?=\/)/, () => volume ?? "/data");
  return existsSync(moved) || (!existsSync(path) && existsSync(dirname(moved))) ? moved : path;
}

function isOn(text = ""): boolean {
  return /^(?:1|t|true|y|yes|on)$/i.test(text);
}

function serverUrl(database: Settings): string {
  const mode = database.text("SSL_MODE");
  return storeUrl(engineOf(database.required("DB_TYPE"), "database.DB_TYPE"), {
    host: "127.0.0.1",
    ...hostAndPort(database.text("HOST")),
    database: database.required("NAME"),
    user: database.text("USER"),
    password: database.text("PASSWD"),
    schema: database.text("SCHEMA"),
    tls: { mode: MYSQL_MODES.get(mode ?? "") ?? mode },
  });
}

/** A URL, or the older `network=tcp,addr=HOST:PORT,db=0` with commas or spaces. */
function redisServer(text: string): ReturnType<typeof parseUrl> {
  if (text.startsWith("redis")) return parseUrl(text, "session.PROVIDER_CONFIG");
  const query = new URLSearchParams();
  for (const field of text.split(/\s/.test(text) ? /\s+/ : ",")) {
    const [key = "", ...value] = field.split("=");
    query.set(key.toLowerCase(), value.join("="));
  }
  const address = query.get("addr") ?? query.get("addrs") ?? "127.0.0.1";
  return {
    scheme: address.includes(",") ? "redis+cluster" : "redis",
    query,
    ...hostAndPort(address),
    user: query.get("username") ?? undefined,
    password: query.get("password") ?? undefined,
    database: query.get("db") ?? undefined,
  };
}
