// What a person sees on a terminal.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { commandNames } from "../../../src/cli/program.ts";
import { fitted } from "../../../src/output/fit.ts";
import { scene } from "../../commands/evidence/scene.ts";
import { sessctl } from "../../support/cli.ts";
import { startDemo } from "../../support/demo.ts";
import { estate, PEOPLE } from "../../support/portal.ts";

const QUICKLY = ["--yes", "--settle", "0s"];

test("no command's text is wider than 80 columns", { timeout: 240_000 }, async () => {
  const [site, demo] = await Promise.all([scene(), startDemo()]);
  onTestFinished(() => demo.stop());
  site.apps.portal.addUser(
    70,
    "maximiliane.von-hohenberg",
    ["編集者と管理者のグループ", "staff"],
    "maximiliane.von-hohenberg@subsidiary.example.test",
  );
  writeFileSync(
    join(site.root, "list.yaml"),
    "version: 1\nname: drill\nsteps:\n  - { id: check, name: Check, sessctl: [verify] }\n",
  );
  const quickly = QUICKLY.join(" ");
  const lines = [
    ...["doctor", "doctor --verbose", "inspect maximiliane.von-hohenberg", "inspect nobody", "audit", "review --all"],
    ...[
      "changes --since 1h",
      "offboard maximiliane.von-hohenberg --dry-run",
      `offboard maximiliane.von-hohenberg --verbose ${quickly}`,
    ],
    ...[`contain malice ${quickly}`, "report last", `restore malice --email malice@example.test ${quickly}`],
    ...[
      `revoke --all ${quickly}`,
      "verify",
      "accept portal/administrator --reason known",
      "link bob --not portal=malice",
    ],
    ...[
      "purge --verbose",
      "clock",
      `checklist list.yaml ${quickly}`,
      "log",
      "log verify",
      "report --from leavers.csv --verbose",
    ],
    ...["profile list", "profile show wordpress", "profile test authjs", "demo", "whose", "probe portal"],
    ...[
      `init --database ${demo.database} --config drafted.yaml --yes`,
      "completion --help",
      "offboard --help",
      "revoke --help",
    ],
  ];
  expect(new Set(lines.map((line) => line.split(" ")[0]))).toEqual(new Set(commandNames));
  for (const line of lines) {
    const cwd = /^(probe|init)/.test(line) ? demo.folder : site.root;
    const { output } = await sessctl(line.split(" "), {
      cwd,
      env: { COLUMNS: "80" },
      ...(line === "whose" && { input: "no-such-token-0123456789" }),
    });
    // One word, such as a path, is never broken, and neither is the YAML that init shows.
    const isWhole = (text: string) =>
      /^ *\S+( \\)?$/.test(text) || (line.startsWith("init") && text.startsWith("    "));
    const tooWide = output
      .split("\n")
      .filter((text) => text.replace(/[\u3000-\u9fff]/g, "..").length > 80 && !isWhole(text));
    expect([output.trim() !== "", tooWide], line).toEqual([true, []]);
  }
});

test("a command that is broken over lines gives the shell the same words", async () => {
  const command = String.raw`sessctl link 'o'\''brien  the second' portal=somebody@example.test 'shop=a b' --not wiki=x`;
  const [words, ...rest] = fitted(`To settle it, run: ${command}`, 40).split("\n");
  const run = async (text: string) => (await execa("sh", ["-c", `sessctl() { printf '[%s]' "$@"; }\n${text}`])).stdout;
  expect([words, rest.length > 1]).toEqual(["To settle it, run:", true]);
  expect(await run(rest.join("\n"))).toBe(await run(command));
});

test("the result has a row for each account, and ends with what needs a person and its command", async () => {
  const site = estate(["portal", "shop"], (config) => {
    config.apps.portal.exposures = {
      sso: { summary: "It signs in elsewhere.", remedy: "Disable it there, then accept this." },
      mail: { note: "Mail is kept." },
    };
    config.apps.shop.exposures = { mail: { note: "Mail is kept." } };
  });
  const { stdout } = await site.text("offboard", "alice", ...QUICKLY);
  const lines = stdout.split("\n");
  expect(lines.slice(2, 5)).toEqual([
    expect.stringMatching(/^portal +alice \(id 2\) +open +login, password, .*session; roles: .*staff/),
    expect.stringMatching(/^shop +alice \(id 2\) +closed +login, /),
    "",
  ]);
  expect(lines).toContain("Note portal, shop: Mail is kept.");
  expect(lines.at(-1)).toBe("    sessctl accept portal/sso/2 --reason TEXT");

  const [again, verbose] = [await site.text("verify", "--app", "shop"), await site.text("verify", "--verbose")];
  expect(again.stdout).not.toMatch(/ 0\b|Mail is kept/);
  expect(verbose.stdout).toMatch(/sessions +0 +0 +0\n.*Note portal, shop: Mail is kept/s);
  expect((await site.text("report", "last")).stdout).toMatch(/ roles: .*staff/);
});

test("revoke --fingerprint says whose it was, and leaves out the other apps", async () => {
  const site = estate(["portal", "shop"]);
  site.apps.shop.addToken(PEOPLE.malice);
  const tokensOf = async (name: string) =>
    (await site.run("inspect", name, "--app", "shop")).json.apps[0].targets[0].holdings.filter(
      ({ kind }) => kind === "token",
    );
  const [hers, others] = [await tokensOf("malice"), await tokensOf("alice")];
  const { stdout } = await site.text("revoke", "--fingerprint", hers.at(-1).fingerprint, ...QUICKLY);
  expect(stdout.split("\n").slice(2, 4)).toEqual([
    expect.stringMatching(/^shop +malice \(id 21\) +closed +1 token$/),
    "",
  ]);
  expect(await tokensOf("alice")).toEqual(others);
  await site.change("offboard", "bob");
  expect((await site.text("verify")).stdout.match(/^\w+ .* closed /gm)).toEqual([
    expect.stringContaining("bob"),
    expect.stringContaining("bob"),
  ]);
});

test("the report of a revocation is open where the run left an account that may be the person's", async () => {
  const site = estate(["portal", "shop"]);
  site.apps.shop.sql("update users set username = 'asmith' where id = 2");
  expect((await site.change("revoke", "--user", "alice")).json.verdict).toBe("open");
  expect(await site.run("report", "last")).toMatchObject({ status: 1, json: { verdict: "open" } });
});

test("an age with no known zone is given as an upper bound", async () => {
  const site = estate(["portal"], (config) => {
    config.apps.portal.sources.keys = {
      kind: "token",
      table: "keys",
      owner: "user_id",
      started: { field: "made", as: "datetime" },
    };
  });
  site.apps.portal.sql("create table keys (secret text primary key, user_id integer, made text)");
  site.apps.portal.sql("insert into keys values ('k', 2, datetime('now', '-1 minute'))");
  expect((await site.text("inspect", "alice")).stdout).toMatch(
    /^keys +\w+ +at most 14h \dm ago.*keys have no known zone/ms,
  );
});
