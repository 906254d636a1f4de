import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { dueAndLater } from "../../../src/commands/roster/employment.ts";
import { readRoster } from "../../../src/commands/roster/read.ts";
import { tempFolder } from "../../support/process.ts";

const file = join(tempFolder("roster"), "leavers.csv");

async function read(content, options = {}) {
  writeFileSync(file, content);
  const { due, later } = dueAndLater(await readRoster(file, options), "2026-06-15");
  return [due, later].map((rows) => rows.map(({ name, leavesOn }) => (leavesOn ? `${name} ${leavesOn}` : name)));
}

test.for([
  "alice\nbob",
  "\ufeff alice \r\n\r\n# since March\r\nbob\u00a0\r\n",
  "alice\rbob\r",
  "Username\nalice\nbob\nalice\n",
  "Leavers, June 2026\n\nLOGIN\nalice\nbob\n",
  "Leavers, June 2026\nName;User Name\nSmith, A;alice\n;\nB;bob\n",
  "Name\tlogin\t\nA\talice\t\nName\tlogin\t\nB\tbob\t\nTotal\t2\t\n",
  'sep=,\n,,\n,"name", "user_name"\n,"Smith; A", "alice"\n,"two\nlines","bob"\n',
  "login,manager e-mail\nalice,boss@example.test\nbob,boss@example.test\n",
])("%j names alice and bob", async (content) => {
  expect(await read(content)).toEqual([["alice", "bob"], []]);
});

test("a login that looks like a heading is a name, further down a plain list", async () => {
  expect(await read("alice\nmail\nAlice S <a@example.test>\n")).toEqual([["alice", "mail", "a@example.test"], []]);
});

test.for([
  ["2026-06-15", "2026-07-03"],
  ["2026/6/15", "2026-07-03T17:00:00Z"],
  ["15.06.2026", "3.7.26"],
  ["15/06/2026", "03/07/2026"],
  ["6/15/2026 5:00 PM", "7/3/2026"],
  ["15-Jun-26", '"Friday, July 3rd, 2026"'],
  ["46188", "20260703"],
  ["2026-06-15-08:00", "2026-07-03+02:00"],
  ["15. Juni 2026", "3 juillet 2026"],
  ["15 de junio de 2026", "2026年7月3日"],
])("the dates %s and %s are today and later", async ([today, later]) => {
  expect(await read(`email,Leaving Date\na@x,${today}\nb@x,${later}\n`)).toEqual([
    ["a@x 2026-06-15"],
    ["b@x 2026-07-03"],
  ]);
});

test.for([
  ["login,last day\nalice,2026-01-01\nbob,03/07/2026\n", /row 3: "03\/07\/2026" is ambiguous.*--date-order/],
  ["login,last day\na,15/06/2026\nb,06/15/2026\nc,03/07/2026\n", /row 4: .* is ambiguous/],
  ["login,last day\nalice,31.02.2026\n", /row 2: "31.02.2026" is not a date/],
  ["login,effective\nalice,2026-09-01\n", /row 2: .* --date-column "effective"/],
  ["email,work email\na@x,b@x\n", /"email" and "work email". Choose one with --column/],
  ["first,last\nAlice,Smith\n", /--column. Its first row is: first, last/],
  ["name,email\nAlice,\n", /row 2: "Alice" has no name or address/],
  ["name,email\nSmith, Alice,a@x\n", /row 2: it has more cells/],
  ['name,email\n"Alice,a@x\nBob,b@x\n', /row 2: a quotation mark/],
  ["email\n\n", /names nobody/],
  ["", /names nobody/],
  [Buffer.from("alice", "utf16le"), /neither text nor/],
  [Buffer.from("login\njürgen", "latin1"), /row 2: .* --encoding windows-1252/],
  ["a\n".repeat(100_002), /limit of 100000 rows/],
  ["a".repeat(11 << 20), /limit of 10 MiB/],
])("doubt is an error that names its cause (%#)", async ([content, message]) => {
  await expect(read(content)).rejects.toThrow(message);
});

test("flags settle the doubt", async () => {
  expect(
    await read("Konto;Stichtag\nalice;03/07/2026\n", { column: "konto", dateColumn: "stichtag", dateOrder: "mdy" }),
  ).toEqual([["alice 2026-03-07"], []]);
  expect(await read("Smith,alice,2027-01-01\n", { column: "2", dateColumn: "none" })).toEqual([["alice"], []]);
});
