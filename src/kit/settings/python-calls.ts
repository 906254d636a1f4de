// The functions and methods that Python settings call, from the standard library and the usual packages for variables.
import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { ifSettled } from "../found-settings.ts";
import { readLoaded } from "./files.ts";
import type { PythonScope } from "./python-expression.ts";
import { parseUrl, storeUrl } from "./urls.ts";
import { COMPUTED, concat, integer, isMap, listOf, product, textOf, truth, type Value } from "./values.ts";

export interface Arguments {
  readonly listed: readonly Value[];
  readonly named: ReadonlyMap<string, Value>;
}

const SECONDS_IN = new Map(Object.entries({ days: 86_400, seconds: 1, minutes: 60, hours: 3600, weeks: 604_800 }));
/** What stands for the types that settings compare a value with. */
export const TYPES = { str: "<str>", list: "<list>", tuple: "<list>" };
const MAY_BE_UNSET = /^(?:os\.)?(?:environ\.get|getenv)$/;
/** django-environ's and python-decouple's ways to read a variable, with the type that each gives. */
const READS_VARIABLE = /^(?:env|config)(?:\.(str|int|bool))?$/;

/** Undefined for a function that is not known. An open file is its text. */
export function callFunction(callee: string, { listed, named }: Arguments, scope: PythonScope): Value | undefined {
  const [first = COMPUTED, second, third] = listed;
  const fallback = named.has("default") ? named.get("default") : second;
  if (MAY_BE_UNSET.test(callee)) return variable(first, fallback ?? null, scope);
  const [isVariable, type = named.has("cast") ? textOf(named.get("cast")) : "text"] = READS_VARIABLE.exec(callee) ?? [];
  if (isVariable) return cast(variable(first, fallback === undefined ? COMPUTED : fallback, scope), type);
  if (/^(?:env\.db(?:_url)?|dj_database_url\.config)$/.test(callee)) {
    return databaseOf(variable(listed[0] ?? named.get("env") ?? "DATABASE_URL", fallback ?? null, scope));
  }
  if (callee === "dj_database_url.parse") return databaseOf(first);
  if (callee === "get_config") return scope.names.get("c") ?? new Map();
  if (/^(?:redis\.)?(?:(?:Strict)?Redis\.)?from_url$/.test(callee)) return named.size > 0 ? COMPUTED : first;
  if (/^(?:redis\.)?(?:Strict)?Redis$/.test(callee)) return redisUrl({ listed, named });

  if (/^(?:pathlib\.)?Path$|^(?:os\.)?(?:path\.)?join$/.test(callee)) return joinPaths(listed);
  if (/^(?:os\.)?(?:path\.)?dirname$/.test(callee)) return ancestor(first, 1);
  if (/^(?:os\.)?(?:path\.)?(?:abspath|realpath|normpath)$/.test(callee)) return ancestor(first, 0);
  if (/^(?:os\.)?path\.(?:exists|isfile)$/.test(callee)) return exists(first, scope);
  if (callee === "open") return contentOf(first, scope);
  if (/^json\.loads?$/.test(callee)) return fromJson(first);
  if (callee === "str") return concat([first]);
  if (callee === "type" && typeof first === "string") return TYPES.str;
  if (callee === "type") return isMap(first) && first.has("0") ? TYPES.list : COMPUTED;
  if (callee === "int") return integer(first);
  if (callee === "bool") return truth(first) ?? COMPUTED;
  if (/^(?:list|tuple)$/.test(callee)) return isMap(first) ? first : COMPUTED;
  if (/(?:^|\.)timedelta$/.test(callee)) return seconds({ listed, named });
  if (/^(?:importlib\.)?import_module$/.test(callee)) return scope.module(textOf(first) ?? "");
  if (callee === "getattr") return entry(first, second, third === undefined ? COMPUTED : third);
  if (callee === "hasattr") return isMap(first) && typeof second === "string" ? first.has(second) : COMPUTED;
  return undefined;
}

export function callMethod(self: Value, name: string, { listed }: Arguments, scope: PythonScope): Value {
  const [first, second = null] = listed;
  if (name === "get") return entry(self, first, second);
  if (typeof self !== "string") return COMPUTED;
  if (name === "joinpath") return joinPaths([self, ...listed]);
  if (name === "open" || name === "read_text") return contentOf(self, scope);
  if (name === "split" && listed.length === 1 && typeof first === "string") return listOf(self.split(first));
  if (first !== undefined) return COMPUTED;
  if (/^(?:resolve|absolute|as_posix|read)$/.test(name)) return self;
  if (name === "exists" || name === "is_file") return exists(self, scope);
  if (name === "lower") return self.toLowerCase();
  return name === "strip" ? self.trim() : COMPUTED;
}

