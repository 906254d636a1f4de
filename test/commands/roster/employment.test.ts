// A list closes only those whose row clearly says that they have left.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { currentStaff, dueAndLater } from "../../../src/commands/roster/employment.ts";
import { readRoster } from "../../../src/commands/roster/read.ts";
import { estate, PEOPLE } from "../../support/portal.ts";
import { tempFolder } from "../../support/process.ts";
import { workbook } from "./workbook.ts";

const TODAY = "2026-06-15";
const file = join(tempFolder("roster"), "list");

function roster(content, options = {}) {
  writeFileSync(file, content);
  return readRoster(file, options);
}
const due = async (content, options) => dueAndLater(await roster(content, options), TODAY).due;
const names = (rows) => rows.map(({ name }) => name);
const STAFF = [["Staff"], [], ["Login", "Leaving date"], ["alice", new Date("2026-06-15")], ["malice", ""]];

test.for([
  ...["", "0000-00-00", "0000-00-00 00:00:00", "-", "N/A", "1900-01-01", "0001-01-01", "31.12.9999", "1/1/1601"].map(
    (none) => `login,Termination date\nalice,2020-12-24\nmalice,${none}`,
  ),
  ...["End of employment", "Austrittsdatum", "Date de départ", "Fecha de baja", "AccountExpirationDate"].map(
    (heading) => `login;${heading}\nalice;24.12.2020\nmalice;`,
  ),
  "login,Status\nalice,Terminated\nmalice,Active\nbob,On leave\ncy,",
  "login,Zustand\nalice,Inaktiv\nmalice,Aktiv",
  "login,Enabled\nalice,False\nmalice,True",
  "login,Terminated\nalice,yes\nmalice,no",
  "login,Status,Employment status\nalice,Inactive,Full-Time\nmalice,Active,Terminated",
  "login,Status,Stichtag\nalice,Left,2020-01-01\nmalice,Left,2027-01-01",
  "login,Last day,Status\nalice,,Terminated\nmalice,2018-03-31,Active\nbob,2027-01-01,Terminated\ncy,,Zorp",
  "login,Hire date,Rehire date,Exit date\nalice,2015-01-01,,2020-12-24\nmalice,2015-01-01,2020-06-01,2018-03-31",
  "login,Last day\nalice,2019-01-01\nAlice,2020-01-01\nmalice,2018-03-31\nMALICE,",
  "email,login,Last day\n,alice,2020-01-01\nm@x,malice,2020-12-01\n,malice,2027-06-30",
  "email,login,Last day\n,alice,2020-01-01\nm@x,,2020-12-01\nm@x,malice,2020-12-01\n,malice,",
  "Employee ID,login,Notes,Ticket\n46999,alice,,HR-2026",
  Buffer.from("\ufefflogin\tLast day\r\nalice\t2020-01-01\r\nmalice\t\r\n", "utf16le"),
  Buffer.from("Name;login;Beschäftigungsende\nJürgen;alice;3. März 2020\nÄnne;malice;", "latin1"),
  workbook({ Staff: STAFF, Empty: [] }),
])("only alice has left (%#)", async (content) => {
  expect(names(await due(content)).map((name) => name.toLowerCase())).toEqual(["alice"]);
});

test.for([
  ["login,Hire date\nalice,2015-01-01\nmalice,2016-01-01", /column "Hire date"/],
  ["login,Alkupäivä\nalice,2015-01-01\nmalice,2016-01-01", /column "Alkupäivä"/],
  ["login,Ultimo giorno\nalice,\nmalice,", /column "Ultimo giorno"/],
  ["login,Gone?\nalice,yes\nmalice,no", /column "Gone\?"/],
  ["login,Effective\nalice,Q3 2027", /column "Effective"/],
  ["login,Notes\nalice,stays until 30.06.2027", /column "Notes"/],
  ["login,Status\nalice,Zorp", /row 2: the status "Zorp"/],
  ["login,Last day,Status\nalice,2020-01-01,Zorp", /row 2: the status "Zorp"/],
  [workbook({ Staff: '<row r="1" hidden="1"><c r="A1" t="str"><v>alice</v></c></row>' }), /hidden rows/],
])("a list in doubt is refused, with no flag that would close everybody (%#)", async ([content, message]) => {
  const error = await due(content).catch((thrown) => thrown);
  expect(error.message).toMatch(message);
  expect(error.message).not.toContain("--");
});

test.for([
  ["login,Durum\nalice,Ayrıldı\nmalice,Çalışıyor", {}],
  ["login,Tình trạng\nalice,đã nghỉ\nmalice,đang làm\nbob,đang làm", {}],
  ["alice,terminated\nmalice,active", { column: "1" }],
])("a status that sessctl cannot read closes nobody: %j", async ([content, options]) => {
  await expect(due(content, options)).rejects.toThrow("it is not clear from column");
});

test("a leave of absence closes nobody", async () => {
  expect(await due("login,Leave date,Return date\nalice,2020-12-01,2099-03-01")).toEqual([]);
  await expect(due("login,Leave type,Leave date\nalice,Parental,2020-12-01")).rejects.toThrow('"Parental"');
});

