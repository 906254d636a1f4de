import Database from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import type { LiveApp } from "../support/app.ts";
import { initConfig } from "../support/init.ts";
import { startDjango } from "./apps/django.ts";
import { configOf } from "./apps/gitea/checks.ts";
import { startGitea } from "./apps/gitea.ts";
import { expectAllWork, offboard, run, signedIn } from "./support/prove.ts";

/** Disables alice as an administrator would, and replays the credential behind each source to test what audit says. */
async function proveAudit(app: LiveApp, config: string, disable: string, credentials: Record<string, string>) {
  const [own, others] = [await signedIn(app, "alice"), await signedIn(app, "malice")];
  const audit = async () => {
    const { json, output } = await run(config, "audit");
    for (const secret of [...own, ...others].flatMap(({ secrets }) => secrets)) expect(output).not.toContain(secret);
    expect(json.verdict).not.toBe("unknown");
    return json.findings.filter(({ code }) => /^(disabled|deleted)-|came-back/.test(code));
  };
  expect(await audit()).toEqual([]);

  new Database(app.database.replace("sqlite:", "")).exec(disable).close();
  const findings = await audit();
  expect(findings).toMatchObject([
    { code: "disabled-working", accounts: [{ name: "alice" }] },
    { code: "disabled-dormant", accounts: [{ name: "alice" }] },
  ]);
  for (const [source, credential] of Object.entries(credentials)) {
    const works = await own.find(({ name }) => name === credential).works();
    expect(
      findings.map(({ accounts }) => source in accounts[0].holdings),
      source,
    ).toEqual([works, !works]);
  }

  await offboard(config, "alice");
  expect(await audit()).toEqual([]);
  await expectAllWork(others);
}

test("Django: what an inactive user holds works or not, as audit says", async () => {
  const app = await startDjango();
  onTestFinished(() => app.stop());
  await proveAudit(app, await initConfig([app.folder]), "update auth_user set is_active = 0 where id = 2", {
    sessions: "session",
    "api-tokens": "REST framework token",
    "oauth-access-tokens": "OAuth access token",
    "oauth-refresh-tokens": "OAuth refresh token",
  });
});

test("Gitea: what a barred user holds works or not, as audit says", async () => {
  const app = await startGitea({ database: "sqlite", sessions: "file" });
  onTestFinished(() => app.stop());
  // Gitea makes its sessions folder at the first sign-in.
  await app.signIn("malice");
  await proveAudit(app, await configOf(app), "update user set prohibit_login = 1 where name = 'alice'", {
    sessions: "session",
    "remember-me": "remember-me",
    "access-tokens": "access token",
    "ssh-keys": "SSH key",
    "oauth-grants": "OAuth refresh token",
  });
});
