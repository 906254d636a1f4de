// `profile list`, `profile show` and `profile test`.
import type { Command } from "commander";
import { detailsOf, summaryOf } from "../commands/profile/describe.ts";
import { readSample, samplePathOf } from "../commands/profile/sample.ts";
import { loadProfile, shippedProfiles } from "../config/profiles.ts";
import { listText, showText, testText } from "../output/profile.ts";
import { withHelp } from "./flags.ts";
import { action, CHECK_STATUS } from "./run.ts";

const PROFILE = "a shipped profile's name, or a .yaml file";

export function register(program: Command): void {
  const command = program
    .command("profile")
    .description("list, show and test profiles: the kinds of app that sessctl knows");
  withHelp(
    command,
    ["sessctl profile list", "sessctl profile show gitea > mine.yaml", "sessctl profile test mine.yaml"],
    {
      0: "done, or the test passed",
      1: "the test failed",
    },
  );
  withHelp(command.command("list"), ["sessctl profile list"], { 0: "done" })
    .description("list the shipped profiles")
    .action(
      action(async () => {
        const profiles = (await shippedProfiles()).map(summaryOf).sort((a, b) => a.name.localeCompare(b.name));
        return { result: { profiles }, status: 0, text: () => listText(profiles) };
      }),
    );
  withHelp(command.command("show"), ["sessctl profile show gitea > mine.yaml"], { 0: "the profile is valid" })
    .description("check a profile and print its file, or what a code profile takes")
    .argument("<profile>", PROFILE)
    .action(
      action<object, [string]>(async (_context, _flags, name) => {
        const result = detailsOf(await loadProfile(name));
        return { result, status: 0, isFile: result.text !== undefined, text: () => showText(result) };
      }),
    );
  withHelp(command.command("test"), ["sessctl profile test mine.yaml"], { 0: "it passed", 1: "it failed" })
    .description("offboard, verify, restore and issue again on a profile's sample database")
    .argument("<profile>", PROFILE)
    .option("--sample <file>", "the sample's SQL (default: NAME.sample.sql beside the profile)")
    .action(
      action<{ sample?: string }, [string]>(async (_context, flags, name) => {
        const profile = await loadProfile(name);
        const sample = readSample(flags.sample ?? samplePathOf(profile));
        const { testProfile } = await import("../commands/profile/test.ts");
        const result = await testProfile(profile, sample);
        return { result, status: CHECK_STATUS[result.verdict], text: () => testText(result) };
      }),
    );
}
