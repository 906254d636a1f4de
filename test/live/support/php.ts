import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { accounts, passwordOf } from "../../support/app.ts";
import { portAnswers, type RunningProcess, startProcess } from "../../support/process.ts";

/** The three accounts with their passwords, as an argument for an app's install script. */
export const accountsJson = JSON.stringify(accounts.map((each) => ({ ...each, password: passwordOf(each.name) })));

export function accountOf(name: string) {
  const account = accounts.find((each) => each.name === name);
  if (!account) throw new Error(`no account ${name}`);
  return account;
}

/** PHP's own web server. It has a second worker, so that one request can stay in flight. */
export function servePhp(folder: string, port: number, ...args: string[]): Promise<RunningProcess> {
  return startProcess("php", ["-S", `127.0.0.1:${port}`, ...args], {
    cwd: folder,
    env: { PHP_CLI_SERVER_WORKERS: "2" },
    ready: () => portAnswers(port),
  });
}

/** What the app in `folder` has mailed to one address, oldest first. */
export function mailTo(folder: string, address: string): string[] {
  const file = join(folder, "mail.jsonl");
  const lines = existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : [];
  return lines.map((line) => JSON.parse(line)).flatMap(({ to, text }) => (to === address ? [text] : []));
}
