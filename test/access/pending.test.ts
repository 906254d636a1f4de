import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { estate, isClosed, seconds } from "../support/portal.ts";

test("a pending name is not applied to somebody who has taken it since", async () => {
  const { apps, change } = estate(["portal", "wiki"]);
  const { portal, wiki } = apps;
  wiki.sql("update users set username = 'other', email = 'other@example.test' where id = 2");
  renameSync(wiki.folder, `${wiki.folder}.away`);
  expect((await change("offboard", "alice")).status).toBe(3);
  renameSync(`${wiki.folder}.away`, wiki.folder);
  wiki.addUser(30, "alice", ["staff"], "newcomer@example.test");
  wiki.sql("update users set created_at = ? where id = 30", seconds(1));
  const others = () => [wiki.stateOf(30), wiki.stateOf(21), portal.stateOf(21)];
  const before = others();

  expect((await change("verify", "--fix")).status).not.toBe(3);
  expect([isClosed(portal, 2), others()]).toEqual([true, before]);
});
