// Tells the config's webhook about an unattended run that needs attention.
import { hostname } from "node:os";
import { unescape as urlDecoded } from "node:querystring";
import type { Config } from "../config/config.ts";
import { notifySchema } from "../config/notify.ts";
import { codeOf, StoreError } from "../model/errors.ts";
import { SECOND } from "../model/time.ts";
import { jsonPieces } from "../output/document/json.ts";
import { plainLines } from "../output/text.ts";

export interface Ending {
  readonly command: string;
  readonly status: number;
  /** Sentences, which may hold users' text. */
  readonly news: readonly string[];
  /** What `--json` prints. */
  readonly result: object;
}

const TIMEOUT = 10 * SECOND;
const LONGEST_NEWS = 3000;
const LONGEST_RESULT = 512 * 1024;
const ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "`": "'" };

/** One POST, with no redirect and no retry. No error quotes any part of the address. */
export async function notify({ file }: Config, ending: Ending): Promise<void> {
  const url = new URL(file.read(["notify"], notifySchema).webhook);
  const headers: Record<string, string> = { "content-type": "application/json" };
  // fetch refuses an address with a password in it.
  if (url.username)
    headers.authorization = `Basic ${Buffer.from(urlDecoded(`${url.username}:${url.password}`)).toString("base64")}`;
  url.username = url.password = "";
  const body = JSON.stringify({ text: textOf(ending), result: isSmall(ending.result) ? ending.result : null });
  const request = { method: "POST", headers, body, redirect: "manual", signal: AbortSignal.timeout(TIMEOUT) } as const;
  const reply = await fetch(url, request).catch((error: Error) => {
    throw new StoreError(`no answer (${codeOf(error.cause) ?? error.name})`);
  });
  await reply.body?.cancel();
  if (!reply.ok) throw new StoreError(`it answered with HTTP ${reply.status}`);
}

/** In a code block, with these characters replaced, neither Slack nor Mattermost reads markup or mentions. */
function textOf({ command, status, news }: Ending): string {
  const all = plainLines(news.join("\n"));
  const cut = all.length > LONGEST_NEWS ? `${all.slice(0, LONGEST_NEWS)}…` : all;
  const block = cut && `\n\`\`\`\n${cut.replace(/[&<>`]/g, (sign) => ENTITIES[sign] ?? "")}\n\`\`\``;
  return `sessctl ${command} on ${hostname()} ended with exit status ${status}.${block}`;
}

function isSmall(result: object): boolean {
  let length = 0;
  for (const piece of jsonPieces(result)) {
    length += piece.length;
    if (length > LONGEST_RESULT) return false;
  }
  return true;
}
