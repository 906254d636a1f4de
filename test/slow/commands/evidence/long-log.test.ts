import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { crowd } from "../../../support/crowd.ts";
import { estate } from "../../../support/portal.ts";

function onJournal({ journal }, statement: string) {
  const db = new Database(journal);
  try {
    const prepared = db.prepare(statement);
    return prepared.reader ? prepared.pluck().get() : prepared.run();
  } finally {
    db.close();
  }
}

test("a clean verify logs under 50 bytes a person, and is still on each person's record", async () => {
  const place = crowd(200);
  await place.text(...place.offboard, "--quiet");
  const size = () => onJournal(place, "select sum(length(entry) + length(run) + length(hash)) from sessctl_log");
  const before = size();
  const { run } = (await place.run("verify")).json;
  expect((size() - before) / 200).toBeLessThan(50);

  for (const report of [["last"], [run], ["--from", "leavers.txt"]]) {
    const { people } = (await place.run("report", ...report)).json;
    expect(people.map(({ person }) => person).sort()).toEqual(place.names);
    for (const { accounts } of people) expect(accounts).toMatchObject([{ verification: { run, verdict: "closed" } }]);
  }
  const runsOf = async (user) => (await place.run("log", "--user", user)).json.entries.map((entry) => entry.run);
  expect([(await runsOf("u100")).includes(run), await runsOf("malice")]).toEqual([true, []]);

  place.portal.addToken(150);
  await place.text("verify");
  const { people } = (await place.run("report", "last")).json;
  expect(people.filter(({ status }) => status !== "closed")).toMatchObject([{ person: "u150", status: "open" }]);
});

test("a report checks the log from the run that began the closure, and says so", async () => {
  const place = estate();
  await place.change("offboard", "bob");
  const from = onJournal(place, "select max(seq) + 1 from sessctl_log");
  const contained = (await place.change("contain", "alice")).json.run;
  const offboarded = (await place.change("offboard", "alice")).json.run;
  const { log, people } = (await place.run("report", "last")).json;
  expect([log.from, people[0].runs]).toEqual([from, [contained, offboarded]]);
  expect((await place.text("report", "last")).stdout).toContain(`intact from entry ${from} to`);

  onJournal(place, `update sessctl_log set entry = replace(entry, 'alice', 'alicia') where seq = ${from}`);
  expect((await place.run("report", "last")).json).toMatchObject({ verdict: "unknown", log: { fault: { seq: from } } });
});

test("a report of a run that left an app out reads what earlier runs found there", async () => {
  const place = estate(["portal", "shop"]);
  await place.change("offboard", "bob");
  await place.change("offboard", "alice", "--app", "portal");
  expect((await place.run("report", "last")).json.log.from).toBeUndefined();
});
