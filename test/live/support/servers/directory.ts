// What tests do in any LDAP directory: bind as somebody, edit and read entries, and fight back over an open connection.
import { setTimeout as sleep } from "node:timers/promises";
import { Attribute, Change, type Client } from "ldapts";

export function edit(client: Client, dn: string, operation: "add" | "replace" | "delete", attributes: object) {
  const changes = Object.entries(attributes).map(
    ([type, values]) => new Change({ operation, modification: new Attribute({ type, values: [values].flat() }) }),
  );
  return client.modify(dn, changes);
}

/** Repeats the moves, whether they work or not, until it is stopped. `stop` gives the number that worked. */
export function fightBack(...moves: (() => Promise<unknown>)[]) {
  let [isOver, worked] = [false, 0];
  const fight = (async () => {
    while (!isOver) {
      for (const move of moves) await move().then(() => worked++, Boolean);
      await sleep(5);
    }
  })();
  return {
    async stop() {
      isOver = true;
      await fight;
      return worked;
    },
  };
}

export async function directoryClient(newClient: () => Client, adminDn: string, adminPassword: string) {
  const clients: Client[] = [];
  /** A connection that stays bound until it is unbound, or the server stops. */
  async function bind(dn: string, password: string) {
    const client = newClient();
    clients.push(client);
    await client.bind(dn, password).catch(async (error) => {
      await client.unbind();
      throw error;
    });
    return client;
  }
  const admin = await bind(adminDn, adminPassword);
  return {
    admin,
    bind,
    async canBind(dn: string, password: string) {
      try {
        await (await bind(dn, password)).unbind();
        return true;
      } catch (error) {
        if (error.code !== 49) throw error;
        return false;
      }
    },
    async read(dn: string, attribute: string) {
      const { searchEntries } = await admin.search(dn, { scope: "base", attributes: [attribute] });
      return [searchEntries[0][attribute]].flat();
    },
    close: () => Promise.allSettled(clients.map((client) => client.unbind())),
  };
}
