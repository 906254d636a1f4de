// Makes a Profile from a profile file, and from the code that completes a shipped one.
import * as z from "zod";
import { Refusal } from "../../model/errors.ts";
import type { ExposureRule } from "../../model/exposures.ts";
import type { Exposure } from "../../model/holding.ts";
import { type MapAccountsHooks, mapAccounts } from "../../sources/accounts/map.ts";
import { allPresent, hasOptions, testOf } from "../../sources/conditions.ts";
import { mapExposures } from "../../sources/exposures.ts";
import { textOf } from "../../sources/fields.ts";
import { fitted } from "../../sources/fit.ts";
import { mapLeftBehind } from "../../sources/left-behind/map.ts";
import { mapSources } from "../../sources/map.ts";
import { type AccountsMapping, nameSchema, type SourceMapping } from "../../sources/mapping.ts";
import type { RowHooks } from "../../sources/rows/scanner.ts";
import { RowTable } from "../../sources/rows/table.ts";
import type { Site } from "../../sources/site.ts";
import { mapModels, namingOptions } from "../naming/models.ts";
import { undeclared } from "../options.ts";
import type { AnyProfile, AppEntry, Parts } from "../profile.ts";
import type { Recogniser } from "../recogniser.ts";
import { sessionPlace } from "../session-place.ts";
import { type Engines, engineSessions } from "../sessions/engines.ts";
import { presets } from "../sessions/presets.ts";
import { SQL_STORE } from "../stores.ts";
import { PLACES } from "./check.ts";
import { filledIn, type OptionSpec, schemaOf } from "./options.ts";
import { recogniserOf } from "./recognise.ts";
import { type ProfileFile, storesIn } from "./schema.ts";

type Values = Readonly<Record<string, unknown>>;

/** The named points at which a shipped profile's code completes its file. */
export interface ProfileCode {
  /** Laid over what the file's `recognise` and `settings` give. */
  readonly recognise?: Partial<Recogniser>;
  /** The options that only the code reads. */
  readonly options?: z.ZodObject;
  /** The names of values that `open` gives under `options`, and that the file uses like its own options. */
  readonly derived?: readonly string[];
  /** In place of the file's, where the values cannot be listed. */
  sessionsElsewhere?(options: Values): boolean;
  /** `site.entry.options` has the options, with the file's defaults, and `site.models` the file's models. */
  open?(site: Site): Promise<{
    /** Options that only the stores can tell. */
    readonly options?: Values;
    readonly accounts?: MapAccountsHooks;
    /** Completes the entry's mapping of the accounts, or else the file's. */
    accountsMapping?(declared: AccountsMapping | undefined): AccountsMapping | undefined;
    /** By the name of the source. */
    readonly sources?: Readonly<Record<string, RowHooks>>;
    /** Adds or wraps whatever the file cannot say. */
    extend?(parts: Parts): Parts | Promise<Parts>;
  }>;
}

const NEW_PASSWORD = 'Through the app\'s "forgot password", or from an administrator.';
const ADDRESSES = { sql: "a database URL", folder: "a folder", file: "a file", redis: "a redis:// URL" };

