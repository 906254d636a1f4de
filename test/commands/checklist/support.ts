import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { sessctl } from "../../support/cli.ts";
import { startDemo } from "../../support/demo.ts";

export const QUICKLY = ["--yes", "--settle", "0s"];

/** A step that adds a line to marks.txt: its arguments, as JSON. */
export function mark(...args: string[]) {
  const script = 'fs.appendFileSync("marks.txt", JSON.stringify(process.argv.slice(1)) + "\\n")';
  return { run: [process.execPath, "-e", script, "--", ...args] };
}

/** The demo app, and ways to write and run the checklist list.yaml in its folder. */
export async function portal() {
  const app = await startDemo();
  onTestFinished(() => app.stop());
  // The session store counts only once it has shown a session.
  await app.signIn("malice");
  const path = (name: string) => join(app.folder, name);
  // These tests may themselves be running in a GitHub job.
  const run = (args: string[], env = {}) =>
    sessctl(args, { cwd: app.folder, env: { GITHUB_STEP_SUMMARY: undefined, ...env } });
  const read = (name: string) => (existsSync(path(name)) ? readFileSync(path(name), "utf8") : "");
  return {
    app,
    path,
    read,
    run,
    write: (list: object | string) =>
      writeFileSync(path("list.yaml"), typeof list === "string" ? list : stringify(list)),
    checklist: (...args: string[]) => run(["checklist", "list.yaml", ...QUICKLY, "--json", ...args]),
    marks: () =>
      read("marks.txt")
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
    isActive: (name: string) => app.sql("SELECT active FROM users WHERE username = ?", name)[0].active === 1,
  };
}

export const statuses = ({ json }): string[] => json.steps.map(({ status }) => status);
