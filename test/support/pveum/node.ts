import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { exampleCluster, PASSWORD } from "./cluster.ts";
import { permissions } from "./permissions.js";
import { hashOf, load, save } from "./state.js";

const TICKET_LIFE_MS = 7_200_000;
const TICKET_SKEW_MS = 300_000;

/**
 * A pretend Proxmox VE node: stand-ins for `pveum` and `ssh`, and Proxmox's rules for who gets in.
 * Pass `env` to the command under test, so that it finds both on its PATH.
 */
export function startProxmox(cluster = exampleCluster()) {
  const folder = mkdtempSync(join(tmpdir(), "sessctl-pve-"));
  const file = join(folder, "state.json");
  const log = join(folder, "calls.jsonl");
  save(file, cluster);
  writeFileSync(log, "");
  const state = () => load(file);

  function edit(change) {
    const next = state();
    change(next);
    save(file, next);
  }

  return {
    folder,
    env: { PATH: `${installPrograms(folder)}:${process.env.PATH}` },
    state,
    /**
     * Changes the node behind pveum's back. `quorum = false` fails every write, `failing = WORD` the writes with that
     * argument, and `reachable = false` every ssh.
     */
    edit,
    /** The arguments of each run so far. */
    calls(program: "pveum" | "ssh" = "pveum"): string[][] {
      const lines = readFileSync(log, "utf8").split("\n").filter(Boolean);
      return lines.map((line) => JSON.parse(line)).flatMap((call) => (call.program === program ? [call.argv] : []));
    },
    permissions: (id: string) => permissions(state(), id),
    signIn: (userid: string, issuedAt = Date.now()) => credentials(state, userid, issuedAt),
    reEnable: (userid: string) => edit(({ users }) => Object.assign(users[userid], { enable: 1, expire: 0 })),
    stop: () => rmSync(folder, { recursive: true, force: true }),
  };
}

function installPrograms(folder) {
  const bin = join(folder, "bin");
  mkdirSync(bin);
  for (const name of ["pveum", "pvesh", "ssh"]) {
    const script = join(import.meta.dirname, `${name}.js`);
    writeFileSync(join(bin, name), `#!/bin/sh\nexec "${process.execPath}" "${script}" "${folder}" "$@"\n`, {
      mode: 0o755,
    });
  }
  return bin;
}

/** A ticket, the password and each API token. `works(now)` says whether it would authenticate at that time. */
function credentials(state, userid, issuedAt) {
  const current = (entry, now) => entry !== undefined && (entry.expire === 0 || entry.expire * 1000 >= now);
  const credential = (name, secrets, accepted) => ({
    name,
    secrets,
    async works(now = Date.now()) {
      const user = state().users[userid];
      return current(user, now) && user.enable === 1 && accepted(user, now);
    },
  });
  const { tokens, keys, password } = state().users[userid];
  return [
    // Only a ticket's signature and age are checked: a new password does not end it, and re-enabling revives it.
    credential("ticket", [], (_, now) => now - issuedAt > -TICKET_SKEW_MS && now - issuedAt < TICKET_LIFE_MS),
    credential("password", [PASSWORD, password, keys].filter(Boolean), (user) => user.password === hashOf(PASSWORD)),
    ...Object.entries(tokens).map(([name, { secret }]) =>
      credential(
        `token ${name}`,
        [secret],
        (user, now) => current(user.tokens[name], now) && user.tokens[name].secret === secret,
      ),
    ),
  ];
}
