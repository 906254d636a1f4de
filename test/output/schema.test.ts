import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { expect, onTestFinished, test } from "vitest";
import { commandNames } from "../../src/cli/program.ts";
import { outputJsonSchema } from "../../src/output/schema.ts";
import { sessctl } from "../support/cli.ts";
import { startDemo } from "../support/demo.ts";
import { outputChecker } from "../support/schema.ts";

test("the published schema is up to date; `npx vitest run test/output/schema -u` rewrites it", async () => {
  await expect(`${JSON.stringify(outputJsonSchema(), undefined, 2)}\n`).toMatchFileSnapshot(
    "../../docs/output.schema.json",
  );
});

test("commands import only the results' types, so the build holds none of their schemas", () => {
  const dist = join(import.meta.dirname, "../../dist");
  const maps = readdirSync(dist).filter((name) => name.endsWith(".cjs.map"));
  const bundled = maps.flatMap((name) => JSON.parse(readFileSync(join(dist, name), "utf8")).sources);
  expect(bundled).toContain("../src/model/env.ts");
  expect(bundled).not.toContain("../src/model/schema.ts");
});

test("every command's real output is valid, and has no field that the schema leaves out", {
  timeout: 240_000,
}, async () => {
  const app = await startDemo();
  onTestFinished(() => app.stop());
  const input = (await app.signIn("alice")).flatMap(({ secrets }) => secrets).join("\n");
  await app.signIn("malice");
  writeFileSync(
    join(app.folder, "leavers.csv"),
    `login,leaving date\nalice,${new Date().toISOString().slice(0, 10)}\nbob,2099-01-01\n`,
  );
  writeFileSync(join(app.folder, "later.csv"), "login,leaving date\nbob,2099-01-01\n");
  writeFileSync(
    join(app.folder, "list.yaml"),
    "version: 1\nname: drill\nsteps:\n  - { id: check, name: Check, sessctl: [verify] }\n",
  );
  const quickly = "--yes --settle 0s";
  const lines = [
    `init --database ${app.database} --config drafted.yaml`,
    "doctor",
    "inspect alice",
    "probe portal",
    "whose --revoke --dry-run",
    "offboard alice --dry-run",
    `offboard --from leavers.csv --scrub --ticket HR-1 --reason left ${quickly}`,
    `offboard --from later.csv ${quickly}`,
    `contain malice --since 1h ${quickly}`,
    `restore malice --email malice@example.test ${quickly}`,
    `revoke --all ${quickly}`,
    "verify",
    "accept portal/administrator --reason known --until 1d",
    "link bob --not portal=malice",
    "purge",
    "clock",
    "audit",
    "review --all",
    "changes --since 1h",
    `checklist list.yaml ${quickly}`,
    "log",
    "log verify",
    "report last",
    "report --from leavers.csv",
    "profile list",
    "profile show gitea",
    "profile test authjs",
    "demo",
    "completion bash",
  ];
  const undescribed = outputChecker(outputJsonSchema({ strict: true }));
  const isValid = addFormats(new Ajv2020({ allowUnionTypes: true })).compile(outputJsonSchema());
  const run = async (line: string) => {
    const { json } = await sessctl([...line.split(" "), "--json"], {
      cwd: app.folder,
      ...(line.startsWith("whose") && { input }),
    });
    expect([undescribed(json), isValid(json)], line).toEqual([[], true]);
    return json;
  };
  const seen = new Set();
  for (const line of lines) {
    const { command, error, ...rest } = await run(line);
    expect(error, line).toBeUndefined();
    expect([isValid({ command, ...rest, later: 1 }), isValid({ schema: 1, command })], line).toEqual([true, false]);
    seen.add(command);
  }
  expect(new Set([...seen].map((command) => command.split(" ")[0]))).toEqual(new Set(commandNames));
  for (const line of ["inspect nobody", "audit --fail-on nonsense"]) expect((await run(line)).error.status).toBe(2);
});
