import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { parse, stringify } from "yaml";
import { type Credential, type LiveApp, working } from "../../support/app.ts";
import { sessctl } from "../../support/cli.ts";
import { initConfig } from "../../support/init.ts";
import { tempFolder } from "../../support/process.ts";
import { password as serverPassword } from "../../support/servers/common.ts";
import { proveWhose } from "./whose.ts";

/** Writes a config with these `apps` into a new folder, which will also hold its journal. Returns the file's path. */
export function writeConfig(apps: Record<string, object>): string {
  const config = join(tempFolder("config"), "sessctl.yaml");
  writeFileSync(config, stringify({ version: 1, apps }), { mode: 0o600 });
  return config;
}

/** Runs the built command with `--json` on a config. */
export async function run(config: string, ...args: string[]) {
  const { status, stdout, output } = await sessctl([...args, "--json", "--config", config]);
  if (!stdout.startsWith("{")) throw new Error(`sessctl ${args.join(" ")} printed no JSON:\n${output}`);
  return { status, json: JSON.parse(stdout), output };
}

/** Offboards without asking. The wait for requests in flight is short, unless `args` has its own `--settle`. */
export function offboard(config: string, name: string, ...args: string[]) {
  return run(config, "offboard", name, "--yes", "--settle", "100ms", ...args);
}

/** Signs in, and checks that every credential gets in: a later refusal would otherwise prove nothing. */
export async function signedIn(app: LiveApp, name: string): Promise<Credential[]> {
  const credentials = await app.signIn(name);
  expect(credentials.length).toBeGreaterThan(0);
  await expectAllWork(credentials);
  return credentials;
}

export async function expectAllWork(credentials: Credential[]): Promise<void> {
  expect(await working(credentials)).toEqual(credentials.map(({ name }) => name));
}

/** No credential, and no test server's password, is in these outputs or in the bytes of the config's journal. */
export function expectNoSecrets(config: string, credentials: Credential[], outputs: string[]): void {
  const journal = join(dirname(config), ".sessctl/journal.db");
  const files = [journal, ...[`${journal}-wal`].filter(existsSync)].map((file) => readFileSync(file));
  const places = [...outputs, ...files];
  const leaked = [...credentials, { name: "the server's password", secrets: [serverPassword] }].filter(({ secrets }) =>
    secrets.some((secret) => places.some((place) => place.includes(secret))),
  );
  expect(leaked.map(({ name }) => name)).toEqual([]);
}

export interface Expected {
  /** `closed` by default. */
  verdict?: "closed" | "closing" | "open";
  /** Names of alice's credentials that no store edit ends. */
  survivors?: string[];
  /** Those that work once the account is switched on again. By default the same. */
  survivorsOnceEnabled?: string[];
  /** What sessctl is to call alice, where the app has no login names. */
  user?: string;
  /** Credentials that `whose` cannot find in this set-up. */
  notLookedUp?: string[];
  /** More arguments for `offboard`. */
  args?: string[];
}

/**
 * The proof that every profile passes. Alice and malice sign in to each app, one command offboards alice, and every
 * credential is replayed, before and after an administrator switches her account on again. She is left switched on,
 * with a dead password. Resolves to what `inspect` (beforehand) and `offboard` printed, and to the credentials.
 */
export async function proveOffboarding(apps: LiveApp | LiveApp[], config: string, expected: Expected = {}) {
  const { verdict = "closed", survivors = [], survivorsOnceEnabled = survivors, user = "alice", args = [] } = expected;
  const alice: Credential[] = [];
  const malice: Credential[] = [];
  for (const app of [apps].flat()) {
    alice.push(...(await signedIn(app, "alice")));
    malice.push(...(await signedIn(app, "malice")));
  }

  const inspected = await run(config, "inspect", user);
  expect(inspected.status, inspected.output).toBe(0);

  const canBeFound = ({ name }: Credential) => !expected.notLookedUp?.includes(name);
  const proveRevoked = await proveWhose(config, alice.filter(canBeFound), malice.filter(canBeFound));

  const offboarded = await offboard(config, user, ...args);
  expect(offboarded.json.verdict, offboarded.output).toBe(verdict);
  expect(offboarded.status, offboarded.output).toBe(verdict === "closed" ? 0 : 1);
  const verified = await run(config, "verify", user);
  expect(verified.json.verdict, verified.output).toBe(verdict);
  const lookedUp = await proveRevoked(survivors);
  expect(await working(alice), "after offboarding").toEqual(survivors);

  for (const app of [apps].flat()) await app.reEnable("alice");
  expect(await working(alice), "once switched on again").toEqual(survivorsOnceEnabled);
  await expectAllWork(malice);

  expectNoSecrets(config, [...alice, ...malice], [inspected.output, offboarded.output, verified.output, ...lookedUp]);
  return { inspected: inspected.json, offboarded: offboarded.json, alice, malice };
}

/** Somebody who has been restored and given a password makes every credential again. `verify --fix` must leave them all. */
export async function proveIssuedAgain(app: LiveApp, config: string, name: string): Promise<void> {
  const again = await signedIn(app, name);
  const fixed = await run(config, "verify", "--fix", "--yes", "--settle", "0s");
  expect(fixed.json.verdict, fixed.output).not.toBe("unknown");
  await expectAllWork(again);
}

/** The commands that only read see all of the app, and know its administrator. */
export async function proveReadings(config: string, admin: string): Promise<void> {
  const doctor = await run(config, "doctor");
  expect(doctor.status, doctor.output).toBe(0);
  for (const command of ["audit", "review"]) {
    const { status, output } = await run(config, command);
    expect(status, output).toBeLessThan(2);
    expect(output).toContain(`"${admin}"`);
  }
  expect((await run(config, "inspect", admin)).json.apps[0].targets[0].account.admin).toBe(true);
}

/** `init` names this profile from the app's folder and from its database alone. Resolves to the first config. */
export async function proveRecognised(app: LiveApp, profile: string, ...args: string[]): Promise<string> {
  const configs = [await initConfig([app.folder, ...args]), await initConfig(["--database", app.database])];
  for (const config of configs) {
    expect(Object.values(parse(readFileSync(config, "utf8")).apps)).toMatchObject([{ profile }]);
  }
  return configs[0];
}

/** Runs a command that changes something, without asking or waiting. It must succeed. */
export async function succeed(config: string, ...args: string[]) {
  const result = await run(config, ...args, ...(args[0] === "purge" ? [] : ["--yes", "--settle", "0s"]));
  expect(result.status, result.output).toBe(0);
  return result;
}
