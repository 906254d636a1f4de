// Simple JWT's settings and verdicts, django-hijack's sessions, and guardian's derived tables.
import { expect, test } from "vitest";
import { readSettings } from "../../../../src/apps/django/settings.ts";
import { project } from "../../../kit/settings/project.ts";
import { exposuresOf, notesOf } from "../../../support/results.ts";
import { sample } from "../../../support/samples.ts";

const BLACKLIST = `
  create table token_blacklist_outstandingtoken (
    id integer primary key, jti text, token text, created_at datetime, expires_at datetime, user_id integer references auth_user (id));
  create table token_blacklist_blacklistedtoken (
    id integer primary key, blacklisted_at datetime not null, token_id integer unique references token_blacklist_outstandingtoken (id));
  insert into token_blacklist_outstandingtoken select id, 'jti-' || username, 'a.b.c', date_joined, '2099-01-01 00:00:00', id from auth_user;`;
const RECENT = `${BLACKLIST}
  insert into django_migrations values (2, 'token_blacklist', '0013_alter_blacklistedtoken_options_and_more', datetime());`;
const STOCK = { jwtLifetime: "5m", jwtRefreshLifetime: "1d" };

test.each([
  ["no JWTs", "DEBUG = False", { jwtLifetime: undefined, headlessJwtLifetime: undefined, hijack: undefined }],
  [
    "the defaults",
    "INSTALLED_APPS = [own_app(), 'rest_framework_simplejwt', 'hijack']",
    { jwtLifetime: "300s", jwtRefreshLifetime: "86400s", jwtRotates: false, jwtChecks: "active", hijack: true },
  ],
  [
    "lifetimes",
    "SIMPLE_JWT = {'ACCESS_TOKEN_LIFETIME': timedelta(hours=1, minutes=2 * 15), 'REFRESH_TOKEN_LIFETIME': datetime.timedelta(2), 'ROTATE_REFRESH_TOKENS': True}",
    { jwtLifetime: "5400s", jwtRefreshLifetime: "172800s", jwtRotates: true },
  ],
  [
    "stateless users",
    "REST_FRAMEWORK = {'DEFAULT_AUTHENTICATION_CLASSES': ('rest_framework_simplejwt.authentication.JWTStatelessUserAuthentication',)}",
    { jwtChecks: "nothing" },
  ],
  [
    "a computed lifetime",
    "SIMPLE_JWT = {'ACCESS_TOKEN_LIFETIME': timedelta(minutes=ttl())}",
    { jwtLifetime: undefined },
  ],
  [
    "allauth's JWTs, checked against the session",
    "HEADLESS_TOKEN_STRATEGY = 'allauth.headless.tokens.strategies.jwt.JWTTokenStrategy'\nHEADLESS_JWT_STATEFUL_VALIDATION_ENABLED = True",
    { headlessJwtLifetime: undefined },
  ],
])("the settings are read: %s", (_name, text, expected) => {
  const { options } = readSettings(`${project({ "settings.py": text })}/settings.py`);
  expect(Object.fromEntries(Object.keys(expected).map((key) => [key, options[key]]))).toEqual(expected);
});

test.each([
  // The tables and options; the exposure after revoke, and its minutes; the verdict of offboard; the status of restore.
  ["a blacklist", BLACKLIST, STOCK, "jwt", 5, "closed", 2],
  ["no blacklist", "", STOCK, "jwt", 1445, "closed", 2],
  ["no lifetime", BLACKLIST, {}, "jwt-undeclared", undefined, "closed", 2],
  ["rotation, before 5.5.1", BLACKLIST, { ...STOCK, jwtRotates: true }, "jwt-rotation", undefined, "closed", 2],
  ["rotation, since", RECENT, { ...STOCK, jwtRotates: true }, "jwt", 5, "closed", 2],
  ["a check of the password", BLACKLIST, { ...STOCK, jwtChecks: "password" }, "jwt", 5, "closed", 0],
  ["no check of the account", BLACKLIST, { ...STOCK, jwtChecks: "nothing" }, "jwt", 5, "closing", undefined],
])("Simple JWT with %s", async (_name, sql, options, code, minutes, verdict, restored) => {
  const { change, db, malicesRows } = sample("django", { sql, entry: { options } });
  const before = malicesRows();
  const { json } = await change("revoke", "--user", "alice", "--tokens");
  const { endsAt } = exposuresOf(json)[code];
  expect(endsAt ? Math.ceil((Date.parse(endsAt) - Date.now()) / 60_000) : undefined).toBe(minutes);

  const closed = await change("offboard", "alice");
  expect(closed.json.verdict, closed.output).toBe(verdict);
  if (restored !== undefined) expect((await change("restore", "alice")).status).toBe(restored);
  if (sql) expect(db.prepare("select token_id from token_blacklist_blacklistedtoken").pluck().all()).toEqual([2]);
  expect(malicesRows()).toEqual(before);
});

