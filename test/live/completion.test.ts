import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { project } from "../kit/settings/project.ts";
import { sessctl } from "../support/cli.ts";
import { tempFolder, waitFor } from "../support/process.ts";

/** What is typed before Tab, and the line after it. */
const LINES = [
  ["offb", "offboard"],
  ["--config my-c", "--config my-config.yaml"],
  ["--config=my-c", "--config=my-config.yaml"],
  ["--app init doct", "--app init doctor"],
  ["offboard alice --dry", "offboard alice --dry-run"],
  ["offboard --qui", "offboard --quiet"],
  ["offboard my-c", "offboard my-c"],
  ["inspect --dry", "inspect --dry"],
  ["init my-c", "init my-config.yaml"],
  ["completion z", "completion zsh"],
];

test.each([
  ["bash", "bash --norc", ""],
  ["zsh", "zsh -f", "autoload -U compinit; compinit -u -D;"],
  ["fish", "fish --no-config --private", ""],
])("Tab completes commands, flags, choices and files in %s", async (shell, start, prepare) => {
  const home = tempFolder("home");
  writeFileSync(join(home, "script"), (await sessctl(["completion", shell])).stdout);
  // In place of the command, so that the screen shows what the line became.
  writeFileSync(join(home, "sessctl"), '#!/bin/sh\necho "ran <$*>"\n', { mode: 0o755 });
  const child = execa("script", ["-qefc", `stty cols 160 rows 50; exec ${start}`, "/dev/null"], {
    cwd: project({ "my-config.yaml": "" }),
    env: { HOME: home, PATH: `${home}:${process.env.PATH}`, TERM: "xterm", SHELL: "/bin/sh" },
    reject: false,
  });
  onTestFinished(() => void child.kill());
  let screen = "";
  child.stdout.on("data", (chunk) => (screen += chunk));
  const ran = () => [...screen.matchAll(/ran <(.*)>/g)].map(([, words]) => words);

  const keys = [`${prepare} source ~/script; sessctl ready\n`, ...LINES.map(([typed]) => `sessctl ${typed}\t\n`)];
  for (const [index, line] of keys.entries()) {
    child.stdin.write(line);
    await waitFor(() => ran().length > index, `${shell} to run ${line}`, 30_000);
  }
  expect(ran()).toEqual(["ready", ...LINES.map(([, completed]) => completed)]);
});
