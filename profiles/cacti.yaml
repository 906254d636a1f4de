# yaml-language-server: $schema=../dist/profile.schema.json
profile: 1
name: cacti
about: Cacti

stores:
  sessions: { any: [folder, redis], optional: true }
options:
  databaseSessions: { type: boolean, about: "$cacti_db_session. If false, sessions are PHP's own" }
  sessionLifetime:
    { type: duration, about: "With database sessions, session.gc_maxlifetime. Without it, purge leaves them alone" }
recognise:
  user_auth: [username, realm, enabled, reset_perms]
  user_auth_realm: [realm_id, user_id]
settings:
  files: [include/config.php, site/include/config.php, debian.php]
  format: php
  has: $database_default
  database:
    defaultEngine: mysql
    host: $database_hostname
    port: $database_port
    name: $database_default
    user: $database_username
    password: $database_password
    sslmode: $database_ssl
    ca: $database_ssl_ca
    cert: $database_ssl_cert
    key: $database_ssl_key
  options: { databaseSessions: { key: $cacti_db_session, default: false } }

# Cacti has no "forgot password", so the address stays.
accounts:
  table: user_auth
  id: id
  names: [username, email_address]
  disable: { enabled: "" }
  # A session looks at `enabled` and at its rights again only once this has changed.
  bump: reset_perms
  password: password
  # Realm 1 is the right to manage users and groups.
  admins:
    - { table: user_auth_realm, owner: user_id, where: { realm_id: 1 } }
    - table: user_auth_group_realm
      where: { realm_id: 1 }
      owner: { field: group_id, through: { table: user_auth_group_members, key: group_id, owner: user_id } }
# Visitors share its rights, and accounts from LDAP are copied from it.
protect: [guest]

sources:
  realms: { kind: grant, table: user_auth_realm, owner: user_id, unique: [user_id, realm_id] }
  groups:
    kind: grant
    table: user_auth_group_members
    owner: user_id
    unique: [user_id, group_id]
    label: { through: [{ field: group_id, table: user_auth_group, key: id, names: [name] }] }
  # It signs a disabled account in, too. Cacti's poller deletes those that are 90 days old.
  remember-me:
    kind: token
    table: user_auth_cache
    owner: user_id
    secret: token
    signsIn: true
    client: hostname
    started: { field: last_update, as: datetime, zone: database }
  database-sessions:
    kind: session
    table: sessions
    optional: true
    owner: user_id
    secret: id
    started: { field: start_time, as: datetime, zone: database }
    lastUsed: { field: access, as: seconds, limit: "{sessionLifetime}" }
sessions: { use: php, owner: sess_user_id }
sessionsElsewhere: { databaseSessions: true }

exposures:
  # Only the sign-in form reads `enabled`, and these accounts never see it.
  sso/web-server:
    where: { realm: 2 }
    summary: The web server signs this account in, even while it is disabled. It gets whatever rights it has left.
    remedy: Disable the person where the web server checks passwords, then accept this.

leftBehind:
  report:
    table: reports
    where: { enabled: "on" }
    what: report
    label: name
    maker: user_id
    risk: It goes on mailing graphs to its recipients.
    remedy: Check its recipients under Reporting. Then disable it, or accept this.

# A row in user_auth_perms is an exception to the account's policy, and may deny as well as allow. Without a realm it opens nothing.
ignore: [user_auth_perms, user_auth_row_cache, user_auth.password_history, user_auth.locked]
newPassword: From an administrator, under Configuration, Users.
