// What `init` prints.
import type { AddedApp, InitResult } from "../commands/init/result.ts";
import { colour } from "./colour.ts";
import { CODE } from "./fit.ts";
import { noteLine } from "./remarks.ts";
import { blocks, count, plain, plainLines } from "./text.ts";

export function initText(result: InitResult, configFlag: string | undefined): string {
  const { config, others = [], skipped = [] } = result;
  const flag = configFlag === undefined ? "" : ` --config ${plain(configFlag)}`;
  return blocks(
    ...[result, ...others].map((added) => addedText(added, config)),
    skipped.map(({ service, reason }) => `${colour.red.bold("Not added")} ${plain(service)}: ${plainLines(reason)}`),
    skipped.length > 0
      ? "Run init again for each of those, with --service NAME and any flags that it needs."
      : undefined,
    ["Next:", `  sessctl doctor${flag}`, `  sessctl inspect USER${flag}`],
  );
}

function addedText({ app, settingsFile, entry, secretFiles, notes, unsure }: AddedApp, config: string): string {
  return blocks(
    plain(`Added ${app} to ${config}${settingsFile ? `, from ${settingsFile}` : ""}:`),
    plainLines(entry).replace(/^/gm, CODE),
    secretFiles.map((file) => plain(`A secret is in ${file}, which only you can read.`)),
    notes.map((note) => noteLine(note)),
    unsure.length > 0
      ? colour.yellow(
          `${count(unsure.length, "guess", "guesses")} under "unsure" will keep the verdict open until you decide.`,
        )
      : undefined,
  ).trimEnd();
}
