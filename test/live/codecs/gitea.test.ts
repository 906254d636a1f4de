import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { decoder } from "../../../src/codecs/formats.ts";
import { exact, text } from "../../codecs/values.ts";
import { passwordOf } from "../../support/app.ts";
import { api, basic, logIn, REDIRECT_URI, SESSION_COOKIE } from "../apps/gitea/credentials.ts";
import { startServer } from "../apps/gitea/server.ts";

test("reads the id and any text from the sessions that Gitea writes", async () => {
  const { url, query, cli, stop } = await startServer({});
  onTestFinished(stop);
  const account = ["--username", "alice", "--email", "alice@example.test", "--password", passwordOf("alice")];
  await cli(["admin", "user", "create", "--admin", ...account]);
  const application = { name: "CI", redirect_uris: [REDIRECT_URI], confidential_client: true };
  const states = fc.sample(fc.oneof(text, fc.string({ minLength: 120, maxLength: 400 })), { seed: 8, numRuns: 40 });

  // Gob changes an integer's width at each of these.
  for (const id of [63n, 64n, 128n, 32_768n, 2n ** 53n + 1n]) {
    await query(`update "user" set id = ${id}`);
    const { client_id } = await api(url, basic("alice"), "POST /user/applications/oauth2", application);
    const browser = await logIn(url, "alice");
    for (const state of states.splice(0, 8).map((middle) => `<${middle}>`)) {
      // The consent page keeps the request in the session.
      const request = { client_id, redirect_uri: REDIRECT_URI, response_type: "code", state };
      await browser.get(`/login/oauth/authorize?${new URLSearchParams(request)}`);
      const [{ data }] = await query(`select data from session where "key" = '${browser.cookie(SESSION_COOKIE)}'`);
      expect(decoder("gob")(data)).toMatchObject({ uid: exact(id), uname: "alice", state });
    }
  }
});
