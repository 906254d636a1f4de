// Reads the settings module of a Django project.
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { collect, type FoundSettings, ifSettled, readLive, Unsettled } from "../../kit/found-settings.ts";
import { Refusal, readText, unique } from "../../kit/index.ts";
import { firstFile, isFile } from "../../kit/settings/files.ts";
import { moduleFile, readPython } from "../../kit/settings/python.ts";
import { type Environment, HOST, type Runtime, readWithVariables, variablesOf } from "../../kit/settings/runtime.ts";
import { Settings, textOf } from "../../kit/settings/values.ts";
import { backendsOf } from "./backends.ts";
import { pluginOptions } from "./plugin-settings.ts";
import { cacheUrl, databaseUrl } from "./stores.ts";

const NAMES_MODULE = /^[^#\n]*DJANGO_SETTINGS_MODULE["']\s*(?:,|\]\s*=)\s*["']([\w.]+)["']/m;

/** `place` is the folder with manage.py, or the settings module's file. */
export function readSettings(place: string, runtime = HOST): FoundSettings | undefined {
  const named = isFile(place) && place.endsWith(".py") ? place : undefined;
  const root = named ? projectOf(place) : (innerProject(place) ?? place);
  const manage = firstFile(root, "manage.py");
  if (!named && manage === undefined) return undefined;
  const variables = variablesOf(runtime, [resolve(root, ".env")]);
  const modules = manage === undefined ? [] : settingsFiles(root, textOf(variables.get("DJANGO_SETTINGS_MODULE")));
  const found = readLive(modules, named, (file) =>
    readWithVariables(runtime, variables, (environment) => readModule(file, root, environment, runtime)),
  );
  if (!found) throw new Refusal(`${manage} names no settings module that exists; give its file to init`);
  return found;
}

function readModule(file: string, root: string, environment: Environment, runtime: Runtime): FoundSettings {
  const texts: [setting: string, text: string][] = [];
  const settings = new Settings(
    readPython(file, { root, environment, runtime, onText: (...each) => texts.push(each) }),
  );

  const engine = (): string => {
    const name = settings.text("SESSION_ENGINE") ?? "db";
    const known = /^(?:django\.contrib\.sessions\.backends\.)?(db|cached_db|cache|file|signed_cookies)$/.exec(name);
    if (!known?.[1]) throw new Unsettled("SESSION_ENGINE is not one of Django's own");
    return known[1];
  };
  const cache = (): Settings | undefined =>
    engine().startsWith("cache") ? settings.at("CACHES", settings.text("SESSION_CACHE_ALIAS") ?? "default") : undefined;

  return collect(file, {
    database: () => {
      if (routesAccounts(settings, root))
        throw new Unsettled("DATABASE_ROUTERS may keep the accounts in another database");
      return databaseUrl(settings.at("DATABASES", "default"), root);
    },
    // The default folder is the app's own /tmp, which a service manager often makes private.
    sessions: () => (engine() === "file" ? resolve(root, settings.required("SESSION_FILE_PATH")) : cacheUrl(cache())),
    options: {
      sessionEngine: engine,
      // With USE_TZ, which is on unless turned off, times are stored in UTC whatever TIME_ZONE says.
      timeZone: () => (settings.value("USE_TZ") === false ? (settings.text("TIME_ZONE") ?? "America/Chicago") : "UTC"),
      userModel: () => settings.text("AUTH_USER_MODEL"),
      cookieName: () => settings.text("SESSION_COOKIE_NAME"),
      cookieAge: () => {
        // Files are purged only by an age that is known, so Django's default is written out for them.
        const seconds = settings.count("SESSION_COOKIE_AGE") ?? (engine() === "file" ? 1_209_600 : undefined);
        return seconds === undefined ? undefined : `${seconds}s`;
      },
      cacheKeyPrefix: () => cache()?.text("KEY_PREFIX"),
      cacheVersion: () => cache()?.count("VERSION"),
      authBackends: () => settings.list("AUTHENTICATION_BACKENDS"),
      ...pluginOptions(settings),
    },
    backends: backendsOf(settings, (wanted) => texts.flatMap(([setting, text]) => (setting === wanted ? text : []))),
  });
}

/** Whether a router names the app of the users or of the sessions. One that only spreads reads over replicas does not. */
function routesAccounts(settings: Settings, root: string): boolean {
  const userApp = ifSettled(() => settings.text("AUTH_USER_MODEL")?.split(".")[0])() ?? "auth";
  return (ifSettled(() => settings.list("DATABASE_ROUTERS"))() ?? []).some((router) => {
    const file = moduleFile(root, router.replace(/\.\w+$/, ""));
    const quoted: string[] = (file === undefined ? "" : readText(file)).match(/(?<=["'])\w+(?=["'])/g) ?? [];
    return quoted.includes(userApp) || quoted.includes("sessions");
  });
}

/** A repository often keeps manage.py one level down, in `src` or in a folder of the project's name. */
function innerProject(place: string): string | undefined {
  if (isFile(place) || firstFile(place, "manage.py")) return undefined;
  const name = basename(place);
  return ["src", name, name.replace(/-.*/, "")]
    .map((inner) => resolve(place, inner))
    .find((folder) => existsSync(resolve(folder, "manage.py")));
}

function projectOf(file: string): string {
  const manage = firstFile(dirname(file), "manage.py", "../manage.py", "../../manage.py");
  return dirname(manage ?? dirname(file));
}

/** The modules that the project's entry points name. A web server starts from wsgi.py or asgi.py, so those come first. */
function settingsFiles(root: string, chosen: string | undefined): string[] {
  const servers = ["", ...readdirSync(root)].flatMap((folder) =>
    ["wsgi.py", "asgi.py"].map((name) => resolve(root, folder, name)),
  );
  // A folder that this user may not enter, such as one for uploads, holds no entry point that matters.
  const entryPoints = [...servers, resolve(root, "manage.py")].filter((file) => existsSync(file));
  const names = chosen ? [chosen] : entryPoints.flatMap((file) => NAMES_MODULE.exec(readText(file))?.[1] ?? []);
  return unique(names.flatMap((name) => moduleFile(root, name) ?? []));
}
