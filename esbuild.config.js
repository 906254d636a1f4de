import { execFileSync } from "node:child_process";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";

const root = import.meta.dirname;

const common = {
  absWorkingDir: root,
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  minifyWhitespace: true,
  minifySyntax: true,
  external: ["better-sqlite3", "pg-native"],
  // Its main file is UMD, whose require() calls a bundler cannot follow.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  // write-file-atomic mixes its own path into the names of temporary files, and an ES module has no __filename.
  define: { __filename: "import.meta.url" },
  // The CommonJS packages in the bundle call require().
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
  logLevel: "warning",
};

const main = { ...common, entryPoints: ["src/cli/main.ts"], outdir: "dist", metafile: true };
// For the stack traces of --debug.
const mapped = { sourcemap: true, sourcesContent: false };

await rm(`${root}/dist`, { recursive: true, force: true });
const { metafile } = await build({ ...main, write: false });
// Each import() becomes a chunk, so a command loads only the drivers that it uses.
await build({ ...main, ...mapped, splitting: true, plugins: [inOneChunk("src/cli/offboard.ts", metafile)] });
await build({
  ...common,
  ...mapped,
  entryPoints: ["src/sources/rows/sieve/thread.ts"],
  outfile: "dist/sieve-thread.js",
});

// The libraries in the bundle are not installed beside it, so their licence notices ship in one file.
const bundled = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const notices = await Promise.all([...new Set(bundled)].sort().map((path) => licenceNotice(`${root}/${path}`)));
await writeFile(`${root}/dist/THIRD-PARTY-NOTICES.txt`, notices.join(`\n${"-".repeat(80)}\n\n`));

const contents = `import { mkdirSync, writeFileSync } from "node:fs";
  import { configJsonSchema, profileJsonSchema } from "./src/config/json-schema.ts";
  import { shippedProfiles } from "./src/config/profiles.ts";
  writeFileSync("config.schema.json", JSON.stringify(await configJsonSchema()));
  writeFileSync("profile.schema.json", JSON.stringify(profileJsonSchema()));
  mkdirSync("profiles");
  for (const { file } of await shippedProfiles()) {
    if (file) writeFileSync("profiles/" + file.hash + ".json", JSON.stringify(file.data));
  }`;
const { outputFiles } = await build({ ...common, stdin: { contents, resolveDir: root }, write: false });
execFileSync(process.execPath, ["--input-type=module"], { cwd: `${root}/dist`, input: outputFiles[0].contents });

/**
 * esbuild makes a chunk for each set of users, which cuts what `core` needs into dozens of files that are slow to load.
 * When every lazily loaded module imports `core`, all of it has the same users.
 */
function inOneChunk(core, { inputs }) {
  const isLazy = ({ kind }) => kind === "dynamic-import";
  const needed = new Set([core]);
  for (const file of needed) {
    for (const each of inputs[file].imports) if (!isLazy(each) && !each.external) needed.add(each.path);
  }
  const lazy = Object.values(inputs).flatMap(({ imports }) => imports.filter(isLazy).map(({ path }) => path));
  const users = new Set(
    lazy.filter((path) => path.startsWith("src/") && !needed.has(path)).map((path) => join(root, path)),
  );
  const load = async ({ path }) => {
    if (!users.has(path)) return undefined;
    return { contents: `${await readFile(path, "utf8")}import ${JSON.stringify(join(root, core))};`, loader: "ts" };
  };
  return { name: "one-chunk", setup: (bundle) => bundle.onLoad({ filter: /\.ts$/ }, load) };
}

/** A package with no licence file has its notice at the end of its README. */
async function licenceNotice(folder) {
  const { name, version, license } = JSON.parse(await readFile(`${folder}/package.json`, "utf8"));
  const files = await readdir(folder);
  const read = (file) => readFile(`${folder}/${file}`, "utf8");
  const texts = await Promise.all(files.filter((file) => /^(licen[cs]e|notice)/i.test(file)).map(read));
  if (texts.length === 0) texts.push((await read("README.md")).replace(/^.*\n#+ licen[cs]e\s*/is, ""));
  return `${name} ${version} (${license})\n\n${texts.join("\n").trim()}\n`;
}