export function variable(name: Value, fallback: Value, scope: PythonScope): Value {
  const value = typeof name === "string" ? scope.environment(name) : COMPUTED;
  // A default that names one of the project's modules is trusted, as that of DJANGO_SETTINGS_MODULE is.
  const namesModule = typeof fallback === "string" && /^\w+(?:\.\w+)+$/.test(fallback) && scope.hasModule(fallback);
  return value === undefined || (value === COMPUTED && namesModule) ? fallback : value;
}

export function entry(container: Value, key: Value | undefined, fallback: Value): Value {
  const name = textOf(key);
  if (!isMap(container) || name === undefined) return COMPUTED;
  return container.has(name) ? (container.get(name) ?? null) : fallback;
}

export function joinPaths(parts: readonly Value[]): Value {
  if (!parts.every((part) => typeof part === "string") || concat(parts) === COMPUTED) return COMPUTED;
  return parts.reduce((path, part) => (isAbsolute(part) ? part : join(path, part)), "");
}

export function ancestor(path: Value, levels: number): Value {
  if (typeof path !== "string" || !isAbsolute(path) || levels > 64) return COMPUTED;
  return levels <= 0 ? resolve(path) : ancestor(dirname(resolve(path)), levels - 1);
}

/** Without a type, the app may have declared one elsewhere, so the words for true and false are taken as such. */
function cast(value: Value, type: string | undefined): Value {
  if (typeof value !== "string" || type === "str") return value;
  if (type === "int") return integer(value);
  const isBoolean = type === "bool" || (type === "text" && /^(?:true|false)$/i.test(value));
  if (isBoolean) return /^(?:true|on|ok|y|yes|1)$/i.test(value);
  return type === "text" ? value : COMPUTED;
}

/** The entry of DATABASES that dj-database-url and django-environ make of a URL. */
function databaseOf(url: Value): Value {
  if (url === null || url === "") return new Map();
  const parts = typeof url === "string" ? ifSettled(() => parseUrl(url, ""))() : undefined;
  if (parts === undefined) return COMPUTED;
  const { scheme: ENGINE, database: NAME = "", user: USER = "", password: PASSWORD = "", query } = parts;
  const server = { HOST: parts.host ?? query.get("host") ?? "", PORT: parts.port ?? "" };
  const options = query.size > 0 ? { OPTIONS: new Map(query) } : {};
  return new Map<string, Value>(Object.entries({ ENGINE, NAME, USER, PASSWORD, ...server, ...options }));
}

/** A client of redis-py is its URL. */
function redisUrl({ listed, named }: Arguments): Value {
  const order = ["host", "port", "db", "password"];
  const given = new Map([...listed.map((value, index) => [order[index] ?? "", value] as const), ...named]);
  const text = (name: string): string | undefined => textOf(given.get(name));
  const changesAddress = (name: string): boolean => !/timeout|keepalive|retry|decode_responses|health/.test(name);
  const isSettled = (name: string): boolean => [...order, "username"].includes(name) && given.get(name) !== COMPUTED;
  if (![...given.keys()].filter(changesAddress).every(isSettled)) return COMPUTED;
  const server = { host: text("host"), port: text("port"), database: text("db"), password: text("password") };
  return ifSettled(() => storeUrl("redis", { ...server, user: text("username") }))() ?? COMPUTED;
}

/** A file that no volume holds is in the image, which was built from the folder that the settings are in. */
function onHost(path: Value, { runtime, root }: PythonScope): string | undefined {
  if (typeof path !== "string" || !isAbsolute(path)) return undefined;
  return runtime.onHost(path) ?? (path.startsWith(`${root}/`) ? path : undefined);
}

function exists(path: Value, scope: PythonScope): Value {
  const file = onHost(path, scope);
  return file === undefined ? COMPUTED : existsSync(file);
}

function contentOf(path: Value, scope: PythonScope): Value {
  const file = onHost(path, scope);
  return (file && ifReadable(() => readLoaded(file, scope.file))) ?? COMPUTED;
}

/** Settings also load files that say nothing of the stores, and those may be binary or closed to this user. */
function ifReadable(read: () => string | undefined): string | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function fromJson(text: Value): Value {
  const asMap = (_key: string, value: unknown): unknown =>
    typeof value === "object" && value !== null ? new Map(Object.entries(value)) : value;
  try {
    return typeof text === "string" ? JSON.parse(text, asMap) : COMPUTED;
  } catch {
    return COMPUTED;
  }
}

/** A timedelta is its number of seconds. */
function seconds({ listed, named }: Arguments): Value {
  const parts = [...listed.map((value, index) => [["days", "seconds"][index] ?? "", value] as const), ...named];
  const amounts = parts.map(([unit, value]) => product([SECONDS_IN.get(unit) ?? COMPUTED, value]));
  return amounts.every((amount) => typeof amount === "number") ? amounts.reduce((a, b) => a + b, 0) : COMPUTED;
}
