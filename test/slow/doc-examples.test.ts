import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { parse, stringify } from "yaml";
import { buildProgram, commandNames } from "../../src/cli/program.ts";
import { readRoster } from "../../src/commands/roster/read.ts";
import { configuredApps } from "../../src/config/apps.ts";
import { loadConfig } from "../../src/config/config.ts";
import { configSchema } from "../../src/config/schema.ts";
import { bin, sessctl } from "../support/cli.ts";
import { commandsIn, pages, root } from "../support/pages.ts";
import { tempFolder } from "../support/process.ts";

const having = (language: string) => pages.filter(({ blocks }) => blocks(language).length > 0);
const everyCommand = (command) => [command, ...command.commands.flatMap(everyCommand)];

/** Examples may name hosts, so they are parsed and nothing more. */
async function expectAccepted(args: string[]) {
  const program = await buildProgram(commandNames);
  for (const command of everyCommand(program))
    command.action(() => undefined).configureOutput({ writeErr() {}, writeOut() {} });
  const error = await program.parseAsync(args, { from: "user" }).then(
    () => undefined,
    (thrown) => (thrown.exitCode === 0 ? undefined : thrown.message),
  );
  expect(error, args.join(" ")).toBeUndefined();
}

describe("a console example prints what it shows, in the demo's folder", () => {
  const kept = join(tempFolder(), "demo");
  beforeAll(async () => expect((await sessctl(["demo", "--keep", kept])).status).toBe(0));
  /** Without what differs from run to run: times, ids, widths. */
  const steady = (text: string) =>
    text
      .replace(/\b[\da-f]{6,}\b|\d{4}-\d\d-\d\d[\d:. TZ]*|\d+(\.\d+)?(ms|[smhd])\b|\b(now|ago)\b/g, "")
      .replace(/[\s─]+/g, " ")
      .trim();

  const onPath = tempFolder("bin");
  writeFileSync(join(onPath, "sessctl"), `#!/bin/sh\nexec '${process.execPath}' '${bin}' "$@"\n`, { mode: 0o755 });

  test.concurrent.for(having("console"))("$path", { timeout: 180_000 }, async ({ text, blocks }, { expect }) => {
    const cwd = join(tempFolder(), "demo");
    cpSync(kept, cwd, { recursive: true, preserveTimestamps: true });
    for (const [, name, content] of text.matchAll(/\sas\s`([\w.]+)`:\n\n```\w+\n(.*?)```/gs))
      writeFileSync(join(cwd, name), content);
    const shell = execa({
      cwd,
      shell: true,
      stdin: "ignore",
      reject: false,
      env: { PATH: `${onPath}:${process.env.PATH}`, COLUMNS: "100" },
    });
    for (const example of blocks("console").join("").split(/^\$ /m).slice(1)) {
      const [line, ...shown] = example.split("\n");
      const { stdout, stderr } = await shell(line);
      expect(stderr, line).toBe("");
      for (const part of shown.join("\n").split(/^…$/m)) expect(steady(stdout), line).toContain(steady(part));
    }
  });
});

test("every command in the docs is accepted", async () => {
  const commands = pages.flatMap(({ blocks }) =>
    [...blocks("sh"), ...blocks("cron"), ...blocks("ini"), ...blocks("yaml")].flatMap(commandsIn),
  );
  expect(commands.length).toBeGreaterThan(20);
  for (const args of commands) await expectAccepted(args);
});

test("every command's help has its exit statuses, and examples that are accepted", async () => {
  for (const command of everyCommand(await buildProgram(commandNames))) {
    let help = "";
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(help).toMatch(/\nExamples:\n.*sessctl.*\nExit status:\n {2}0 /s);
    for (const args of commandsIn(help.slice(help.indexOf("\nExamples:")))) await expectAccepted(args);
  }
});

/** An example may be a whole config, some apps, or the keys of one app. */
function wholeConfig(part) {
  const accounts = { table: "t", id: "id", names: ["name"] };
  const app = { profile: "custom", database: "sqlite:app.db", accounts };
  if (Object.keys(part).every((key) => key in configSchema.shape)) return { version: 1, apps: { app }, ...part };
  if (Object.values(part).every((value) => value?.profile)) return { version: 1, apps: part };
  if (part.sessions) return { version: 1, apps: { app: { profile: "django", ...part } } };
  return { version: 1, apps: { app: part.profile ? part : { ...app, ...part, sources: part.sources ?? {} } } };
}

test.each(having("yaml"))("the configs in $path are valid", async ({ blocks }) => {
  onTestFinished(vi.unstubAllEnvs);
  for (const block of blocks("yaml")) {
    const text = block.replace(/\$\{(file:[^}]+|\w+)\}/g, (whole) => (/URL/.test(whole) ? "sqlite:app.db" : "secret"));
    const part = parse(text) ?? {};
    const isOtherFile = /^\s*(steps:|script:|jobs:|profile: 1$)/m.test(text);
    if (isOtherFile) continue;
    const file = join(tempFolder(), "sessctl.yaml");
    writeFileSync(file, stringify(wholeConfig(part)));
    await configuredApps(loadConfig(file), [], Date.now);
  }
});

test("the list of leavers in the docs is read", async () => {
  const file = join(tempFolder(), "leavers.csv");
  writeFileSync(file, pages.find(({ path }) => path === "docs/leavers.md").blocks("csv")[0]);
  expect((await readRoster(file, {})).rows).toMatchObject([{ name: "bob@example.test", leavesOn: "2026-12-24" }]);
});

test("every link leads to a file and a heading, and the README lists every page", () => {
  const anchorsOf = (file: string) =>
    [...readFileSync(file, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const others = ["CHANGELOG.md", "CONTRIBUTING.md", "SECURITY.md", "fixtures/demo/README.md"];
  for (const { path, text } of [
    ...pages,
    ...others.map((path) => ({ path, text: readFileSync(join(root, path), "utf8") })),
  ]) {
    for (const [link, target, anchor] of text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)) {
      const file = target === "" ? join(root, path) : join(root, dirname(path), target);
      expect.soft(existsSync(file) && (!anchor || anchorsOf(file).includes(anchor)), `${path} ${link}`).toBe(true);
    }
    if (path.startsWith("docs/")) expect.soft(pages[0].text).toContain(`](${path})`);
  }
});
