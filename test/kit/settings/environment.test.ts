import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readSettings as betterAuth } from "../../../src/apps/better-auth/settings.ts";
import { recogniser as wordpress } from "../../../src/apps/wordpress/recognise.ts";
import { differences } from "../../../src/config/evidence/differences.ts";
import { readService } from "../../../src/kit/settings/compose/apps.ts";
import { readProject } from "../../../src/kit/settings/compose/project.ts";
import { readUsualSettings } from "../../../src/kit/settings/usual.ts";
import { project } from "./project.ts";
import { manage, samples } from "./samples.ts";

describe("a compose service", () => {
  const readers = [wordpress, { readSettings: samples.gitea.read }].map((recognise) => ({ recognise }));
  const read = (app, db = "ports: ['15432:5432']", files = {}) => {
    const text = `services:\n  app:\n    image: shop\n    ${app}\n  db:\n    image: postgres:17\n    ${db}\n`;
    const folder = project({ "compose.yaml": text, ...files });
    return readService(readProject(join(folder, "compose.yaml")), "app", readers).settings;
  };
  const at = (host) => `environment: ['DATABASE_URL=postgres://u@${host}/shop']`;

  test.each([
    ["db", "ports: ['127.0.0.2:15432:5432/tcp']", "127.0.0.2:15432"],
    ["db:5433", "ports: ['6000-6001:5432-5433']", "127.0.0.1:6001"],
    ["db", "ports: [{ target: 5432, published: 15432 }]", "127.0.0.1:15432"],
    ["pg", "container_name: pg\n    ports: ['[::1]:15432:5432']", "[::1]:15432"],
    ["db", "networks: { back: { ipv4_address: 172.20.0.5 } }", "172.20.0.5:5432"],
    ["host.docker.internal", "", "127.0.0.1:5432"],
    ["db.example.test", "", "db.example.test"],
    ["db", "ports: ['5432']", undefined],
    ["db", "ports: ['15432:5432/udp']", undefined],
    ["localhost", "ports: ['5432:5432']", undefined],
    ["elsewhere", "", undefined],
  ])("reaches %s with %s at %s", (host, db, outside) => {
    expect(read(at(host), db).database).toBe(outside && `postgres://u@${outside}/shop`);
  });

  test.each([
    ["0123", "0123"],
    [`\${PW}`, "from-dot-env"],
    ["$PW", "from-dot-env"],
    [`\${NONE:-\${PW}}`, "from-dot-env"],
    [`a\${PW:+b}$$c`, "ab%24c"],
    [`\${NONE}`, undefined],
    ["", undefined],
  ])("takes the password %s as %s", (written, password) => {
    const app = `env_file: app.env\n    environment:\n      X_DB_HOST: db\n      X_DB_PASSWORD: ${written}`;
    const found = read(app, undefined, { ".env": "PW=from-dot-env", "app.env": "X_DB_NAME=shop\nX_DB_PASSWORD=loses" });
    expect(found.database).toBe(password && `postgres://:${password}@127.0.0.1:15432/shop`);
  });

  test("is laid together from anchors, extends and the override file", () => {
    const found = read("extends: { file: base/app.yaml, service: base }", undefined, {
      "base/app.yaml": "x-a: &a { env_file: app.env }\nservices: { base: { <<: *a } }",
      "base/app.env": "DATABASE_URL=postgres://u@db/shop",
      "compose.override.yaml": "services:\n  db:\n    ports: !override ['25432:5432']",
    });
    expect(found.database).toBe("postgres://u@127.0.0.1:25432/shop");
  });

  test("of the WordPress image needs no file of the site", () => {
    const app = `secrets: [pw]\n    volumes: ['./content:/var/www/html/wp-content']\n    environment:
      WORDPRESS_DB_HOST: db\n      WORDPRESS_DB_USER: wp\n      WORDPRESS_DB_PASSWORD_FILE: /run/secrets/pw
      WORDPRESS_TABLE_PREFIX: a_\n      WORDPRESS_CONFIG_EXTRA: define('MULTISITE', true);`;
    const found = read(app, "ports: ['13306:3306']\nsecrets: { pw: { file: pw.txt } }", {
      "pw.txt": "s\n",
      "content/a": "",
    });
    expect(found.database).toBe("mysql://wp:s@127.0.0.1:13306/wordpress");
    expect(found.options).toEqual({ prefix: "a_", multisite: true, objectCache: "none" });
  });

  test("of Gitea has its variables laid over app.ini", () => {
    const app =
      "volumes: ['./git:/data']\n    environment: [GITEA__database__DB_TYPE=postgres, GITEA__database__HOST=db]";
    const found = read(app, undefined, {
      "git/gitea/conf/app.ini": "WORK_PATH=/data\n[database]\nDB_TYPE=sqlite3\nNAME=git",
    });
    expect(found.database).toBe("postgres://127.0.0.1:15432/git");
  });

  test("is refused by line, without its text, where the file is broken", () => {
    expect(() => read("environment: { A: 'hunter2 }")).toThrow(/^(?!.*hunter2).*compose.yaml, line \d/s);
  });
});

