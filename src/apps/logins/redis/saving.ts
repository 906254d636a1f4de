// Redis changes its users in memory only. Unless they are saved, a restart brings a closed one back.
import { type Exposure, type Keyspace, messageOf, type Primary, readText, StoreError } from "../../../kit/index.ts";

/** How one node's users are saved. Without a command they cannot be, or not safely. */
interface Saving {
  readonly node: Primary;
  readonly command?: readonly [string, string];
  readonly hasConfigFile?: boolean;
}

export async function info(node: Primary, section: string, field: string): Promise<string> {
  const text = String(await node.call("info", section));
  return new RegExp(`^${field}:(.*)$`, "m").exec(text)?.[1] ?? "";
}

/** CONFIG REWRITE copies every user into the main file, and Redis does not start if another file defines one too. */
export async function savingsOf(keyspace: Keyspace, rewriteConfig: boolean | undefined): Promise<Saving[]> {
  const savings = (await keyspace.primaries()).map(async (node): Promise<Saving> => {
    const [, aclFile] = (await node.call("config", "get", "aclfile")) as string[];
    if (aclFile) return { node, command: ["acl", "save"] };
    const file = await info(node, "server", "config_file");
    if (!file) return { node };
    const isSafe = rewriteConfig ?? includesNothing(file, Number(await info(node, "server", "process_id")));
    return { node, command: isSafe ? ["config", "rewrite"] : undefined, hasConfigFile: true };
  });
  return Promise.all(savings);
}

/** False unless the server is a process of this host, and its file can be read. */
function includesNothing(file: string, pid: number): boolean {
  try {
    return /^(redis|valkey)/.test(readText(`/proc/${pid}/comm`)) && !/^\s*include\s/im.test(readText(file));
  } catch {
    return false;
  }
}

export async function save(savings: readonly Saving[]): Promise<void> {
  for (const { node, command } of savings) {
    if (!command) continue;
    await node.call(...command).catch((error: unknown) => {
      throw new StoreError(`${messageOf(error)}. The users were not saved, so a restart would undo the changes`);
    });
  }
}

export function notSaved(app: string, savings: readonly Saving[]): Exposure[] {
  const unsaved = savings.find(({ command }) => !command);
  if (!unsaved) return [];
  const byHand = "remove the user from the file or command that creates it, and accept this";
  return [
    {
      code: "not-saved",
      appWide: true,
      summary: unsaved.hasConfigFile
        ? "Changes to Redis's users last only until it restarts. It has no ACL file, and rewriting its config file would keep it from starting if a user is defined elsewhere."
        : "Changes to Redis's users last only until it restarts. It has neither an ACL file nor a config file.",
      remedy: unsaved.hasConfigFile
        ? `If no included file or argument defines a user, set apps.${app}.options.rewriteConfig: true and run sessctl verify --fix. Otherwise ${byHand}.`
        : `Give it an aclfile, or ${byHand}.`,
    },
  ];
}