/** The file is as it was written, with its placeholders still in it. */
export function profileFrom(file: ProfileFile, code: ProfileCode = {}): AnyProfile {
  const { use = "", ...fixed } = file.sessions ?? {};
  const fromPreset = Object.entries(presets[use]?.options.shape ?? {}).filter(([name]) => !(name in fixed));
  const own = Object.entries(file.options ?? {}).map(([name, spec]) => [name, schemaOf(spec)]);
  const options = z.strictObject({
    ...Object.fromEntries([...fromPreset, ...own]),
    ...code.options?.shape,
    ...(file.models && namingOptions),
  });
  const stores = Object.entries(storesIn(file)).map(([name, { any, optional }]) => {
    const address = nameSchema.describe(any.map((kind) => ADDRESSES[kind]).join(" or "));
    return [name, name === "database" ? SQL_STORE : { address, optional }];
  });
  const { sessionsElsewhere } = file;
  return {
    about: file.about,
    stores: Object.fromEntries(stores),
    accounts: file.entryAccounts ? "optional" : file.accounts ? undefined : "required",
    options,
    recognise: recogniserOf(file, code.recognise),
    protect: file.protect,
    sessionsElsewhere: sessionsElsewhere ? (given) => hasOptions(given, sessionsElsewhere) : code.sessionsElsewhere,
    async open(site, entry) {
      const parts = await open(site, file, code, entry as AppEntry<Values>);
      return { ...parts, exposures: [...undeclaredOptions(site, file, options), ...parts.exposures] };
    },
  };
}

async function open(site: Site, written: ProfileFile, code: ProfileCode, entry: AppEntry<Values>): Promise<Parts> {
  const specs = Object.entries(written.options ?? {});
  let options: Values = { ...Object.fromEntries(specs.map(([name, spec]) => [name, spec.default])), ...entry.options };
  site.entry = { ...entry, options };
  refuseOtherKinds(site, written);
  await mapModels(site, written, options, entry.accounts?.table);
  const hooks = (await code.open?.(site)) ?? {};
  options = { ...options, ...hooks.options };
  site.entry = { ...entry, options };
  const words = new Map<string, unknown>([
    ["app", site.name],
    ...[...site.models]
      .filter(([name]) => !written.stores?.[name])
      .map(([name, model]) => [name, model?.table] as const),
    ...(code.derived ?? []).map((name) => [name, options[name]] as const),
    ...specs.map(([name]) => [name, options[name]] as const),
  ]);
  for (const [name, spec] of specs) {
    if (spec.from && entry.options[name] === undefined) words.set(name, await lookUp(site, filledIn(spec, words)));
  }
  const file = filledIn(written, words);

  const declared = entry.accounts
    ? await fitted(site, entry.accounts)
    : file.accounts && (await fitted(site, file.accounts, site.models));
  const mapping = hooks.accountsMapping?.(declared) ?? declared;
  if (!mapping) throw new Refusal(`apps.${site.name}.accounts is missing from the config`);
  const disabledBy = mapping.disabledBy && (await testOf(site, mapping.disabledBy)()) ? mapping.disabledBy : undefined;
  const accounts = mapAccounts(site, { ...mapping, disabledBy }, hooks.accounts);
  site.know(...(file.ignore ?? []));
  const sources = await mapSources(site, placed(site, file.sources), hooks.sources);
  const sessions = await sessionsOf(site, file, entry.options, hooks.sources?.sessions);
  // A profile whose accounts have no password says itself how people get back in.
  const mayReset = file.accounts ? file.accounts.password !== undefined : !hooks.accountsMapping;
  const parts: Parts = {
    ...accounts,
    sources: [...accounts.sources, ...sources, ...sessions.sources],
    exposures: [
      ...(mayReset ? [async () => notDisabled(site)] : []),
      ...sessions.exposures,
      ...(await mapExposures(site, file.exposures, site.models)),
    ],
    blockedWhenDisabled: file.blockedWhenDisabled,
    neverWrittenBack: file.neverWrittenBack,
    newPassword: file.newPassword ?? NEW_PASSWORD,
  };
  const whole = (await hooks.extend?.(parts)) ?? parts;
  const leftBehind = mapLeftBehind(
    site,
    whole.accounts,
    Object.fromEntries(await allPresent(site, file.leftBehind, site.models)),
  );
  return { ...whole, leftBehind: [...leftBehind, ...(whole.leftBehind ?? [])] };
}