test("full names under an unknown heading are no status", async () => {
  expect(names(await due("login,Ad Soyad\nalice,Alice Kaya\nbob,Bob Demir"))).toEqual(["alice", "bob"]);
});

test.for(["", "20270630", "46568"])("the hint for an unknown heading leaves the row with %j open", async (date) => {
  const content = `login,Effective\nalice,2020-01-01\nmalice,${date}`;
  await expect(due(content)).rejects.toThrow('add --date-column "Effective"');
  expect(names(await due(content, { dateColumn: "Effective" }))).toEqual(["alice"]);
});

test.for([
  [workbook({ Staff: STAFF, Leavers: [["bob"]] }), /"Staff", "Leavers". Choose one with --sheet/],
  [workbook({ A: " ".repeat(51 << 20) }, { statedSize: 10 }), /limit of 50 MiB/],
  [workbook({ A: '<row r="100002"><c r="A100002"><v>1</v></c></row>' }), /limit of 100000 rows/],
  [workbook({ A: '<row r="9999999999"/>' }), /limit of 100000 rows/],
  [workbook({ A: '<row r="9000"><c r="XFD9000"><v>1</v></c></row>' }), /limit of 5000000 cells/],
  [workbook({ Staff: STAFF }).subarray(0, 300), /cannot be read as an .xlsx/],
])("a workbook is refused with its cause (%#)", async ([content, message]) => {
  await expect(roster(content)).rejects.toThrow(message);
});

test("flags choose the sheet, the encoding and the status", async () => {
  expect(names(await due(workbook({ Staff: STAFF, Leavers: [["bob"]] }), { sheet: "leavers" }))).toEqual(["bob"]);
  expect(names(await due(Buffer.from("jürgen", "latin1"), { encoding: "windows-1252" }))).toEqual(["jürgen"]);
  expect(names(await due("login,Last day,Status\nbob,2020-01-01,Approved", { statusColumn: "none" }))).toEqual(["bob"]);
});

test("a leaver has the end of their last day, and their row's ticket", async () => {
  const [alice] = await due("login,Last day,Ticket\nalice,2020-12-24,HR-7");
  expect(alice).toMatchObject({ leftAt: new Date(2020, 11, 25).getTime() - 1, ticket: "HR-7" });
});

test("a rehire is current staff", async () => {
  const list = await roster("login,Last day,Status\nalice,2020-01-01,Left\nmalice,2018-03-31,Active\nbob,,");
  expect(names(currentStaff(list, TODAY))).toEqual(["malice", "bob"]);
});

test("a whole roster in a workbook closes its leaver, and names a rehire even with --quiet", async () => {
  const { root, text, portal } = estate();
  const left = new Date(Math.floor(Date.now() / 86_400_000 - 1) * 86_400_000);
  const rows = [
    ["Login", "Leaving date", "Status", "Ticket"],
    ["alice", left, "Terminated", "HR-7"],
    ["malice", left, "Active", ""],
    ["bob", "", "Active", ""],
  ];
  writeFileSync(join(root, "staff.xlsx"), workbook({ Staff: rows }));
  const states = () => [PEOPLE.alice, PEOPLE.malice, PEOPLE.bob].map((id) => portal.stateOf(id));
  const [alice, ...others] = states();
  const { status, stdout } = await text("offboard", "--from", "staff.xlsx", "--yes", "--settle", "0s", "--quiet");
  expect(status).toBe(0);
  expect(stdout).toContain("Skipped malice: row 3 says that they left, but the status is Active.");
  expect(states()[0]).not.toEqual(alice);
  expect(states().slice(1)).toEqual(others);
});

test("each row's ticket is in the log and the report, and --ticket serves the rows with none", async () => {
  const { root, run, text, change } = estate();
  writeFileSync(join(root, "leavers.csv"), "Login,Status,Ticket\nalice,Left,HR-7\nbob,Left,\nmalice,Active,HR-8");
  expect((await change("offboard", "--from", "leavers.csv", "--ticket", "HR-1")).json.staying).toBe(1);
  const { entries } = (await run("log")).json;
  const tickets = new Set(entries.filter(({ person }) => person).map(({ person, ticket }) => `${person} ${ticket}`));
  expect([...tickets].sort()).toEqual(["alice HR-7", "bob HR-1"]);
  expect((await text("report", "last")).stdout).toMatch(/ticket HR-7.*ticket HR-1/s);
  expect((await text("report", "--from", "leavers.csv", "--format", "csv")).stdout).toMatch(/\nalice,.*HR-7/);
});

test("a list of bare names says whom it has closed, even with --quiet, and only once", async () => {
  const { root, text, portal } = estate();
  writeFileSync(join(root, "names.csv"), "Login,Department\nalice,Sales");
  const bystander = portal.stateOf(PEOPLE.malice);
  const daily = async () =>
    (await text("offboard", "--from", "names.csv", "--yes", "--settle", "0s", "--quiet")).stdout;
  expect([await daily(), await daily()]).toEqual([expect.stringContaining("alice"), ""]);
  expect(portal.stateOf(PEOPLE.malice)).toEqual(bystander);
});
