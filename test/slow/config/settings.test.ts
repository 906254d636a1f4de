// Every run compares an app's entry with the app's own settings.
import { appendFileSync, copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { differences } from "../../../src/config/evidence/differences.ts";
import { readUsualSettings } from "../../../src/kit/settings/usual.ts";
import { project } from "../../kit/settings/project.ts";
import { sessctl } from "../../support/cli.ts";
import { sessctlOnTerminal } from "../../support/pty.ts";
import { sample } from "../../support/samples.ts";

const manage = (module) => `os.environ.setdefault("DJANGO_SETTINGS_MODULE", "${module}")`;
const guards = (
  more = "",
) => `<?php return ['guards' => ['web' => ['driver' => 'session', 'provider' => 'users'], ${more}],
  'providers' => ['users' => ['driver' => 'database', 'table' => 'users'], 'bots' => ['driver' => 'database', 'table' => 'bots']]];`;
const betterAuth = (more = "") => `import { betterAuth } from "better-auth";
import { admin } from "better-auth/plugins";
import { magic } from "somebody";
export const auth = betterAuth({ emailAndPassword: { enabled: true }, plugins: [admin()], ${more} });`;
const authjs = (more = "") => `import GitHub from "next-auth/providers/github"
import Credentials from "next-auth/providers/credentials"
export default { providers: [GitHub, ${more}] } satisfies NextAuthConfig`;

/** Each app's files. The first names the database. */
const FILES = {
  laravel: { ".env": "DB_DATABASE=app.db\nSESSION_LIFETIME=120\n", artisan: "", "config/auth.php": guards() },
  django: {
    "live.py": "DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': 'app.db'}}\n",
    "manage.py": manage("live"),
  },
  gitea: { "custom/conf/app.ini": "[database]\nDB_TYPE=sqlite3\nPATH=app.db\n[session]\nPROVIDER=db\n" },
  "better-auth": { ".env": "DATABASE_URL=file:./app.db\n", "lib/auth.ts": betterAuth() },
  authjs: {
    ".env": "DATABASE_URL=file:./app.db\n",
    "auth.config.ts": authjs(),
    "auth.ts": `import NextAuth from "next-auth"\nimport config from "./auth.config"\nexport const { auth } = NextAuth({ adapter: make(), ...config })`,
  },
  "express-session": { ".env": "DATABASE_URL=sqlite:app.db\n" },
};

function installed(profile, files = {}) {
  const { cwd, rows, malicesRows } = sample(profile);
  const path = (name) => join(cwd, name);
  const write = (all) => {
    for (const [name, text] of Object.entries(all)) {
      mkdirSync(dirname(path(name)), { recursive: true });
      writeFileSync(path(name), text);
    }
  };
  rmSync(path("sessctl.yaml"));
  write({ ...FILES[profile], ...files });
  const run = (...args) => sessctl(args, { cwd });
  return {
    cwd,
    path,
    write,
    run,
    rows,
    malicesRows,
    edit: (name, from, to) => write({ [name]: readFileSync(path(name), "utf8").replace(from, to) }),
    entry: () => parse(readFileSync(path("sessctl.yaml"), "utf8")).apps.app,
    offboard: (...flags) => run("offboard", "alice@example.test", "--yes", "--settle", "0s", "--json", ...flags),
  };
}

async function initialised(profile, files = {}, ...flags) {
  const app = installed(profile, files);
  const { status, output } = await app.run("init", "--yes", "--name", "app", ...flags);
  expect(status, output).toBe(0);
  return app;
}

const exposureIds = ({ json }) => json.apps[0].targets[0].exposures.map(({ id }) => id);
const backendIds = (run) => exposureIds(run).filter((id) => id.includes("/backend/"));

test.each(Object.keys(FILES))(
  "a database that moved after init makes %s unknown, and purge refuse",
  async (profile) => {
    const app = await initialised(profile);
    const [file] = Object.keys(FILES[profile]);
    expect([app.entry().settings, app.entry().overrides]).toEqual([file, undefined]);
    const before = await app.run("inspect", "alice@example.test", "--json");
    expect(before.status, before.output).toBe(0);
    expect(exposureIds(before).join()).not.toMatch(/undeclared|backend|unproven/);

    const [all, malices] = [app.rows(), app.malicesRows()];
    copyFileSync(app.path("app.db"), app.path("new.db"));
    app.edit(file, "app.db", "new.db");
    expect(await app.run("purge")).toMatchObject({ status: 2, output: expect.stringContaining("new.db") });
    expect(app.rows()).toEqual(all);
    const moved = await app.offboard();
    expect([moved.status, moved.json.apps[0].errors]).toEqual([3, [expect.stringContaining("new.db")]]);
    expect(moved.json.apps[0].targets[0].steps.filter(({ remaining }) => remaining !== 0)).toEqual([]);
    expect(app.malicesRows()).toEqual(malices);
  },
);

describe("a difference", () => {
  test("counts where the old database does not have the person, and in doctor and revoke", async () => {
    const app = await initialised("laravel");
    app.edit(".env", "app.db", "new.db");
    const other = { profile: "django", database: `sqlite:${join(sample("django").cwd, "app.db")}` };
    appendFileSync(app.path("sessctl.yaml"), `  other: ${JSON.stringify(other)}\n`);
    const skipped = await app.run("offboard", "alice", "--yes", "--settle", "0s");
    const revoked = await app.run("revoke", "--user", "alice@example.test", "--sessions", "--yes", "--settle", "0s");
    expect([skipped.status, revoked.status, (await app.run("doctor")).status]).toEqual([3, 3, 3]);
  });

  test("is a lifetime that was raised, and not one that was lowered", async () => {
    const app = await initialised("laravel");
    app.edit(".env", "=120", "=30");
    expect((await app.run("purge", "--dry-run")).status).toBe(0);
    app.edit(".env", "=30", "=43200");
    expect(await app.run("purge")).toMatchObject({ status: 2, output: expect.stringContaining("43200m") });
  });

  test.each([
    ["DB_CONNECTION=pgsql\nDB_PASSWORD=hunter2", "postgres://localhost:5432"],
    ["SESSION_DRIVER=redis\nREDIS_URL=redis://u:hunter2@127.0.0.1:1?database=3", "redis://localhost:1/3"],
    ["DB_URL=mysql://u:hunter2/hunter2@db/shop", "database"],
    [`DB_DATABASE=\${ELSEWHERE}`, "computed at run time"],
  ])("is shown without a password: %s", async (lines, shown) => {
    const app = await initialised("laravel");
    appendFileSync(app.path(".env"), lines);
    const { status, output } = await app.run("doctor", "--json");
    expect([status, output.includes(shown), output.includes("hunter2")], output).toEqual([3, true, false]);
  });

  test("is also a settings file that has gone, or a production file that has appeared", async () => {
    const app = await initialised("express-session");
    app.write({ ".env.production": "DATABASE_URL=postgres://db/shop" });
    expect(await app.run("doctor")).toMatchObject({ status: 3, stdout: expect.stringContaining(".env.production") });
    rmSync(app.path(".env"));
    expect(await app.run("doctor")).toMatchObject({ status: 3, stdout: expect.stringContaining("does not exist") });
  });

  test("that the operator chose at init stands until the settings change again", async () => {
    const inContainer = { ".env": "DB_DATABASE=/container/app.db" };
    const app = await initialised("laravel", inContainer, "--database", "app.db", ".");
    expect(app.entry().overrides).toEqual({ database: "sqlite:/container/app.db" });
    expect((await app.run("purge", "--dry-run")).status).toBe(0);
    app.edit(".env", "app.db", "new.db");
    expect((await app.run("purge", "--dry-run")).status).toBe(2);
  });

  test("is seen in a file of any form, by the database's name", async () => {
    const app = sample("express-session", { entry: { settings: "config.json" } });
    const inspect = (db) => {
      writeFileSync(join(app.cwd, "config.json"), JSON.stringify({ db }));
      return sessctl(["inspect", "alice"], { cwd: app.cwd });
    };
    expect([(await inspect("./app.db")).status, (await inspect("./myapp.db")).status]).toEqual([0, 3]);
  });
});

test.each([
  ["DB_HOST=127.0.0.1\nDB_NAME=shop", "localhost", []],
  ["DB_HOST=db2\nDB_NAME=shop", "localhost", ["database"]],
  ["# DB_NAME=shop\nDB_NAME=store", "localhost", ["database"]],
  ["<?php $pdo = new PDO('mysql:host=db1;dbname=shop');", "db1", []],
  ["<?php $pdo = new PDO('mysql:host=db2;dbname=shop');", "db1", ["database"]],
])("a file with no URL vouches for a server by its host and the database's name: %j", (text, host, keys) => {
  const folder = project({ config: text });
  const declared = { folder, database: `mysql://u:p@${host}/shop`, options: {} };
  expect(differences(readUsualSettings(join(folder, "config")), declared, undefined).map(({ key }) => key)).toEqual(
    keys,
  );
});

test("without settings, doctor prints the line to add and finds no fault in that", async () => {
  const { json } = await sessctl(["doctor", "--json"], { cwd: sample("django").cwd });
  expect(json.apps[0].notes).toEqual([expect.stringContaining("settings: /PATH/TO/settings.py")]);
  expect(JSON.stringify(json.apps[0].findings)).not.toContain("settings");
});

describe("settings that could each be the live ones", () => {
  const production = { ".env.production": "DATABASE_URL=file:./app.db", ".env": "DATABASE_URL=file:./dev.db" };

  test.each([
    ["better-auth", production, ".env.production"],
    ["laravel", { ".env.production": "DB_DATABASE=app.db\nSESSION_LIFETIME=5" }, ".env.production"],
    ["django", { "site/wsgi.py": manage("prod"), "prod.py": "from live import *\nSESSION_COOKIE_AGE = 5" }, "prod.py"],
  ])("are refused with --yes until one is named: %s", async (profile, files, live) => {
    const app = installed(profile, files);
    expect(await app.run("init", "--yes")).toMatchObject({ status: 2, stderr: expect.stringContaining(live) });
    expect((await app.run("init", live, "--yes", "--name", "app")).status).toBe(0);
    expect([app.entry().settings, app.entry().overrides]).toEqual([live, undefined]);
  });

  test("are asked about on a terminal", async () => {
    const app = installed("better-auth", production);
    const run = sessctlOnTerminal(["init", ".", "--name", "app"], { cwd: app.cwd });
    await run.see("Which does the running app use?");
    run.type("\r");
    expect([(await run.end()).status, app.entry().database]).toEqual([0, "sqlite:app.db"]);
  });
});

describe("a backend that was added after init", () => {
  const django = (code) => ({ "live.py": FILES.django["live.py"] + code });
  const stock = `AUTHENTICATION_BACKENDS = ["django.contrib.auth.backends.ModelBackend", "guardian.backends.ObjectPermissionBackend"]
MIDDLEWARE = ["django.contrib.auth.middleware.AuthenticationMiddleware", "shop.ProcessorTiming"]
if os.environ.get("DEBUG"): MIDDLEWARE += ["debug_toolbar.middleware.DebugToolbarMiddleware"]
REST_FRAMEWORK = {"DEFAULT_AUTHENTICATION_CLASSES": ["rest_framework.authentication.TokenAuthentication"]}\n`;

  test.each([
    ["django", django(stock), []],
    ["django", django(`${stock}AUTHENTICATION_BACKENDS += ["shop.ModelBackend"]`), ["shop-modelbackend"]],
    ["django", django(`${stock}MIDDLEWARE.append("shop.AutoLogin")`), ["shop-autologin"]],
    ["django", django('REST_FRAMEWORK = {"DEFAULT_AUTHENTICATION_CLASSES": ("shop.Hmac",)}'), ["shop-hmac"]],
    ["django", django("AUTHENTICATION_BACKENDS = backends()"), ["authentication-backends"]],
    ["laravel", { "config/auth.php": guards("'api' => ['driver' => 'jwt', 'provider' => 'users']") }, ["jwt"]],
    ["laravel", { "config/auth.php": guards("'api' => ['driver' => 'jwt', 'provider' => 'bots']") }, []],
    [
      "gitea",
      { "custom/conf/app.ini": `${Object.values(FILES.gitea)}[service]\nENABLE_REVERSE_PROXY_AUTHENTICATION = true` },
      ["enable-reverse-proxy-authentication"],
    ],
    ["better-auth", { "lib/auth.ts": betterAuth("plugins: [admin(), magic()]") }, ["somebody-magic"]],
    ["authjs", { "auth.config.ts": authjs("Credentials({ async authorize() {} })") }, ["credentials"]],
  ])("is an exposure unless the profile knows it: %s %#", async (profile, files, codes) => {
    const app = await initialised(profile);
    app.write(files);
    const run = await app.offboard();
    expect([backendIds(run), run.json.apps[0].errors]).toEqual([codes.map((code) => `app/backend/${code}`), []]);
  });

  test("is settled by the line that it prints", async () => {
    const app = await initialised("django");
    app.write(django('AUTHENTICATION_BACKENDS = ["shop.ByEmail"]'));
    expect((await app.offboard()).output).toContain("add backend/shop-byemail to apps.app.ignore");
    appendFileSync(app.path("sessctl.yaml"), "    ignore: [backend/shop-byemail]\n");
    expect(backendIds(await app.offboard())).toEqual([]);
  });
});

test("a cookie cache that the code turns on is read, and noticed when it is turned on later", async () => {
  const cached = { "lib/auth.ts": betterAuth("session: { expiresIn: 60 * 60, cookieCache: { enabled: true } }") };
  expect((await initialised("better-auth", cached)).entry().options).toMatchObject({
    cookieCache: true,
    sessionLifetime: "3600s",
  });
  const app = await initialised("better-auth");
  app.write(cached);
  expect((await app.offboard()).json.apps[0].errors).toEqual([expect.stringContaining("cookieCache is true")]);
});
