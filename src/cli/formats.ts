// `--format` and `--output`, for the commands that write documents.
import { createWriteStream, statSync } from "node:fs";
import { dirname, extname } from "node:path";
import { pipeline } from "node:stream/promises";
import { stripVTControlCharacters } from "node:util";
import { type Command, Option } from "commander";
import { configPath, journalOf } from "../config/config.ts";
import { keyPathOf } from "../journal/files.ts";
import { codeOf, Refusal } from "../model/errors.ts";
import { jsonPieces } from "../output/document/json.ts";
import { fitted } from "../output/fit.ts";
import { blocks, plain } from "../output/text.ts";
import { causeOf } from "../stores/files.ts";
import type { Context } from "./context.ts";
import type { GlobalFlags } from "./flags.ts";
import { envelope, type Outcome } from "./run.ts";
import { type Chunks, print } from "./terminal.ts";

export interface FormatFlags {
  readonly format?: string;
  readonly output?: string;
}

/** A result in each of its formats. `cut` is true where a person reads it on a terminal. */
export type Renderers = Readonly<Record<string, (cut: boolean) => Chunks>>;

export const DOCUMENT_FORMATS = ["table", "json", "csv", "markdown", "html"] as const;

const BY_EXTENSION: Readonly<Record<string, string>> = { htm: "html", md: "markdown", ndjson: "jsonl" };

export function withFormatFlags(command: Command, formats: readonly string[]): Command {
  return command
    .addOption(new Option("--format <format>", "the default goes by --output's extension, else table").choices(formats))
    .option("--output <file>", "write it there, whole")
    .hook("preAction", (_own, running) => {
      const { format, output, json } = running.optsWithGlobals<FormatFlags & GlobalFlags>();
      const extension = extname(output ?? "")
        .slice(1)
        .toLowerCase();
      const implied = BY_EXTENSION[extension] ?? extension;
      if (format === undefined && formats.includes(implied)) running.setOptionValue("format", implied);
      if (output !== undefined || format === undefined) return;
      if (format === "json") running.setOptionValue("json", true);
      else if (json) running.error(`error: --json and --format ${format} both go to stdout; add --output FILE`);
    });
}

/** Refuses an `--output` that cannot be written or that sessctl itself reads, before any long work. */
export function checkOutput(context: Context, { output }: FormatFlags, ...inputs: (string | undefined)[]): void {
  if (output === undefined) return;
  if (!identityOf(dirname(output))) throw new Refusal(`cannot write ${output}: there is no folder ${dirname(output)}`);
  if (isOwnFile(context, output, ...inputs))
    throw new Refusal(`--output would overwrite ${output}, which sessctl reads`);
}

/** Is this the config, the journal, its key or one of the inputs, under whatever name? */
export function isOwnFile(context: Context, path: string, ...inputs: (string | undefined)[]): boolean {
  const config = context.configIfReadable;
  const journal = config && journalOf(config).location;
  const own = [configPath(context.flags.config), journal, journal && keyPathOf(journal), ...inputs];
  const target = identityOf(path);
  return target !== undefined && own.some((each) => each !== undefined && identityOf(each) === target);
}

function identityOf(path: string): string | undefined {
  try {
    const { dev, ino } = statSync(path);
    return `${dev}:${ino}`;
  } catch {
    return undefined;
  }
}

/** Sends a result where `--format` and `--output` say. `summary` is what the terminal gets beside a file. */
export async function deliver(
  command: string,
  { format = "table", output }: FormatFlags,
  { result, status, summary }: Omit<Outcome, "text"> & { readonly summary?: string },
  renderers: Renderers,
): Promise<Outcome> {
  const render = renderers[format] ?? (() => jsonPieces(envelope(command, result)));
  const common = { result, status };
  if (output === undefined)
    return {
      ...common,
      text: () => print(render(process.stdout.isTTY === true), format === "table" ? fitted : String),
    };
  try {
    // It names people and their ways in, so it is for its owner to share.
    await pipeline(colourless(render(false)), createWriteStream(output, { mode: 0o600 }));
  } catch (error) {
    throw codeOf(error) === undefined ? error : new Refusal(`cannot write ${output}: ${causeOf(error)}`);
  }
  return { ...common, text: () => blocks(summary, `Wrote ${plain(output)}.`) };
}

async function* colourless(chunks: Chunks): AsyncGenerator<string> {
  for await (const chunk of chunks) yield stripVTControlCharacters(chunk);
}
