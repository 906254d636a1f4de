// The source contract on Proxmox's hand-written sources, with the stand-in's commands run in this process.
import { Cluster } from "../../src/apps/proxmox/cluster.ts";
import { proxmoxSources } from "../../src/apps/proxmox/sources.ts";
import { StoreError } from "../../src/model/errors.ts";
import { acl, token, user } from "../support/pveum/cluster.ts";
import { COMMANDS } from "../support/pveum/commands.js";
import { sourceContract } from "./contract.ts";

const SOURCES = {
  groups: {
    traits: { restorable: true, times: [] },
    add(state, { owner, name }) {
      state.groups.push(name);
      state.users[owner].groups.push(name);
    },
    honoured: ({ users }) => Object.values(users).flatMap(({ groups }) => groups),
  },
  acls: {
    traits: { restorable: true, times: [] },
    add: (state, { owner, name }) => state.acls.push(acl(`/${name}`, "user", owner, "PVEAuditor")),
    honoured: ({ acls }) => acls.map(({ path }) => path.slice(1)),
  },
  "api-tokens": {
    traits: { times: ["expiresAt"] },
    add: (state, { owner, name, secret, expires }) => {
      state.users[owner].tokens[name] = token({ secret, expire: expires ?? 0 });
    },
    honoured: ({ users }) => Object.values(users).flatMap(({ tokens }) => Object.keys(tokens)),
  },
};

for (const [name, { traits, add, honoured }] of Object.entries(SOURCES)) {
  sourceContract(`Proxmox's ${name}`, { plain: true, alwaysOwned: true, ...traits }, async () => {
    const state = { realms: {}, groups: [], users: {}, acls: [] };
    let isGone = false;
    const run = async ({ command, args = [], options }) => {
      if (isGone) throw new StoreError("pveum: no quorum");
      const { args: names = [], run } = COMMANDS[command];
      return run(state, { ...options, ...Object.fromEntries(names.map((name, at) => [name, args[at]])) });
    };
    const cluster = new Cluster({ name: "pveum", transaction: (work) => work(), read: run, write: run });
    const source = proxmoxSources(cluster).find((each) => each.name === name);
    return {
      source: {
        ...source,
        // An ACL's label has its role too.
        async *scan(query) {
          for await (const entry of source.scan(query)) yield { ...entry, label: entry.label.split("/").at(-1) };
        },
      },
      async add(specimens) {
        for (const specimen of specimens) {
          state.users[specimen.owner] ??= user();
          add(state, specimen);
        }
      },
      honoured: async () => honoured(state),
      remove: async () => (isGone = true),
    };
  });
}
