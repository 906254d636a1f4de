// The readers that a profile file can name, each giving a settings file as one tree of values.
import { dirname } from "node:path";
import { parseDocument } from "yaml";
import { readText } from "../../stores/text.ts";
import { readLoaded } from "./files.ts";
import { readIni } from "./ini.ts";
import { readPhp } from "./php.ts";
import { readPython } from "./python.ts";
import { type Environment, type Runtime, variablesOf } from "./runtime.ts";
import { COMPUTED, isMap, listOf, type Value } from "./values.ts";

/** ERB, as in Rails, and references to the environment. */
const TEMPLATE = /<%|\$\{|\{\{/;

export const SETTINGS_FORMATS = {
  env: (file, runtime) => variablesOf(runtime, [file]),
  ini: (file) => readIni(file, /\s[#;]/),
  json: readYaml,
  yaml: readYaml,
  // A word such as CACHE_NONE is one of the app's constants, and stands for its own name.
  php(file, runtime, words = []) {
    const { names, returned } = readPhp(file, {
      environment: environmentOf(runtime),
      constants: Object.fromEntries(words.filter((word) => /^[A-Z][A-Z_]+$/.test(word)).map((word) => [word, word])),
      follows: (path) => !path.includes("/vendor/") && readLoaded(path, file) !== undefined,
    });
    return isMap(returned) ? new Map([...names, ...returned]) : names;
  },
  python: (file, runtime) => readPython(file, { root: dirname(file), runtime, environment: environmentOf(runtime) }),
} satisfies Record<string, (file: string, runtime: Runtime, words?: readonly string[]) => Value>;

/** Only in a container is it known which variables are not set. */
function environmentOf({ container, shell }: Runtime): Environment {
  return (name) => (container ? container.get(name) : (shell?.get(name) ?? COMPUTED));
}

function readYaml(file: string): Value {
  // The failsafe schema keeps a password such as 0123 as it is written.
  const document = parseDocument(readText(file), {
    schema: "failsafe",
    merge: true,
    uniqueKeys: false,
    logLevel: "silent",
  });
  // Such a file may be another app's, whose profile is still to be tried.
  return document.errors.length > 0 ? null : treeOf(document.toJS());
}

function treeOf(data: unknown): Value {
  if (typeof data === "string") return TEMPLATE.test(data) ? COMPUTED : /^(?:~|null)$/.test(data) ? null : data;
  if (Array.isArray(data)) return listOf(data.map(treeOf));
  return data ? new Map(Object.entries(data).map(([key, value]) => [key, treeOf(value)])) : null;
}
