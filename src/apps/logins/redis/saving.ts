// Redis changes its users in memory only. Unless they are saved, a restart brings a closed one back.
import { type Exposure, type Keyspace, messageOf, type Primary, StoreError } from "../../../kit/index.ts";

export const NOT_SAVED: Exposure = {
  code: "not-saved",
  appWide: true,
  summary: "Redis runs with neither an ACL file nor a config file, so changes to its users are lost at a restart.",
  remedy: "Remove the user from the command line or script that creates it, then accept this.",
};

export async function info(node: Primary, section: string, field: string): Promise<string> {
  const text = String(await node.call("info", section));
  return new RegExp(`^${field}:(.*)$`, "m").exec(text)?.[1] ?? "";
}

/** The command that saves each node's users. Undefined for a node that has no file to save them in. */
export async function saveCommands(keyspace: Keyspace): Promise<{ node: Primary; command?: [string, string] }[]> {
  const commands = (await keyspace.primaries()).map(async (node) => {
    const [, aclFile] = (await node.call("config", "get", "aclfile")) as string[];
    if (aclFile) return { node, command: ["acl", "save"] as [string, string] };
    const configFile = await info(node, "server", "config_file");
    return { node, command: configFile ? (["config", "rewrite"] as [string, string]) : undefined };
  });
  return Promise.all(commands);
}

export async function save(keyspace: Keyspace): Promise<void> {
  for (const { node, command } of await saveCommands(keyspace)) {
    if (!command) continue;
    await node.call(...command).catch((error: unknown) => {
      throw new StoreError(`${messageOf(error)}. The users were not saved, so a restart would undo the changes`);
    });
  }
}
