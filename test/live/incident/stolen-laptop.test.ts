// A thief with an administrator's cookies in WordPress, Gitea and Django, against the checklist and restore.
import { afterAll, beforeAll, expect, test } from "vitest";
import { working } from "../../support/app.ts";
import { sessctl } from "../../support/cli.ts";
import { initConfig } from "../../support/init.ts";
import { type DjangoApp, startDjango } from "../apps/django.ts";
import { type LiveGitea, startGitea } from "../apps/gitea.ts";
import { startWordPress, type WordPress } from "../apps/wordpress.ts";
import { expectAllWork, expectNoSecrets, run, signedIn } from "../support/prove.ts";
import { ALLAUTH, OWNER, robDjango, robGitea, robWordPress, SECOND, THIEF } from "./thief.ts";

let blog: WordPress, git: LiveGitea, shop: DjangoApp;
beforeAll(async () => {
  [blog, git, shop] = await Promise.all([startWordPress(), startGitea(), startDjango({ settings: ALLAUTH })]);
});
afterAll(() => Promise.all([blog, git, shop].map((app) => app?.stop())));

const QUICKLY = ["--yes", "--settle", "100ms"];
const MANUAL = ["identity-provider", "device", "saved-secrets", "review"];

test("the thief loses every way in, the owner gets back in, and the report has all that he added", async () => {
  const malice = (await Promise.all([blog, git, shop].map((app) => signedIn(app, "malice")))).flat();
  const config = await initConfig([blog.folder, "--name", "blog"]);
  await initConfig([git.folder, "--name", "git"], config);
  await initConfig([shop.folder, "--name", "shop"], config);
  const outputs: string[] = [];
  const expecting = async (status: number, ...args: string[]) => {
    const result = await run(config, ...args);
    outputs.push(result.output);
    expect(result.status, result.output).toBe(status);
    return result;
  };
  await expecting(0, "review");
  // The apps keep whole seconds.
  const since = new Date(Math.ceil(Date.now() / 1000) * 1000);
  await expect.poll(() => Date.now() > since.getTime(), { timeout: 5000 }).toBe(true);

  const thefts = await Promise.all([robWordPress(blog), robGitea(git), robDjango(shop)]);
  const ways = thefts.flatMap(({ ways }) => ways);
  await expectAllWork(ways);
  for (const theft of thefts) expect(await theft.forgotPassword()).toContain(THIEF);

  // The owner's address is no longer the main one anywhere, and WordPress has forgotten it.
  const vars = ["--var", `user=${OWNER}`, "--var", `since=${since.toISOString()}`];
  const first = await expecting(1, "checklist", "stolen-laptop", ...vars, ...QUICKLY);
  const contain = first.json.steps[0];
  expect([contain.verdict, await working(ways)]).toEqual(["open", Array(3).fill("administrator")]);
  expect(contain.output).toContain("mallory");

  await expecting(0, "offboard", "mallory", "--since", since.toISOString(), ...QUICKLY);
  // It is older than the theft, but an administrator can read its secret.
  await expecting(0, "accept", "shop/ownerless-oauth-client/1/2", "--reason", "it has a new secret");
  const confirmed = MANUAL.map((id) => `--confirm=${id}`);
  await expecting(0, "checklist", "stolen-laptop", "--resume", first.json.run, ...confirmed, ...QUICKLY);

  expect((await expecting(2, "restore", "alice", ...QUICKLY)).output).toContain(THIEF);
  await expecting(0, "restore", "alice", "--email", OWNER, ...QUICKLY);
  expect(await working(ways)).toEqual([]);
  for (const theft of thefts) {
    expect(await theft.forgotPassword()).toEqual([OWNER]);
    expect(await theft.ownerGetsIn()).toBe(true);
  }
  await expectAllWork(malice);
  expect(await git.inconsistencies()).toEqual([]);

  const [alice] = (await expecting(0, "report", contain.run)).json.people;
  const added = ({ account, held, exposures }) => [
    ...account.emails,
    ...held.filter(({ takenAt }) => takenAt).map(({ kind, label, source }) => `${kind} ${label ?? source}`),
    ...exposures.flatMap(({ summary }) => (summary.includes("mallory") ? "mallory" : [])),
  ];
  const inAll = [THIEF, "mallory"];
  expect(Object.fromEntries(alice.accounts.map((each) => [each.app, added(each)]))).toEqual({
    blog: expect.arrayContaining([...inAll, "token backdoor"]),
    git: expect.arrayContaining([...inAll, "token backdoor", "factor totp", `further-address ${SECOND}`]),
    shop: expect.arrayContaining([...inAll, "token api-tokens", "factor totp", `further-address ${SECOND}`]),
  });
  expect(alice.manualSteps.map(({ id, done }) => [id, done])).toEqual(MANUAL.map((id) => [id, true]));
  const page = await sessctl(["report", contain.run, "--format", "html", "--config", config]);
  expectNoSecrets(config, ways, [...outputs, page.output]);
});
