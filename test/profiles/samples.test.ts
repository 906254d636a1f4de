// Source names and fingerprints are stored in users' journals, so a line of golden/ may be added but never changed.
import { describe, expect, test } from "vitest";
import { profiles } from "../../src/apps/registry.ts";
import { proxmoxSite } from "../support/pveum/site.ts";
import { JOURNAL_KEY, SAMPLES, sample } from "../support/samples.ts";

/** A link to an identity provider keeps the verdict open, so the samples have none. */
const PROVIDER_LINKS = {
  authjs: "insert into Account (userId, type, provider, providerAccountId) values ('2', 'oidc', 'google', 'g2')",
  "better-auth": "insert into account values ('g2', 'g2', 'google', '2', 'access', 'refresh', null, '2020-01-01')",
  gitea: `insert into external_login_user values ('g2', 2, 1, 'google', 'access');
    insert into user_open_id values (2, 2, 'https://alice.example.test', 0)`,
};

/** One line for each source, with the fingerprints of what the account holds there. */
function holdingsIn({ json }) {
  const [{ steps, holdings }] = json.apps[0].targets;
  const fingerprintsIn = (name) => holdings.filter(({ source }) => source === name).map((each) => each.fingerprint);
  const lines = steps.map(({ source, kind }) => `${[source, kind, ...fingerprintsIn(source).sort()].join(" ")}\n`);
  return lines.sort().join("");
}

describe.each(Object.keys(SAMPLES))("%s", (profile) => {
  const { person, bystander, verdict } = SAMPLES[profile];
  test("keeps its source names and fingerprints", async () => {
    const inspected = await sample(profile, { sql: PROVIDER_LINKS[profile] }).look("inspect", person);
    await expect(holdingsIn(inspected)).toMatchFileSnapshot(`golden/${profile}.txt`);
  });

  test("closes alice, and leaves malice as she was", async () => {
    const { change, look, malicesRows } = sample(profile);
    const holdings = async () => holdingsIn(await look("inspect", bystander));
    const before = [malicesRows(), await holdings()];
    const { status, json, output } = await change("offboard", person);
    expect([status, json.verdict], output).toEqual([verdict === "closed" ? 0 : 1, verdict]);
    expect([malicesRows(), await holdings()]).toEqual(before);
  });
});

test("proxmox keeps its source names and fingerprints", async () => {
  const { node, run } = proxmoxSite();
  node.env.SESSCTL_JOURNAL_KEY = JOURNAL_KEY;
  await expect(holdingsIn(await run("inspect", "alice@pve"))).toMatchFileSnapshot("golden/proxmox.txt");
});

test("no profile is left out", () => {
  // These have no sample: the live tests run them against real servers.
  const servers = ["ldap", "linux", "mysql-logins", "postgres-logins", "redis-logins"];
  expect([...Object.keys(SAMPLES), "custom", "proxmox", ...servers].sort()).toEqual(Object.keys(profiles).sort());
});
