// The command line of `clock`.
import { type Command, InvalidArgumentError } from "commander";
import { type ClockOptions, checkClocks, clockStatus } from "../commands/clock/clock.ts";
import { NTP_HINT, ntpSchema } from "../config/schema.ts";
import { clockText } from "../output/clock.ts";
import type { Context } from "./context.ts";
import { maxSkewOption, withHelp } from "./flags.ts";
import { action, type Outcome } from "./run.ts";

export function register(program: Command): void {
  const command = program
    .command("clock")
    .description("compare this host's clock with the stores', the apps' and true time")
    .addOption(maxSkewOption())
    .option("--ntp <server>", "ask this NTP server (default: ntp in the config, else none)", ntpServer)
    .action(action(runClock));
  withHelp(command, ["sessctl clock", "sessctl clock --max-skew 5s --ntp ntp.example.com"], {
    0: "every clock is within --max-skew",
    1: "a clock is past --max-skew, or a credential is dated in the future",
    3: "a clock or a store could not be read",
  });
}

function ntpServer(text: string): string {
  if (!ntpSchema.safeParse(text).success) throw new InvalidArgumentError(`Expected ${NTP_HINT}.`);
  return text;
}

async function runClock(context: Context, { maxSkew, ntp = context.config.ntp }: ClockOptions): Promise<Outcome> {
  const apps = await context.apps();
  const result = await checkClocks(await context.env("read"), apps, { maxSkew, ntp });
  return { result, text: () => clockText(result), status: clockStatus(result) };
}
