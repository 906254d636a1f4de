// Reads which table and which Eloquent classes hold a Laravel app's accounts, from its auth config and its models' source.
import { readdirSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { ifSettled, Unsettled } from "../../kit/found-settings.ts";
import { readText, unique } from "../../kit/index.ts";
import { firstFile } from "../../kit/settings/files.ts";
import type { Settings } from "../../kit/settings/values.ts";

/** Set only where no guard reads `users`: a table of that name is then another app's, or left over. */
export function userTable(auth: Settings, folder: string): string | undefined {
  const tables = ifSettled(() => sessionGuards(auth).map((name) => tableOf(providerOf(auth, name), folder)))() ?? [];
  if (tables.length === 0 || tables.includes("users")) return undefined;
  const [table, ...others] = unique(tables);
  if (table === undefined || others.length > 0) throw new Unsettled("the accounts are in a table other than users");
  return table;
}

/** The classes that tokens and roles name these accounts by. */
export function userModels(auth: Settings, folder: string): string[] | undefined {
  const table = userTable(auth, folder) ?? "users";
  const models = auth.keys("providers").flatMap((name) => {
    const provider = auth.at("providers", name);
    const model = provider.text("model");
    const isOwn = model !== undefined && (ifSettled(() => tableOf(provider, folder))() ?? stockTable(model)) === table;
    return isOwn ? modelsOf(provider, table, folder) : [];
  });
  return models.length > 0 ? unique(models) : undefined;
}

/** The connection of the accounts. Unsettled where their model names another: the default one's `users` is then not theirs. */
export function accountsConnection(config: Settings, folder: string): string {
  const standard = config.required("database", "default");
  const auth = config.at("auth");
  const named = ifSettled(() => {
    const provider = providerOf(auth, auth.text("defaults", "guard") ?? "web");
    const file = fileOf(provider.text("model") ?? "", folder);
    return file === undefined ? provider.text("connection") : declared("connection", readText(file));
  })();
  if (named !== undefined && named !== standard) throw new Unsettled(`the user model has the connection ${named}`);
  return standard;
}

function stockTable(model: string): string | undefined {
  return model === "App\\Models\\User" ? "users" : undefined;
}

function sessionGuards(auth: Settings): string[] {
  return auth.keys("guards").filter((name) => auth.text("guards", name, "driver") === "session");
}

function providerOf(auth: Settings, guard: string): Settings {
  return auth.at("providers", auth.required("guards", guard, "provider"));
}

/** A provider's table, without the connection's prefix. Undefined where Eloquent derives it from a name other than User. */
export function tableOf(provider: Settings, folder: string): string | undefined {
  if (provider.text("driver") === "database") return provider.required("table");
  const model = provider.required("model");
  const file = fileOf(model, folder);
  const code = file === undefined ? "" : readText(file);
  const named = declared("table", code);
  if (named !== undefined) return named;
  const isPlain = /\bextends\s+(?:Authenticatable|Model|\\Illuminate\\[\w\\]+)\s/.test(code);
  if (!isPlain || /\$table\b|[gs]etTable|Table\(/.test(code)) throw new Unsettled("a model's table is not known");
  return /(^|\\)User$/.test(model) ? "users" : undefined;
}

/** The class of the accounts, and those beside it that share its table. Unsettled if a subclass may share it too. */
function modelsOf(provider: Settings, table: string, folder: string): string[] {
  const model = provider.required("model");
  const file = fileOf(model, folder);
  if (file === undefined) return [model];
  const place = dirname(file);
  const namespace = relative(folder, place).replace(/^app/, "App").replaceAll("/", "\\");
  const name = basename(file, ".php");
  const sharing = readdirSync(place)
    .filter((other) => other.endsWith(".php"))
    .filter((other) => {
      const code = readText(join(place, other));
      const own = declared("table", code);
      const isSubclass = /\bextends\s+[\w\\]*?(\w+)\s/.exec(code)?.[1] === name && other !== basename(file);
      if (isSubclass && own === undefined) throw new Unsettled(`the table of ${other} is not known`);
      return own === table;
    });
  return unique([name, ...sharing.map((other) => basename(other, ".php"))]).map((each) => `${namespace}\\${each}`);
}

/** A class that the config imports with `use` comes without its namespace. */
function fileOf(model: string, folder: string): string | undefined {
  const path = model.replaceAll("\\", "/").replace(/^App\//, "");
  return firstFile(folder, `app/${path}.php`, `app/Models/${path}.php`);
}

function declared(property: "table" | "connection", code: string): string | undefined {
  return new RegExp(`^\\s*(?:protected|public)\\s+\\$${property}\\s*=\\s*['"]([\\w-]+)['"]\\s*;`, "m").exec(code)?.[1];
}
