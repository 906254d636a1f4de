// Seeded changes to a sample database, and ordinary tables that must change nothing.
import { createHash } from "node:crypto";

export function seeded(seed: string) {
  let count = 0;
  const bytes = () => createHash("sha256").update(`${seed} ${count++}`).digest();
  const pick = <T>(...items: T[]): T => items[bytes().readUInt32BE() % items.length];
  return { pick, secret: () => bytes().toString(pick("hex", "base64url")) };
}

/** The sample's account table, with the ids of alice and of her look-alike. */
export function accountsOf(db) {
  const table = db
    .prepare(
      "select name from sqlite_master where name in ('user', 'users', 'auth_user', 'wp_users', 'User', 'ab_user', 'user_auth')",
    )
    .pluck()
    .get();
  const rows = db.prepare(`select * from "${table}"`).all();
  const [key] = Object.keys(rows[0]);
  const rowWith = (value) => rows.find((row) => Object.values(row).includes(value));
  const idOf = (name) => (rowWith(`${name}@example.test`) ?? rowWith(name))[key];
  return { table, key, alice: idOf("alice"), malice: idOf("malice") };
}

const inTable = (name, columns, values, secret) => ({
  name,
  secret,
  sql: `create table ${name} (${columns}); insert into ${name} values (${values});`,
  undo: `drop table ${name}`,
});

const inColumn = ({ table, key }, id, [name, type, value], secret) => ({
  name,
  secret,
  sql: `alter table "${table}" add ${name} ${type}; update "${table}" set ${name} = '${value}' where ${key} = '${id}';`,
  undo: `alter table "${table}" drop ${name}`,
});

const owner = ({ table, key }, { pick }) =>
  pick("user_id", "userId text", "owner_id", `holder references "${table}" (${key})`);

/** Each ties one way in to the account with this id. */
export const CHANGES = {
  "a table named like credentials"(accounts, id, random) {
    const name = random.pick("cli_tokens", "MobileSessions", "legacy_api_keys", "magic_links", "plugin_authtoken");
    const secret = random.secret();
    return inTable(name, `${owner(accounts, random)}, v text`, `'${id}', '${secret}'`, secret);
  },
  "a table with a secret under a plain name"(accounts, id, random) {
    const secret = random.secret();
    const columns = `${owner(accounts, random)}, ${random.pick("k", "code", "material", "blob")} text`;
    return inTable(random.pick("kiosks", "zugang", "pairings"), columns, `'${id}', '${secret}'`, secret);
  },
  "a table of rights"(accounts, id, random) {
    const name = random.pick("project_members", "users_groups", "site_admins", "page_permissions", "UserPrivileges");
    return inTable(name, `${owner(accounts, random)}, thing integer`, `'${id}', 7`, random.secret());
  },
  "a table of provider links"(accounts, id, random) {
    const name = random.pick("user_identities", "sso_links", "remote_people");
    const secret = random.secret();
    return inTable(name, `${owner(accounts, random)}, provider text, uid text`, `'${id}', 'okta', '${secret}'`, secret);
  },
  "a key in a key-value table"(accounts, id, random) {
    const secret = random.secret();
    const [key, value] = random.pick(["_login_token", secret], ["x9", secret], ["is_admin", "1"], ["okta_id", secret]);
    const columns = `${owner(accounts, random)}, attr_key text, attr_value text`;
    return inTable("person_attrs", columns, `'${id}', '${key}', '${value}'`, secret);
  },
  "a secret in the account's row"(accounts, id, random) {
    const secret = random.secret();
    return inColumn(accounts, id, [random.pick("api_token", "feedKey", "schluessel"), "text", secret], secret);
  },
  "a right or a flag in the account's row"(accounts, id, random) {
    const column = random.pick(
      ["is_moderator", "integer", 1],
      ["can_login", "integer", 1],
      ["tier", "text", "superuser"],
      ["privileges", "text", '{"billing":true}'],
    );
    return inColumn(accounts, id, column, random.secret());
  },
  "a provider in the account's row"(accounts, id, random) {
    const secret = random.secret();
    const column = random.pick(
      ["google_id", "text", secret],
      ["auth_source", "text", "ldap"],
      ["saml_name_id", "text", secret],
    );
    return inColumn(accounts, id, column, secret);
  },
  "something inside a JSON column"(accounts, id, random) {
    const secret = random.secret();
    const inner = random.pick({ cli: { token: secret } }, { devices: [{ k: secret }] }, { roles: ["billing"] });
    return inColumn(accounts, id, ["extras", "text", JSON.stringify({ theme: "dark", ...inner })], secret);
  },
};

