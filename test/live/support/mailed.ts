import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Credential } from "../../support/app.ts";

/** The newest mail to an address. The test apps append theirs to `outbox.jsonl` instead of sending it. */
export function lastMail(folder: string, to: string): { token: string; url: string } | undefined {
  const lines = readFileSync(join(folder, "outbox.jsonl"), "utf8").trim().split("\n");
  return lines.map((line) => JSON.parse(line)).findLast((mail) => mail.to === to);
}

/**
 * A credential that a replay uses up, even a refused one. Spares are obtained beforehand, and a new one only after a
 * success, so every replay after a revocation is of an unused one from before it.
 */
export async function singleUse(
  name: string,
  obtain: () => Promise<string>,
  use: (secret: string) => Promise<boolean>,
  spares = 2,
): Promise<Credential> {
  const secrets: string[] = [];
  for (let count = 0; count <= spares; count++) secrets.push(await obtain());
  let next = 0;
  return {
    name,
    secrets,
    async works() {
      const worked = await use(secrets[Math.min(next++, secrets.length - 1)] as string);
      if (worked) secrets.push(await obtain());
      return worked;
    },
  };
}
