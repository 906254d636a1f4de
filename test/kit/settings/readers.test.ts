import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Refusal } from "../../../src/model/errors.ts";
import { project } from "./project.ts";
import { manage, samples } from "./samples.ts";

const savedAs = {
  "a clean file": (text) => text,
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  "a BOM": (text) => `\uFEFF${text}`,
  "blank lines and trailing spaces": (text) => text.replaceAll("\n", "  \n\n"),
  "no final line break": (text) => text.trimEnd(),
};

describe.each(Object.entries(samples))("%s", (_name, { read, main, others, text, expected }) => {
  test.each(Object.entries(savedAs))("reads %s", (_how, save) => {
    const folder = project({ ...others, [main]: save(text) });
    expect(read(folder)).toEqual({ file: join(folder, main), secrets: {}, computed: [], ...expected });
  });

  test("takes the file in place of the folder", () => {
    expect(read(join(project({ ...others, [main]: text }), main))).toMatchObject(expected);
  });

  test("passes over another app's folder", () => {
    expect(read(project({ ".env": "PORT=1", "index.php": "" }))).toBeUndefined();
  });

  test("refuses UTF-16 and an oversized file, by name", () => {
    expect(() => read(project({ ...others, [main]: Buffer.from(`\ufeff${text}`, "utf16le") }))).toThrow(/is not UTF-8/);
    expect(() => read(project({ ...others, [main]: text.padEnd(2 ** 20 + 1) }))).toThrow(/limit of 1 MiB/);
  });

  test("answers or refuses whatever is done to the file", () => {
    const folder = project({ ...others, [main]: "" });
    const edit = fc.tuple(fc.nat(text.length), fc.nat(12), fc.string({ maxLength: 4 }));
    const property = fc.property(fc.array(edit, { maxLength: 4 }), (edits) => {
      const edited = edits.reduce((all, [at, cut, put]) => all.slice(0, at) + put + all.slice(at + cut), text);
      writeFileSync(join(folder, main), edited);
      try {
        read(folder);
      } catch (error) {
        expect(error).toBeInstanceOf(Refusal);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

describe("WordPress", () => {
  const read = (code, files = {}) => samples.wordpress.read(project({ "wp-config.php": `<?php ${code}`, ...files }));
  const base = "define('DB_NAME','blog'); define('DB_HOST','db:3307');";

  test("keeps the first definition, and follows an include that exists", () => {
    const found = read(
      `if (file_exists(dirname(__FILE__) . '/local.php')) { include __DIR__ . '/local.php'; } else { define('DB_USER','no'); }
       ${base} defined('DB_USER') || define('DB_USER', "wp_{$site}"); const MULTISITE = true; $super_admins = array('root');`,
      { "local.php": "<?php $site = 'a'; define('DB_NAME', 'local'); ?>\n" },
    );
    expect(found.database).toBe("mysql://wp_a@db:3307/local");
    expect(found.options).toMatchObject({ multisite: true, superAdmins: ["root"] });
  });

  test.each([
    "define('DB_PASSWORD', getenv('PW') ?: 'fallback');",
    "if ($_SERVER['HTTP_HOST'] == 'a') { define('DB_PASSWORD', 'a'); } else { define('DB_PASSWORD', 'b'); }",
    "if (getenv('A')): foo(); define('DB_PASSWORD', 'a'); endif;",
    "switch (getenv('A')) { case 'a': define('DB_PASSWORD', 'a'); break; }",
    "require $somewhere; if (!defined('DB_PASSWORD')) define('DB_PASSWORD', 'a');",
  ])("names what is computed: %s", (code) => {
    const found = read(`${base} ${code}`);
    expect(found.database).toBeUndefined();
    expect(found.computed).toEqual([{ key: "database", reason: "DB_PASSWORD is computed at run time" }]);
  });

  test("finds the Redis object cache, and tells it from others", () => {
    const code = `${base} define('WP_REDIS_PASSWORD', ['u', 'pw']); define('WP_REDIS_DATABASE', 2); define('WP_REDIS_PREFIX', 'x:');`;
    expect(read(code, { "wp-content/object-cache.php": "WP_REDIS_HOST" })).toMatchObject({
      sessions: "redis://u:pw@127.0.0.1/2",
      options: { objectCache: "redis", cachePrefix: "x:" },
    });
    expect(read(code, { "wp-content/object-cache.php": "Memcached" }).options).toEqual({ objectCache: "other" });
  });

  test("rules out an object cache only where it can see the content folder", () => {
    expect(read(base, { "wp-content/index.php": "" }).options).toEqual({ objectCache: "none" });
    expect(read(`${base} define('WP_CONTENT_DIR', __DIR__ . '/elsewhere');`).options).toEqual({});
  });

  test("looks one level above the site", () => {
    const folder = project({ "wp-config.php": `<?php ${base}`, "www/wp-load.php": "" });
    expect(samples.wordpress.read(join(folder, "www")).database).toBe("mysql://db:3307/blog");
  });

  test("gives the line of a syntax error, and none of its text", () => {
    expect(() => read("\ndefine('DB_PASSWORD', 'hunter2);")).toThrow(
      /wp-config.php, line 2: a quotation is never closed$/,
    );
  });
});

describe("Laravel", () => {
  const { read } = samples.laravel;
  const config = {
    "config/session.php":
      "<?php return ['driver' => env('SESSION_DRIVER', 'file'), 'lifetime' => (int) env('L', 15), 'files' => storage_path('s')];",
    "config/cache.php":
      "<?php use Illuminate\\Support\\Str; return ['prefix' => Str::slug(env('APP_NAME'), '_').'_cache'];",
    "config/database.php": `<?php return ['default' => 'main',
      'connections' => ['main' => ['driver' => 'sqlite', 'database' => database_path('a.db')]],
      'redis' => ['options' => ['prefix' => 'db_'], 'default' => ['host' => 'tls://cache', 'password' => env('PW')]]];`,
  };

  test("takes defaults from the app's config files", () => {
    const folder = project({ ...config, ".env": "" });
    expect(read(folder)).toMatchObject({
      database: `sqlite:${folder}/database/a.db`,
      sessions: `${folder}/storage/s`,
      options: { sessionDriver: "file", sessionLifetime: "15m" },
    });
  });

  test.each([
    ["class Admin extends Authenticatable {}", ["web"]],
    ["class Admin extends Authenticatable {\n  protected $table = 'users';\n}", ["web", "admin"]],
    ["class Admin extends User {}", undefined],
  ])("lists the guards of the users table, or none if in doubt: %s", (admin, guards) => {
    const found = read(
      project({
        ...config,
        ".env": "",
        "app/Models/User.php": "<?php class User extends Authenticatable {}",
        "app/Models/Admin.php": `<?php ${admin}`,
        "config/auth.php": `<?php use App\\Models\\Admin; return [
          'guards' => ['web' => ['driver' => 'session', 'provider' => 'users'], 'api' => ['driver' => 'passport'],
            'admin' => ['driver' => 'session', 'provider' => 'admins']],
          'providers' => ['users' => ['model' => env('AUTH_MODEL', App\\Models\\User::class)], 'admins' => ['model' => Admin::class]],
          'passwords' => ['users' => ['expire' => 60], 'admins' => ['expire' => 90]]];`,
      }),
    );
    expect([found.options.guards, found.options.resetLifetime, found.computed]).toEqual([guards, "90m", []]);
  });

  test("builds the Redis prefix as each release does", () => {
    const files = { ...config, ".env": 'SESSION_DRIVER=redis\nAPP_NAME="My Shop!"\nPW=null' };
    expect(read(project(files))).toMatchObject({
      sessions: "rediss://cache/0",
      options: { sessionPrefix: "db_my_shop_cache:" },
    });
    expect(read(project({ ...files, "bootstrap/providers.php": "" })).options.sessionPrefix).toBe("db_my_shop_cache");
  });

  test("prefers the cached config", () => {
    const cached = "<?php return array ('session' => array ('driver' => 'cookie',),);";
    const folder = project({ ...config, ".env": "", "bootstrap/cache/config.php": cached });
    expect(read(folder).options.sessionDriver).toBe("cookie");
  });

  test("trusts no default when there is no .env", () => {
    const reason = "session.driver is computed at run time";
    expect(read(project(config)).computed).toContainEqual({ key: "sessionDriver", reason });
  });
});

test.each(["DB_HOST='my db'", "DB_HOST=db/other?x=", "DB_HOST=me@db", "DB_PORT=54x", "DB_PORT=99999"])(
  "%s is named, not pasted into a URL",
  (line) => {
    const { read, text } = samples.laravel;
    const found = read(project({ artisan: "", ".env": `${text}DB_HOST=db\n${line}\n` }));
    expect(found?.computed).toEqual([{ key: "database", reason: expect.stringContaining("host or port") }]);
  },
);

describe("Gitea", () => {
  const ini = (session) => project({ "custom/conf/app.ini": `[database]\nDB_TYPE=sqlite3\n[session]\n${session}` });

  test("knows the defaults", () => {
    const folder = ini("");
    expect(samples.gitea.read(folder)).toMatchObject({
      database: `sqlite:${folder}/data/gitea.db`,
      options: { sessionProvider: "memory" },
    });
  });

  test.each([
    ["redis://:pw@cache:6380/1?pool_size=9&prefix=s:", "redis://:pw@cache:6380/1"],
    ["network=tcp,addr=cache:6380,password=pw,db=1,prefix=s:", "redis://:pw@cache:6380/1"],
    ["redis+socket:///run/r.sock?db=1&prefix=s:", "redis://localhost/1?socket=/run/r.sock"],
  ])("reads %s", (address, sessions) => {
    const found = samples.gitea.read(ini(`PROVIDER=redis\nPROVIDER_CONFIG=${address}`));
    expect(found).toMatchObject({ sessions, options: { sessionPrefix: "s:" } });
  });
});

describe("Django", () => {
  const stock = "DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': BASE_DIR / 'db.sqlite3'}}\n";
  const start = `BASE_DIR = Path(__file__).resolve().parent.parent\n${stock}`;
  const read = (code, files = {}) =>
    samples.django.read(project({ "manage.py": manage, "shop/settings.py": start + code, ...files }));

  test("follows imports and later changes", () => {
    const found = read(
      "try:\n    from .local import *\nexcept ImportError:\n    pass\nDATABASES['default']['NAME'] = NAME",
      {
        "shop/local.py":
          "NAME = os.path.join('/srv', 'a.db')\nDEBUG = False\nif DEBUG: NAME = 'x'\nelse:\n  AUTH_USER_MODEL = 'a.B'",
      },
    );
    expect(found).toMatchObject({ database: "sqlite:/srv/a.db", options: { userModel: "a.B", timeZone: "UTC" } });
  });

  test("takes variables from a .env beside manage.py", () => {
    const found = read("DATABASES = {'default': env.db()}", { ".env": "DATABASE_URL=postgres://u:p%40@db/shop" });
    expect(found.database).toBe("postgres://u:p%40@db/shop");
  });

  test.each([
    "DATABASES['default']['NAME'] = os.environ.get('DB', 'dev.db')",
    "if os.environ.get('LIVE'):\n    DATABASES['default']['NAME'] = 'live.db'",
    "DATABASES['default'].update(other())",
    "DATABASES['default']['NAME'] = '%s.db' % stage",
  ])("names what is computed: %s", (code) => {
    expect(read(code).computed).toEqual([
      { key: "database", reason: expect.stringMatching(/^DATABASES.* is computed/) },
    ]);
  });

  test("is not blown up by a value that doubles on every line", () => {
    expect(read(`A = 'x'\n${"A = A + A\n".repeat(100)}AUTH_USER_MODEL = A`).computed).toHaveLength(1);
  });
});
