// How doctor groups the sources that fail.
import { expect, test } from "vitest";
import { reportFailures } from "../../../src/commands/doctor/sources.ts";

test("sources that fail in one store for one reason share a finding", () => {
  const failure = (store, table, cause) => ({
    code: "write",
    source: { name: table, table, store: { name: store } },
    cause,
  });
  const reported = [];
  reportFailures(
    [
      ...["user", "keys"].map((table) => failure("sqlite", table, "/srv is read-only for this user")),
      ...["roles", "api_tokens"].map((table) => failure("postgres", table, `permission denied for table ${table}`)),
      failure("postgres", "sessions", "a trigger refused"),
    ],
    (code, summary) => reported.push([code, summary]),
  );
  expect(reported).toEqual([
    ["write/user", "user cannot be edited: /srv is read-only for this user. Nor can keys."],
    ["write/roles", "roles cannot be edited: permission denied for table roles. Nor can api_tokens."],
    ["write/sessions", "sessions cannot be edited: a trigger refused."],
  ]);
});
