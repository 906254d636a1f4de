// The command line of `demo`.
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { startPortal } from "../commands/demo/portal.ts";
import { OFFBOARD, playStory } from "../commands/demo/story.ts";
import { Refusal, StoreError } from "../model/errors.ts";
import type { AccessResult } from "../model/result.ts";
import { demoText } from "../output/demo.ts";
import { packagePath, sessctlScript } from "../package.ts";
import { causeOf } from "../stores/files.ts";
import type { Context } from "./context.ts";
import { withHelp } from "./flags.ts";
import { action, type Outcome } from "./run.ts";

export function register(program: Command): void {
  const command = program
    .command("demo")
    .description("the whole story on a bundled app; it touches nothing of yours")
    .option("--keep <dir>", "leave the stores and their config in this new folder, to try other commands on")
    .action(action(runDemo));
  withHelp(command, ["sessctl demo", "sessctl demo --keep portal"], {
    0: "the leaver was locked out, and the colleague was not",
    1: "a request showed otherwise",
    3: "the demo app did not run",
  });
}

async function runDemo({ terminal, now }: Context, { keep }: { readonly keep?: string }): Promise<Outcome> {
  const server = packagePath("fixtures/demo/server.js");
  const folder = keep === undefined ? mkdtempSync(join(tmpdir(), "sessctl-demo-")) : emptyFolder(keep);
  try {
    terminal.progress("demo", "running the story on a bundled app");
    const portal = await startPortal(server, folder);
    const story = await playStory(portal, () => offboardAlice(folder)).finally(portal.stop);
    const kept = keep === undefined ? undefined : { folder, server };
    const held = story.verdict === "closed" && story.bystander.every(({ getsIn }) => getsIn);
    return { result: { ...story, kept }, text: () => demoText(story, now(), kept), status: held ? 0 : 1 };
  } finally {
    if (keep === undefined) rmSync(folder, { recursive: true, force: true });
  }
}

/** The story edits whatever stores and config it finds, so it must find none. */
function emptyFolder(path: string): string {
  let entries: string[];
  try {
    mkdirSync(path, { recursive: true });
    entries = readdirSync(path);
  } catch (error) {
    throw new Refusal(`--keep: cannot make the folder "${path}": ${causeOf(error)}`);
  }
  if (entries.length > 0) throw new Refusal(`--keep: ${path} is not empty; name a new folder`);
  return resolve(path);
}

async function offboardAlice(folder: string): Promise<AccessResult> {
  const { execa } = await import("execa");
  const args = [sessctlScript, ...OFFBOARD, "--config", join(folder, "sessctl.yaml"), "--json"];
  const { exitCode, stdout, stderr } = await execa(process.execPath, args, { stdin: "ignore", reject: false });
  if (exitCode !== 0 && exitCode !== 1) throw new StoreError(`the demo's offboard failed:\n${stderr || stdout}`);
  return JSON.parse(stdout);
}
