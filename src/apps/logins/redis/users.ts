// The ACL users of each Redis server, with their passwords, rights and connections. A Cluster's nodes each have their own.
import * as z from "zod";
import { groupBy, type Keyspace, type Primary, StoreError } from "../../../kit/index.ts";
import { type Held, type Login, type Part, SYSTEM_ACCOUNT } from "../server.ts";
import { type AclUser, isAdmin, MARK, parseUser } from "./acl.ts";

const rightsSchema = z.object({ node: z.string(), rules: z.array(z.string()), selectors: z.array(z.string()) });
const CLEARING = ["resetkeys", "resetchannels", "-@all", "clearselectors"];

interface NodeUser extends AclUser {
  readonly node: Primary;
}

interface OfUser extends Held {
  readonly user: NodeUser;
}

export async function nodeUsers(keyspace: Keyspace): Promise<NodeUser[]> {
  const lists = (await keyspace.primaries()).map(async (node) =>
    ((await node.call("acl", "list")) as string[]).map((line) => ({ ...parseUser(line), node })),
  );
  return (await Promise.all(lists)).flat();
}

export async function users(keyspace: Keyspace): Promise<Login[]> {
  return [...groupBy(await nodeUsers(keyspace), ({ name }) => name)].map(([name, own]) => ({
    id: name,
    names: [name],
    emails: [],
    enabled: own.some(({ isOn }) => isOn),
    admin: own.some(isAdmin),
    unmarked: own.some(({ isOn, passwords }) => isOn || passwords.length > 0) && !own.some(({ isMarked }) => isMarked),
    protectedAs: name === "default" ? SYSTEM_ACCOUNT : undefined,
  }));
}

/** Only for a user that was just listed: ACL SETUSER creates one that does not exist. */
function setUser({ node, name }: NodeUser, ...rules: string[]): Promise<unknown> {
  return node.call("acl", "setuser", name, ...rules);
}

function marking({ isMarked }: AclUser): string[] {
  return isMarked ? [] : [MARK];
}

function ofUser(user: NodeUser, key: string, label?: string): OfUser {
  const { name, node } = user;
  return {
    owner: name,
    user,
    key: `${node.name} ${key}`,
    label: [label, node.name].filter(Boolean).join(" on ") || undefined,
  };
}

export function userParts(
  keyspace: Keyspace,
  self: string,
): Record<"login" | "password" | "rights" | "connections", Part> {
  async function existing(name: string, node: unknown): Promise<NodeUser> {
    const user = (await nodeUsers(keyspace)).find((each) => each.name === name && each.node.name === node);
    if (!user) throw new StoreError(`${keyspace.name}: ${name} no longer exists${node ? ` on ${node}` : ""}`);
    return user;
  }
  const rehearse = (): Promise<void> => mayRun(keyspace, self, "acl", "setuser", self);

  const login: Part<OfUser> = {
    list: async () =>
      (await nodeUsers(keyspace)).flatMap((user) => (user.isOn ? { ...ofUser(user, "on"), undo: user.node.name } : [])),
    async remove(entries) {
      for (const { user } of entries) await setUser(user, "off", ...marking(user));
    },
    async putBack({ id }, node) {
      const user = await existing(id, node);
      await setUser(user, "on", "clearselectors", ...user.selectors);
    },
    rehearse,
  };

  const password: Part<OfUser> = {
    list: async () =>
      (await nodeUsers(keyspace)).flatMap((user) =>
        user.passwords.map((word) =>
          word === "nopass"
            ? { ...ofUser(user, word, "any password"), keys: "fixed" as const }
            : { ...ofUser(user, word), keys: "reusable" as const },
        ),
      ),
    async remove(entries) {
      for (const [user] of groupBy(entries, (entry) => entry.user)) {
        // The lock, just before this, may have made the mark.
        await setUser(user, "resetpass", ...marking(await existing(user.name, user.node.name)));
      }
    },
    rehearse,
  };

  // The rules are one holding, because each narrows or widens those before it.
  const rights: Part<OfUser> = {
    list: async () =>
      (await nodeUsers(keyspace)).flatMap((user) => {
        const { node, rules, selectors } = user;
        const text = [...rules, ...selectors].join(" ");
        return text ? { ...ofUser(user, "rules", text), undo: { node: node.name, rules, selectors } } : [];
      }),
    async remove(entries) {
      for (const { user } of entries) await setUser(user, ...CLEARING, MARK);
    },
    async putBack({ id }, undo) {
      const { node, rules, selectors } = rightsSchema.parse(undo);
      await setUser(await existing(id, node), ...CLEARING, ...rules, ...selectors);
    },
    rehearse,
  };

  const connections: Part<Held & { node: Primary; id: string }> = {
    async list() {
      const lists = (await keyspace.primaries()).map(async (node) => {
        const lines = String(await node.call("client", "list")).split("\n");
        return lines.flatMap((line) => {
          const field = (name: string): string | undefined => new RegExp(`(?:^| )${name}=([^ ]*)`).exec(line)?.[1];
          const owner = field("user");
          if (owner === undefined) return [];
          return {
            owner,
            node,
            id: field("id") ?? "",
            key: `${node.name} ${field("id")}`,
            label: `from ${field("addr")}`,
          };
        });
      });
      return (await Promise.all(lists)).flat();
    },
    async remove(entries) {
      await Promise.all(entries.map(({ node, id }) => node.call("client", "kill", "id", id)));
    },
    rehearse: () => mayRun(keyspace, self, "client", "kill", "id", "1"),
  };
  return { login, password, rights, connections };
}

export async function mayRun(keyspace: Keyspace, self: string, ...command: string[]): Promise<void> {
  const answers = await keyspace.onPrimaries("acl", "dryrun", self, ...command);
  if (answers.some((answer) => answer !== "OK")) {
    throw new StoreError(`${keyspace.name}: missing right: +${command.slice(0, 2).join("|")}`);
  }
}
