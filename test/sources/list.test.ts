// The source contract, on `listSource` over a list in memory.
import { StoreError } from "../../src/model/errors.ts";
import { listSource } from "../../src/sources/list.ts";
import { type Specimen, sourceContract } from "./contract.ts";

for (const restorable of [false, true]) {
  sourceContract(`a list of ${restorable ? "grants" : "tokens"}`, { plain: true, restorable }, async () => {
    let stored: Specimen[] = [];
    let isGone = false;
    const source = listSource({
      name: "listed",
      kind: restorable ? "grant" : "token",
      store: { name: "memory", transaction: (work) => work() },
      async list() {
        if (isGone) throw new StoreError("memory: gone");
        return stored.map(({ name, owner, secret, started, expires }) => ({
          owner: owner ?? undefined,
          key: secret,
          label: name,
          startedAt: started * 1000,
          expiresAt: expires === null ? undefined : expires * 1000,
          undo: restorable ? { name, started, expires } : undefined,
        }));
      },
      async remove(entries) {
        stored = stored.filter(({ secret }) => !entries.some(({ key }) => key === secret));
      },
      putBack: restorable
        ? async ({ id }, undo) => {
            if (!stored.some(({ name }) => name === undo.name)) stored.push({ ...undo, owner: id, secret: undo.name });
          }
        : undefined,
    });
    return {
      source,
      add: async (specimens) => stored.push(...specimens),
      honoured: async () => stored.map(({ name }) => name),
      remove: async () => (isGone = true),
    };
  });
}
