// Starts and stops the demo app.
import { join } from "node:path";
import { StoreError } from "../../model/errors.ts";

export interface Portal {
  readonly folder: string;
  readonly url: string;
  /** Runs a statement as the portal's administrator would. */
  execute(sql: string): Promise<void>;
  stop(): Promise<void>;
}

/** Starts the bundled app, which creates its stores and its sessctl.yaml in the folder. */
export async function startPortal(server: string, folder: string): Promise<Portal> {
  const { execaNode } = await import("execa");
  // The IPC channel of execaNode lets the app end with this process, however that ends.
  const child = execaNode(server, [folder], { nodeOptions: [], stdin: "ignore", reject: false });
  const url = await new Promise<string>((resolve, reject) => {
    child.stdout.once("data", (line) => resolve(String(line).trim()));
    void child.then(({ stderr }) => reject(new StoreError(`the demo app did not start:\n${stderr}`)));
  });
  return {
    folder,
    url,
    async execute(sql) {
      const { default: Database } = await import("better-sqlite3");
      new Database(join(folder, "portal.db")).exec(sql).close();
    },
    async stop() {
      child.kill();
      await child;
    },
  };
}
