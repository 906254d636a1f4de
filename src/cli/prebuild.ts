// Run once by the build, in dist/. Writes the JSON Schemas, the checked profiles and the compiled code of an offboarding.
import { mkdirSync, writeFileSync } from "node:fs";
import { readSample, samplePathOf } from "../commands/profile/sample.ts";
import { Stage } from "../commands/profile/stage.ts";
import { configJsonSchema, profileJsonSchema } from "../config/json-schema.ts";
import { loadProfile, shippedProfiles } from "../config/profiles.ts";
import { loadProgram } from "./load.ts";

async function writeSchemasAndProfiles(): Promise<void> {
  writeFileSync("config.schema.json", JSON.stringify(await configJsonSchema()));
  writeFileSync("profile.schema.json", JSON.stringify(profileJsonSchema()));
  mkdirSync("profiles");
  for (const { file } of await shippedProfiles()) {
    if (file) writeFileSync(`profiles/${file.hash}.json`, JSON.stringify(file.data));
  }
}

/** V8 compiles a function when it is first called, so this offboards somebody from a sample in a temporary folder. */
async function writeCodeCache(): Promise<void> {
  const stage = new Stage(readSample(samplePathOf(await loadProfile("django"))));
  const program = loadProgram();
  process.on("exit", () => {
    stage.remove();
    program.saveCache();
    // However far it got, that is no reason to fail an installation.
    process.exitCode = 0;
  });
  stage.setUp("django");
  await program.parseAndRun(["offboard", stage.sample.person, "--config", stage.config, "--yes", "--settle", "0s"]);
}

void writeSchemasAndProfiles().then(writeCodeCache);