/** An option's `from`. With no row it is null, so that only an edit that needs the value fails. */
async function lookUp(site: Site, spec: OptionSpec): Promise<unknown> {
  const { from, type } = spec;
  const found: string[] = [];
  if (from && (await testOf(site, spec)())) {
    const table = await RowTable.open(site.database, from.table);
    for await (const page of table.pages([from.column], table.filter(from.where))) {
      found.push(...page.flatMap((row) => textOf(row[from.column]) ?? []));
      if (type !== "list" && found.length > 0) break;
    }
  }
  found.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  return type === "list" ? found : (found[0] ?? spec.default ?? null);
}

async function sessionsOf(
  site: Site,
  { sessions, sessionsElsewhere }: ProfileFile,
  declared: Values,
  hooks: RowHooks | undefined,
): ReturnType<typeof engineSessions> {
  if (!sessions) return { sources: [], exposures: [] };
  const { use, ...fixed } = sessions;
  const preset = presets[use];
  if (!preset) return engineSessions(site, sessions as Engines, declared, hooks);
  const isElsewhere = sessionsElsewhere && hasOptions(site.entry.options, sessionsElsewhere);
  if (isElsewhere && site.entry.sessions === undefined) return { sources: [], exposures: [] };
  const options = Object.keys(preset.options.shape).map((name) => [name, Object(site.entry.options)[name]]);
  return {
    sources: [await preset.source(site, site.entry.sessions, { ...Object.fromEntries(options), ...fixed })],
    exposures: [],
  };
}

/** The kinds of store that an address can be. */
function kindsAt(site: Site, name: string): readonly (keyof typeof ADDRESSES)[] {
  const { database, folder, redis } = sessionPlace(site, Object(site.entry)[name], name);
  return database ? ["sql"] : redis ? ["redis"] : folder ? ["folder", "file"] : [];
}

function refuseOtherKinds(site: Site, file: ProfileFile): void {
  for (const [name, { any }] of Object.entries(storesIn(file))) {
    const kinds = name === "database" ? [] : kindsAt(site, name);
    if (kinds.length === 0 || kinds.some((kind) => any.includes(kind))) continue;
    throw new Refusal(`apps.${site.name}.${name}: expected ${any.map((kind) => ADDRESSES[kind]).join(" or ")}`);
  }
}

/** Puts in the entry's addresses. A source goes if its store is left out or of another kind; a table is then in `database`. */
function placed(site: Site, sources: ProfileFile["sources"] = {}): Record<string, SourceMapping> {
  const present = Object.entries(sources).flatMap(([name, source]) => {
    const [key, kind] = Object.entries(PLACES).find(([place]) => place in source) ?? [];
    if (key === undefined || kind === undefined) return [[name, source]];
    const store = String(Object(source)[key]).slice(1, -1);
    if (kindsAt(site, store).includes(kind)) return [[name, { ...source, [key]: Object(site.entry)[store] }]];
    return key === "database" ? [[name, { ...source, database: undefined }]] : [];
  });
  return Object.fromEntries(present);
}

function undeclaredOptions(site: Site, file: ProfileFile, options: z.ZodObject): ExposureRule[] {
  const unset = Object.entries(file.options ?? {}).filter(
    ([name, { decides }]) => decides !== undefined && Object(site.entry.options)[name] === undefined,
  );
  return unset.map(([name, spec]) => {
    const applies = testOf(site, spec);
    return {
      outlives: [spec.outlives ?? []].flat(),
      find: async ({ who }) => ((await applies(who)) ? [undeclared(site, options, name, spec.code)] : []),
    };
  });
}

function notDisabled({ name, mappings }: Site): Exposure[] {
  if (mappings.has("enabled") || mappings.has("address")) return [];
  const key = `apps.${name}.accounts`;
  return [
    {
      code: "not-disabled",
      appWide: true,
      summary:
        'Nothing marks the account as disabled and its address stays, so "forgot password" may let the person back in.',
      remedy: `Map ${key}.disable or ${key}.address, or accept this if the app has no way to reset a password.`,
    },
  ];
}
