// With no PROVIDER in app.ini, Gitea's release decides where sessions are, and the sessions folder shows which it is.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readSettings } from "../../src/apps/gitea/settings.ts";
import { tempFolder } from "../support/process.ts";

test("the default provider is memory until there is a sessions folder", () => {
  const home = tempFolder("gitea");
  mkdirSync(join(home, "custom/conf"), { recursive: true });
  writeFileSync(join(home, "custom/conf/app.ini"), "[database]\nDB_TYPE = sqlite3\n");
  expect(readSettings(home)?.options.sessionProvider).toBe("memory");
  const sessions = join(home, "data/sessions");
  mkdirSync(sessions, { recursive: true });
  expect(readSettings(home)).toMatchObject({ sessions, options: { sessionProvider: "file" } });
});