const HEX = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b";
const BUSINESS = {
  orders: { total: 5, token: HEX, status: "active" },
  order_items: { sku: "A1B2C3D4E5F6G7H8I9J0K1", quantity: 2 },
  invoices: { number: "2024-17", access_token: HEX },
  payment_methods: { provider: "stripe", token: `tok_${HEX}` },
  subscriptions: { plan: "team", active: 1, stripe_id: "sub_1MowQVLkdIwHu7ixeRlqHVzs" },
  comments: { body: "my password is safe" },
  login_history: { session_id: HEX, ip: "192.0.2.1" },
  addresses: { street: "1 High St", state: "active", is_default: 1 },
  documents: { title: "Plan", hash: HEX, share_token: HEX },
  files: { path: `/a/${HEX}`, sha256: HEX, content_hash: HEX },
  tickets: { subject: "Help", status: "open", external_id: "ZD-4" },
  tasks: { name: "admin", uuid: "0b6c1f6e-1111-4222-8333-444455556666" },
  contacts: { email: "x@example.test", role: "CTO", github_id: 7 },
  training_sessions: { topic: "Safety", room: "2" },
  gym_memberships: { price: 30 },
  push_tokens: { token: HEX },
  user_preferences: { name: "notifications", value: '{"enabled":true,"admin_digest":"weekly"}' },
  user_profiles: { bio: "admin", avatar: HEX, github_username: "alice", twitter_url: "https://example.test/a" },
  timesheets: { hours: 8, approved: 1 },
  chat_messages: { role: "admin", text: HEX },
};

/** Twenty tables, each with a row of alice's. */
export function businessTables({ table, key, alice }): string {
  const statements = Object.entries(BUSINESS).map(([name, row]) => {
    const columns = Object.entries(row).map(
      ([column, value]) => `${column} ${typeof value === "number" ? "integer" : "text"}`,
    );
    return `create table ${name} (id integer primary key, user_id references "${table}" (${key}), ${columns});
      insert into ${name} values (1, '${alice}', ${Object.values(row).map((value) => `'${value}'`)});`;
  });
  return statements.join("\n");
}

/** Stores every owner's id as this type. SQLite cannot alter a column, so its declared type is taken out of the schema. */
export function retypeOwners(db, type: string) {
  const OWNER = /\b("?(?:user_?id|uid|tokenable_id|model_id)"?) (?:integer|bigint|text)/gi;
  const tables = db
    .prepare("select name, sql from sqlite_master where type = 'table' and name != ?")
    .all(accountsOf(db).table);
  db.unsafeMode(true).exec("pragma foreign_keys = off; pragma writable_schema = on");
  const rewrite = db.prepare("update sqlite_master set sql = ? where name = ?");
  for (const { name, sql } of tables) rewrite.run(sql.replace(OWNER, "$1"), name);
  db.pragma("writable_schema = reset");
  for (const { name, sql } of tables) {
    for (const [, column] of sql.matchAll(OWNER)) {
      db.exec(
        `update "${name}" set ${column} = cast(${column} as ${type}) where ${type !== "real"} or ${column} + 0 > 0`,
      );
    }
  }
}
