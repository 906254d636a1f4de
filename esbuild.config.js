import { execFileSync } from "node:child_process";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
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

await rm(`${root}/dist`, { recursive: true, force: true });
// Each import() becomes a chunk, so a command loads only the drivers that it uses.
const { metafile } = await build({
  ...common,
  entryPoints: { main: "src/cli/main.ts", "sieve-thread": "src/sources/rows/sieve/thread.ts" },
  outdir: "dist",
  splitting: true,
  // For the stack traces of --debug.
  sourcemap: true,
  sourcesContent: false,
  metafile: true,
});

// The libraries in the bundle are not installed beside it, so their licence notices ship in one file.
const bundled = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const notices = await Promise.all([...new Set(bundled)].sort().map((path) => licenceNotice(`${root}/${path}`)));
await writeFile(`${root}/dist/THIRD-PARTY-NOTICES.txt`, notices.join(`\n${"-".repeat(80)}\n\n`));

const contents = `import { writeFileSync } from "node:fs";
  import { configJsonSchema, profileJsonSchema } from "./src/config/json-schema.ts";
  writeFileSync("config.schema.json", JSON.stringify(await configJsonSchema()));
  writeFileSync("profile.schema.json", JSON.stringify(profileJsonSchema()));`;
const { outputFiles } = await build({ ...common, stdin: { contents, resolveDir: root }, write: false });
execFileSync(process.execPath, ["--input-type=module"], { cwd: `${root}/dist`, input: outputFiles[0].contents });

/** A package with no licence file has its notice at the end of its README. */
async function licenceNotice(folder) {
  const { name, version, license } = JSON.parse(await readFile(`${folder}/package.json`, "utf8"));
  const files = await readdir(folder);
  const read = (file) => readFile(`${folder}/${file}`, "utf8");
  const texts = await Promise.all(files.filter((file) => /^(licen[cs]e|notice)/i.test(file)).map(read));
  if (texts.length === 0) texts.push((await read("README.md")).replace(/^.*\n#+ licen[cs]e\s*/is, ""));
  return `${name} ${version} (${license})\n\n${texts.join("\n").trim()}\n`;
}
