// The store URLs that the readers make, with the app's own TLS settings in them.
import { expect, test } from "vitest";
import { project } from "./project.ts";
import { manage, samples } from "./samples.ts";

const laravel = (env, files = {}) => samples.laravel.read(project({ artisan: "", ".env": env, ...files }));
const django = (code) => samples.django.read(project({ "manage.py": manage, "shop/settings.py": code }));
const wordpress = (code) =>
  samples.wordpress.read(project({ "wp-config.php": `<?php define('DB_NAME','a'); define('DB_HOST','db'); ${code}` }));
const gitea = (lines) => samples.gitea.read(project({ "app.ini": `[database]\nHOST=db\nNAME=a\n${lines}` }));

const pdo = (options) =>
  laravel("", {
    "config/database.php": `<?php return ['default' => 'm', 'connections' => ['m' => ['driver' => 'mysql', 'host' => 'db',
      'database' => 'a', 'options' => extension_loaded('pdo_mysql') ? array_filter([${options}]) : []]]];`,
  });
const databases = (engine, options) =>
  django(`DATABASES = {'default': {'ENGINE': '${engine}', 'HOST': 'db', 'NAME': 'a', 'OPTIONS': ${options}}}`);
const cache = (more) =>
  django(`SESSION_ENGINE = 'cache'\nCACHES = {'default': {'BACKEND': 'django_redis.cache.RedisCache', ${more}}}`);

test.each([
  [() => pdo("PDO::MYSQL_ATTR_SSL_CA => env('NONE')"), "mysql://db/a"],
  [() => pdo("PDO::MYSQL_ATTR_SSL_CA => '/ca.pem'"), "mysql://db/a?sslmode=verify-ca&ca=/ca.pem"],
  [
    () => pdo("(PHP_VERSION_ID >= 80500 ? Mysql::ATTR_SSL_CA : PDO::MYSQL_ATTR_SSL_CA) => '/ca.pem'"),
    "mysql://db/a?sslmode=verify-ca&ca=/ca.pem",
  ],
  [() => laravel("DB_CONNECTION=pgsql\nDB_URL=pgsql://u@db/a?sslmode=require"), "postgres://u@db/a?sslmode=no-verify"],
  [
    () => databases("mysql", "{'ssl_mode': 'VERIFY_IDENTITY', 'ssl': {'ca': '/ca.pem', 'cert': '/c', 'key': '/k'}}"),
    "mysql://db/a?sslmode=verify-full&ca=/ca.pem&cert=/c&key=/k",
  ],
  [
    () => databases("postgresql", "{'sslmode': 'require', 'sslrootcert': '/ca', 'options': '-c search_path=a,public'}"),
    "postgres://db/a?schema=a,public&sslmode=verify-ca&sslrootcert=/ca",
  ],
  [
    () => wordpress("define('MYSQL_CLIENT_FLAGS', MYSQLI_CLIENT_SSL | MYSQLI_CLIENT_COMPRESS);"),
    "mysql://db/a?sslmode=no-verify",
  ],
  [() => gitea("DB_TYPE=mysql\nSSL_MODE=true"), "mysql://db/a?sslmode=verify-full"],
  [() => gitea("DB_TYPE=postgres\nSSL_MODE=disable"), "postgres://db/a?sslmode=prefer"],
])("carries TLS over: %#", (read, url) => {
  expect(read().database).toBe(url);
});

test("leaves the database unsettled where its TLS is computed", () => {
  expect(databases("mysql", "{'ssl': tls()}").computed).toMatchObject([{ key: "database" }]);
});

test("reads Laravel's Redis database from the URL's query, and its session prefix", () => {
  const found = laravel("REDIS_URL=tcp://cache:6380?database=3\nREDIS_PREFIX=db-\nCACHE_PREFIX=cache-", {
    "bootstrap/providers.php": "",
    "config/session.php": "<?php return ['driver' => 'redis', 'prefix' => 'session-'];",
  });
  expect([found.sessions, found.options.sessionPrefix]).toEqual(["redis://cache:6380/3", "db-session-"]);
});

test("reads the TLS of Django's cache", () => {
  const found = cache("'LOCATION': 'rediss://c/1', 'OPTIONS': {'CONNECTION_POOL_KWARGS': {'ssl_cert_reqs': None}}");
  expect(found.sessions).toBe("rediss://c/1?sslmode=no-verify");
});

test.each([
  () =>
    cache("'LOCATION': ['redis://a/1', 'redis://b/1'], 'OPTIONS': {'CLIENT_CLASS': 'django_redis.client.ShardClient'}"),
  () => django("SESSION_ENGINE = 'file'"),
])("assumes no place for sessions that are sharded, or in the app's own /tmp: %#", (read) => {
  expect(read().computed.map(({ key }) => key)).toContain("sessions");
});
