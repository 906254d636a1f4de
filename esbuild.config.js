// Builds dist/: the program, the packages that it loads on demand, and what it need not work out in each run.
import { execFileSync } from "node:child_process";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const root = import.meta.dirname;

/** Each is large and has a file of its own, so that a command loads only those that it uses. */
const ON_DEMAND = ["@inquirer/prompts", "execa", "ioredis", "ldapts", "mysql2", "pg", "tough-cookie"];
const fileOf = (name) => `packages/${name}.cjs`;

const common = {
  absWorkingDir: root,
  bundle: true,
  // Node 20 can keep the compiled code of a script, and not that of an ES module.
  format: "cjs",
  supported: { "dynamic-import": false },
  define: { "import.meta.dirname": "__dirname" },
  platform: "node",
  target: "node20",
  minifyWhitespace: true,
  minifySyntax: true,
  external: ["better-sqlite3", "pg-native"],
  // Its main file is UMD, whose require() calls a bundler cannot follow.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  logLevel: "warning",
};
// The maps are for the stack traces of --debug.
const shipped = { ...common, sourcemap: true, sourcesContent: false, metafile: true };

await rm(`${root}/dist`, { recursive: true, force: true });
const built = await Promise.all([
  build({
    ...shipped,
    entryPoints: {
      main: "src/cli/main.ts",
      program: "src/cli/parse.ts",
      "sieve-thread": "src/sources/rows/sieve/thread.ts",
    },
    outdir: "dist",
    outExtension: { ".js": ".cjs" },
    plugins: [{ name: "on-demand", setup: leaveOutOnDemand }],
  }),
  ...ON_DEMAND.map((name) =>
    build({
      ...shipped,
      stdin: { contents: `module.exports = require("${name}")`, resolveDir: root },
      outfile: `dist/${fileOf(name)}`,
    }),
  ),
]);

// The libraries in the bundle are not installed beside it, so their licence notices ship in one file.
const bundled = built
  .flatMap(({ metafile }) => Object.keys(metafile.inputs))
  .flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
const notices = await Promise.all([...new Set(bundled)].sort().map((path) => licenceNotice(`${root}/${path}`)));
await writeFile(`${root}/dist/THIRD-PARTY-NOTICES.txt`, notices.join(`\n${"-".repeat(80)}\n\n`));

const { outputFiles } = await build({ ...common, entryPoints: ["src/cli/prebuild.ts"], write: false });
execFileSync(process.execPath, { cwd: `${root}/dist`, input: outputFiles[0].contents });

function leaveOutOnDemand(bundle) {
  bundle.onResolve({ filter: /^[^.]/ }, ({ path }) =>
    ON_DEMAND.includes(path) ? { path: `./${fileOf(path)}`, external: true } : undefined,
  );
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