test.each([
  ["DB_NAME=blog\nDB_USER=wp", "mysql://wp@db/blog"],
  ["DB_NAME=old\nDATABASE_URL=mysql://wp:pw@other:3307/blog", "mysql://wp:pw@other:3307/blog"],
])("Bedrock takes %j from its .env", (text, database) => {
  const folder = project({
    ".env": `${text}\nDB_PREFIX=b_`,
    "web/wp-config.php": "<?php require_once dirname(__DIR__) . '/config/application.php';",
    "config/application.php": `<?php use Roots\\WPConfig\\Config;
      Config::define('DB_NAME', env('DB_NAME')); Config::define('DB_USER', env('DB_USER'));
      Config::define('DB_HOST', env('DB_HOST') ?: 'db'); $table_prefix = env('DB_PREFIX') ?: 'wp_';
      if (env('DATABASE_URL')) { $url = (object) parse_url(env('DATABASE_URL'));
        Config::define('DB_NAME', substr($url->path, 1)); Config::define('DB_PASSWORD', $url->pass ?? null);
        Config::define('DB_USER', $url->user); Config::define('DB_HOST', "{$url->host}:{$url->port}"); }`,
  });
  for (const place of ["", "web", "web/wp-config.php"]) {
    expect(samples.wordpress.read(join(folder, place))).toMatchObject({ database, options: { prefix: "b_" } });
  }
});

describe("Django's settings", () => {
  const start = "DATABASES = {'default': {'ENGINE': 'sqlite3', 'NAME': '/dev.db'}}\nHERE = Path(__file__).parent\n";
  const read = (code, files) =>
    samples.django.read(project({ "manage.py": manage, "shop/settings.py": start + code, ...files }));
  const set = (value) => `DATABASES['default']['NAME'] = ${value}`;

  test.each([
    [`if os.getenv('MODE') == 'live' and 'OTHER' not in os.environ:\n  ${set("os.getenv('DB', default='/live.db')")}`],
    [
      `def pick(name, usual='/no.db'):\n  if v := os.getenv(name):\n    return f'/{v}.db'\n  return usual\n${set("pick('MODE')")}`,
    ],
    ["DATABASES['default'].update(dj_database_url.config(env='URL'))\nDATABASES['default']['ATOMIC_REQUESTS'] = True"],
    [
      `try:\n  with (HERE / 'a.json').open() as f:\n    A = json.load(f)\nexcept OSError:\n  A = {}\n${set("A.get('db', '/no.db')")}`,
    ],
    [`own = importlib.import_module(os.getenv('CONF', 'shop.own'))\n${set("getattr(own, 'NAME', '/no.db')")}`],
    [`try:\n  from .missing import *\nexcept ImportError:\n  from .own import *\n${set("NAME")}`],
  ])("are followed through %s", (code) => {
    const files = { "shop/a.json": '{"db": "/live.db"}', "shop/own.py": "NAME = '/live.db'" };
    const found = read(code, { ...files, ".env": "MODE=live\nURL=sqlite:////live.db" });
    expect([found.database, found.computed]).toEqual(["sqlite:/live.db", []]);
  });

  test("keep no default where the .env says nothing of the database", () => {
    expect(read(set("os.getenv('DB', '/dev.db')"), { ".env": "SECRET_KEY=a" }).database).toBeUndefined();
  });
});

test.each([
  [".env", "SESSION_PREFIX=new:", ["sessionPrefix"]],
  [".env", "SESSION_PREFIX=shop", []],
  ["server.js", "const store = new RedisStore({ client, prefix: 'new:' });", ["sessionPrefix"]],
  ["server.js", "// new RedisStore({ prefix: 'new:' })", []],
])("a mapped app's session prefix is compared with %s: %s", (name, text, keys) => {
  const found = { ...readUsualSettings(join(project({ [name]: text }), name)), database: "sqlite:/a.db" };
  const sources = { sessions: { kind: "session", redis: "redis://127.0.0.1/0", prefix: "shop:" } };
  const declared = { folder: "/", database: found.database, options: {}, sources };
  expect(differences(found, declared, undefined).map(({ key }) => key)).toEqual(keys);
});

test("Better Auth's oauthTokenLifetime is the longer of the provider's two", () => {
  const source = `import { oauthProvider } from "@better-auth/oauth-provider";
    export const auth = betterAuth({ plugins: [oauthProvider({ accessTokenExpiresIn: 24 * 3600 })] });`;
  expect(betterAuth(project({ "auth.ts": source })).options.oauthTokenLifetime).toBe("86400s");
});
