// The ACL users of a Redis server or Cluster, as accounts.
import * as z from "zod";
import { isRedisUrl, type Keyspace, nameSchema, openKeyspace, type Profile, Refusal } from "../../../kit/index.ts";
import { COMMON, partsOf } from "../parts.ts";
import { replicas } from "../server.ts";
import { info, notSaved, save, savingsOf } from "./saving.ts";
import { mayRun, nodeUsers, userParts, users } from "./users.ts";

const schemes = ["redis", "rediss"];

const options = z.strictObject({
  rewriteConfig: z
    .boolean()
    .optional()
    .describe("Whether CONFIG REWRITE may save the users: true only if no included file or argument defines one"),
});

export const profile: Profile<z.infer<typeof options>, { server: string }> = {
  ...COMMON,
  about: "The ACL users of a Redis server or Cluster",
  options,
  schemes,
  stores: { server: { address: nameSchema.describe("redis://…, as a user that may run ACL") } },
  async open(site, { server: url, options: { rewriteConfig } }) {
    if (!isRedisUrl(url)) throw new Refusal(`apps.${site.name}.server: expected a redis:// or rediss:// URL`);
    // The keyspace's own check and scrub are about keys, which this user need not be able to read.
    const keyspace = site.store(`logins ${url}`, (): Keyspace => {
      const opened = openKeyspace(url, site.folder);
      return { ...opened, check: async () => void (await opened.primaries()), scrub: undefined };
    });
    const [self] = (await keyspace.onPrimaries("acl", "whoami")).map(String);
    const versions = await ofEachNode(keyspace, "server", "redis_version");
    if (self === undefined || versions.some((version) => version < 7)) {
      throw new Refusal(`${keyspace.name}: the redis-logins profile needs Redis 7 or later`);
    }

    const { login, password, rights, connections } = userParts(keyspace, self);
    const savings = () => savingsOf(keyspace, rewriteConfig);
    const server = {
      store: keyspace,
      schemes,
      self,
      logins: () => users(keyspace),
      login: {
        ...login,
        async rehearse() {
          await login.rehearse?.();
          for (const { command } of await savings()) if (command) await mayRun(keyspace, self, ...command);
        },
      },
      password,
      connections,
      rights: { rules: rights },
    };
    return partsOf(site, server, {
      exposures: [
        async () => notSaved(site.name, await savings()),
        {
          outlives: ["session"],
          async find() {
            const counts = await ofEachNode(keyspace, "replication", "connected_slaves");
            const count = counts.reduce((sum, each) => sum + each, 0);
            return replicas(count, "Users are not replicated, so each keeps its own, and their connections.");
          },
        },
      ],
      // This runs after every edit and on every rerun, so a save that has failed is tried again and never forgotten.
      async invalidate(ids) {
        // A closed user has no password, nor has one that was just restored. Cutting connections changes no user.
        const named = (await nodeUsers(keyspace)).filter(({ name }) => ids.includes(name));
        if (named.some(({ isOn, passwords }) => !isOn || passwords.length === 0)) await save(await savings());
      },
      newPassword: "From an administrator: ACL SETUSER USER >PASSWORD, and then ACL SAVE or CONFIG REWRITE.",
    });
  },
};

async function ofEachNode(keyspace: Keyspace, section: string, field: string): Promise<number[]> {
  const values = (await keyspace.primaries()).map((node) => info(node, section, field));
  return (await Promise.all(values)).map((value) => Number.parseInt(value, 10));
}
