// The command line of `probe`.
import type { Command } from "commander";
import { probeSchema } from "../config/probe.ts";
import { Refusal } from "../model/errors.ts";
import { probeText } from "../output/probe.ts";
import type { Context } from "./context.ts";
import { withHelp } from "./flags.ts";
import { action, CHECK_STATUS, type Outcome } from "./run.ts";

export function register(program: Command): void {
  const command = program
    .command("probe")
    .description("test the running app's cookies, rotation and logout over HTTP")
    .argument("<app>", "an app of the config that has a probe: key")
    .option("--no-revoke", "leave the stores and the journal alone, and skip the revocation check")
    .action(action(runProbe));
  withHelp(command, ["sessctl probe shop", "sessctl probe shop --no-revoke --json"], {
    0: "no finding",
    1: "a check failed, and has not been accepted",
    3: "the login failed, or a check could not be tried",
  });
}

async function runProbe(context: Context, { revoke }: { readonly revoke: boolean }, name: string): Promise<Outcome> {
  const [app] = await context.apps([name]);
  const { file } = context.config;
  if (!app?.config.probe) {
    throw new Refusal(`${file.name}: apps.${name} has no probe: key with a URL and a test account; see docs/probe.md`);
  }
  const target = file.read(["apps", name, "probe"], probeSchema);
  const { probeApp } = await import("../commands/probe/app.ts");
  const result = await probeApp(await context.env(revoke ? "write" : "read"), app, target, revoke);
  return { result, text: () => probeText(result), status: CHECK_STATUS[result.verdict] };
}
