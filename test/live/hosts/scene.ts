// A test host with a config for it, and the built command.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { sessctl } from "../../support/cli.ts";
import { tempFolder } from "../../support/process.ts";
import { startHost } from "../support/host.ts";

export function configured(apps) {
  const cwd = tempFolder("config");
  writeFileSync(join(cwd, "sessctl.yaml"), stringify({ version: 1, apps }), { mode: 0o600 });
  const look = (...args: string[]) => sessctl([...args, "--json"], { cwd });
  return { cwd, look, change: (...args: string[]) => look(...args, "--yes", "--settle", "0s") };
}

export async function ownHost(options = {}) {
  const host = await startHost(options);
  onTestFinished(host.stop);
  return host;
}

/** alice is uid 1002, and malice 10021. */
export async function scene(options = {}, flags = "") {
  const host = await ownHost(options);
  const alice = await host.addUser("alice", `-u 1002 ${flags}`);
  const malice = await host.addUser("malice", `-u 10021 ${flags}`);
  /** All that the host keeps about an account. */
  const stateOf = (name: string) =>
    host.sh(`getent passwd ${name}; getent shadow ${name}; id ${name}; sudo -l -U ${name}; crontab -u ${name} -l 2>&1 || true
      cd ~${name}/.ssh; stat -c '%n %U %G %a' *; cat *`);
  return { host, alice, malice, stateOf, ...configured({ web: host.entry }) };
}

/** The exposures of a result, by their ids without the app, the account and any pid or fingerprint. */
export function exposuresIn({ json, output }): string[] {
  expect(json.verdict, output).not.toBe("unknown");
  const all = json.apps.flatMap(({ targets }) => targets.flatMap(({ exposures }) => exposures));
  return all.map(({ id }) => id.split("/")[1]).sort();
}
