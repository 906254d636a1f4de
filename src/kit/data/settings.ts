// The `settings` of a profile file: which keys of the app's own settings file hold its stores and its options.
import { basename, dirname, extname, resolve } from "node:path";
import * as z from "zod";
import type { Json } from "../../model/holding.ts";
import { nameSchema } from "../../sources/mapping.ts";
import { readText } from "../../stores/text.ts";
import { collect, type FoundSettings, ifSettled, Unsettled } from "../found-settings.ts";
import { firstFile, isFile } from "../settings/files.ts";
import { SETTINGS_FORMATS } from "../settings/formats.ts";
import { HOST } from "../settings/runtime.ts";
import { engineOf, hostAndPort, parseUrl, redisTls, storeUrl, tlsIn } from "../settings/urls.ts";
import { Settings } from "../settings/values.ts";
import type { OptionSpec } from "./options.ts";

const key = nameSchema.describe("A key of the settings file; dots lead into sections and maps");
const inside = nameSchema.regex(/^(?![/\\])(?!.*(\.\.|:))/, "expected a path inside the app's folder");
const COMMENT_LINE = /^[ \t]*(#|\/\/|;).*/gm;
const UNITS = { seconds: "s", minutes: "m", hours: "h", days: "d" } as const;

const optionSetting = z.strictObject({
  key,
  as: z.enum(["seconds", "minutes", "hours", "days"]).optional().describe("The unit of a number that is a duration"),
  isSet: z.literal(true).optional().describe("The option is true if the key is there, whatever it holds"),
  mentions: z
    .array(nameSchema)
    .optional()
    .describe(
      "The option is also true if the file has one of these words outside a comment, as where it loads a plugin",
    ),
  values: z
    .record(z.string(), z.union([z.string(), z.number(), z.boolean()]))
    .optional()
    .describe("The option's value for each of the setting's"),
  default: z
    .union([z.string(), z.number(), z.boolean()])
    .optional()
    .describe("The option's value if the key is not set"),
});

export const settingsSchema = z.strictObject({
  files: z.array(inside).min(1).describe("Where the file is in the app's folder; the first that exists is read"),
  format: z.enum(Object.keys(SETTINGS_FORMATS) as (keyof typeof SETTINGS_FORMATS)[]),
  has: key.optional().describe("A key that shows that the file is this app's. Without it, the file's name does"),
  beside: z
    .array(inside)
    .min(1)
    .optional()
    .describe("Where other apps have that key too: files, one of which only this app has"),
  database: z.strictObject({
    url: key.optional(),
    engine: key.optional(),
    defaultEngine: z.enum(["sqlite", "mysql", "postgres"]).optional(),
    host: key.optional(),
    port: key.optional(),
    name: key.optional(),
    user: key.optional(),
    password: key.optional(),
    schema: key.optional(),
    sslmode: key.optional().describe("A mode such as verify-full, or a flag that switches TLS on"),
    ca: key.optional(),
    cert: key.optional(),
    key: key.optional(),
    file: inside.optional().describe("For SQLite, with keys in braces: {dataDir}/{name}.sqlite. By default, the name"),
  }),
  sessions: key.optional().describe("The key with the sessions' folder or Redis URL"),
  options: z.record(nameSchema, z.union([key, optionSetting])).optional(),
});
export type SettingsMapping = z.infer<typeof settingsSchema>;

/** `place` is the app's folder, or the file itself. Undefined unless it is this app's. */
export function readDeclared(
  mapping: SettingsMapping,
  specs: Readonly<Record<string, OptionSpec>>,
  place: string,
  runtime = HOST,
): FoundSettings | undefined {
  const { has } = mapping;
  const markOf = (path: string): string => (has && extname(path)) || basename(path);
  const isAlike = (name: string): boolean => markOf(name) === markOf(place);
  const file = isFile(place) ? [place].find(() => mapping.files.some(isAlike)) : firstFile(place, ...mapping.files);
  if (file === undefined) return undefined;
  const usual = mapping.files.find((name) => file.endsWith(`/${name}`));
  const inFolder = (path: string): string => resolve(usual ? file.slice(0, -usual.length) : dirname(file), path);
  if (mapping.beside && !mapping.beside.map(inFolder).some(isFile)) return undefined;
  const words = Object.values(mapping.options ?? {}).flatMap((each) => Object.keys(Object(each).values ?? {}));
  const tree = new Settings(SETTINGS_FORMATS[mapping.format](file, runtime, words));
  // A computed value shows that the key is there, too.
  if (has && ifSettled(() => at(tree, has).value() === undefined)()) return undefined;

  const read = Object.entries(mapping.options ?? {}).map(([name, setting]) => {
    const full: z.infer<typeof optionSetting> = typeof setting === "string" ? { key: setting } : setting;
    const value = (): Json | undefined =>
      mentions(file, full.mentions) || optionOf(at(tree, full.key), full, specs[name]);
    return { name, isSecret: specs[name]?.secret, value };
  });
  return collect(file, {
    database: () => databaseOf(tree, mapping.database, inFolder),
    sessions() {
      const address = mapping.sessions && at(tree, mapping.sessions).text();
      if (!address?.includes("://")) return address && inFolder(address);
      const server = parseUrl(address, String(mapping.sessions));
      if (!/^rediss?$/.test(server.scheme)) throw new Unsettled(`${mapping.sessions} is no folder or Redis URL`);
      return storeUrl("redis", { ...server, tls: redisTls(server.scheme) });
    },
    options: Object.fromEntries(read.filter(({ isSecret }) => !isSecret).map(({ name, value }) => [name, value])),
    secrets: Object.fromEntries(
      read.filter(({ isSecret }) => isSecret).map(({ name, value }) => [name, () => value()?.toString()]),
    ),
  });
}

function mentions(file: string, words: readonly string[] = []): boolean {
  const code = words.length > 0 ? readText(file).replace(COMMENT_LINE, "").toLowerCase() : "";
  return words.some((word) => code.includes(word.toLowerCase()));
}

/** A key may itself hold dots. */
function at(tree: Settings, path: string): Settings {
  return ifSettled(() => tree.keys().includes(path))() ? tree.at(path) : tree.at(...path.split("."));
}

function databaseOf(
  tree: Settings,
  keys: SettingsMapping["database"],
  inFolder: (path: string) => string,
): string | undefined {
  const text = (path: string | undefined): string | undefined => path && at(tree, path).text();
  const url = text(keys.url);
  if (url !== undefined) {
    const setting = String(keys.url);
    const engine = engineOf(url.replace(/:.*/s, ""), setting);
    // As SQLAlchemy has it, three slashes come before a relative path, and four before an absolute one.
    if (engine === "sqlite") return `sqlite:${inFolder(url.replace(/^[^:]*:(\/\/\/?)?|\?.*/g, ""))}`;
    const server = parseUrl(url, setting);
    return storeUrl(engine, { ...server, tls: tlsIn((name) => server.query.get(name)) });
  }
  const driver = text(keys.engine) ?? keys.defaultEngine;
  if (driver === undefined) return undefined;
  const engine = engineOf(driver.toLowerCase(), keys.engine ?? "the engine");
  const required = (path = "the database's name"): string => at(tree, path).required();
  if (engine === "sqlite") {
    return `sqlite:${inFolder(keys.file?.replace(/\{([^}]+)\}/g, (_whole, path: string) => required(path)) ?? required(keys.name))}`;
  }
  const server = hostAndPort(text(keys.host));
  const flag = keys.sslmode && at(tree, keys.sslmode).value();
  const [ca, cert, key] = [keys.ca, keys.cert, keys.key].map(text).map((path) => path && inFolder(path));
  return storeUrl(engine, {
    ...server,
    // Several apps write 0 for the default port.
    port: text(keys.port)?.replace(/^0$/, "") || server.port,
    database: required(keys.name),
    user: text(keys.user),
    password: text(keys.password),
    schema: text(keys.schema),
    tls: flag === false ? {} : { mode: flag === true ? "require" : text(keys.sslmode), ca, cert, key },
  });
}

function optionOf(
  found: Settings,
  setting: z.infer<typeof optionSetting>,
  spec: OptionSpec | undefined,
): Json | undefined {
  if (setting.isSet) return ifSettled(() => found.value() === undefined)() ? undefined : true;
  const value = found.value() ?? undefined;
  if (value === undefined) return setting.default;
  if (setting.values) {
    const meant = new Map(Object.entries(setting.values)).get(String(value));
    if (meant === undefined) throw new Unsettled(`${setting.key} has a value that the profile does not know`);
    return meant;
  }
  if (setting.as) return found.count() === undefined ? setting.default : `${found.count()}${UNITS[setting.as]}`;
  if (spec?.type === "boolean") return /^(?:1|t|true|y|yes|on)$/i.test(String(value));
  if (spec?.type === "integer") return found.count();
  return spec?.type === "list" ? found.list() : (found.text() ?? setting.default);
}