test("a session ends with anybody who hijacked it, at any depth", async () => {
  const sessions = { hers: ["2"], nested: ["21", "2"], numeric: [2], malices: ["21"], released: [] };
  const sql = Object.entries(sessions).map(([key, hijack_history]) => {
    const data = Buffer.from(JSON.stringify({ _auth_user_id: "1", hijack_history })).toString("base64url");
    return `insert into django_session values ('hijack-${key}', '${data}:1imnMG:signature', '2099-01-01 00:00:00');`;
  });
  const { change, db } = sample("django", { sql: sql.join("") });
  expect((await change("offboard", "alice")).json.verdict).toBe("closed");
  expect(db.prepare("select session_key from django_session order by 1").pluck().all()).toEqual([
    "hijack-malices",
    "hijack-released",
    "session0of0admin",
    "session0of0malice",
  ]);
});

test.each([
  [true, "open"],
  [undefined, "closed"],
])("with signed cookies and hijack: %s, the verdict is %s", async (hijack, verdict) => {
  const { change } = sample("django", { entry: { options: { sessionEngine: "signed_cookies", hijack } } });
  const { json } = await change("offboard", "alice");
  expect(json.verdict).toBe(verdict);
  expect(notesOf(json)).toContain("signed cookies");
});

test("the rights in a table derived from guardian's go, and come back", async () => {
  const { change, db } = sample("django", {
    sql: `create table shop_orderuserobjectpermission (id integer primary key, content_object_id integer, permission_id integer, user_id integer);
      insert into shop_orderuserobjectpermission values (1, 7, 1, 2), (2, 7, 1, 21)`,
  });
  const holders = () => db.prepare("select user_id from shop_orderuserobjectpermission order by 1").pluck().all();
  expect([(await change("offboard", "alice")).status, holders()]).toEqual([0, [21]]);
  expect([(await change("restore", "alice")).status, holders()]).toEqual([0, [2, 21]]);
});

test("a client with no owner is named only when a superuser leaves", async () => {
  const { change } = sample("django", { sql: "update auth_user set is_superuser = 1 where id = 2" });
  expect(exposuresOf((await change("offboard", "alice")).json)["ownerless-oauth-client"].summary).toContain(
    "Mobile app",
  );
  expect((await change("offboard", "malice")).json.verdict).toBe("closed");
});

test("a user model with no is_active loses its address, which closes allauth's forgot password", async () => {
  const { change, db } = sample("django", { sql: "alter table auth_user drop column is_active" });
  const emails = () => db.prepare("select email from auth_user where id > 1 order by id").pluck().all();
  await change("offboard", "alice");
  expect(emails()).toEqual(["offboarded-2@sessctl.invalid", "malice@example.test"]);
  await change("restore", "alice");
  expect(emails()).toEqual(["alice@example.test", "malice@example.test"]);
});

test.each([
  ['labels = {"auth", "contenttypes"}', ["database"]],
  ['def db_for_read(self): return "replica"', []],
])("a router with %s leaves unsettled: %j", (code, keys) => {
  const settings = `DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': '/app.db'}}
DATABASE_ROUTERS = ['routers.Router']`;
  const folder = project({ "manage.py": "", "settings.py": settings, "routers.py": code });
  expect(readSettings(`${folder}/settings.py`).computed.map(({ key }) => key)).toEqual(keys);
});
