# yaml-language-server: $schema=../dist/profile.schema.json
profile: 1
name: superset
about: Apache Superset

stores:
  sessions: { any: [redis], optional: true }
options:
  serverSide: { type: boolean, about: "SESSION_SERVER_SIDE. If false, sessions are signed cookies" }
  sessionType: { type: text, about: SESSION_TYPE }
  sessionPrefix: { type: text, default: "session:", about: SESSION_KEY_PREFIX }
  refreshTokenLifetime: { type: duration, default: 30d, about: JWT_REFRESH_TOKEN_EXPIRES }
# Other apps that are built on Flask-AppBuilder have the ab_ tables too.
recognise:
  ab_user: [username, active, password]
  slices: [viz_type]
settings:
  files: [superset_config.py, pythonpath/superset_config.py]
  format: python
  database: { url: SQLALCHEMY_DATABASE_URI }
  sessions: SESSION_REDIS
  options:
    serverSide: { key: SESSION_SERVER_SIDE, default: false }
    sessionType: SESSION_TYPE
    sessionPrefix: SESSION_KEY_PREFIX
    refreshTokenLifetime: { key: JWT_REFRESH_TOKEN_EXPIRES, as: seconds }

# Superset has no "forgot password", so the address stays.
accounts:
  table: ab_user
  id: id
  names: [username, email]
  created: { field: created_on, as: datetime }
  disable: { active: false }
  password: password
  admins:
    table: ab_role
    where: { name: Admin }
    owner: { field: id, through: { table: ab_user_role, key: role_id, owner: user_id } }

sources:
  roles:
    kind: grant
    table: ab_user_role
    owner: user_id
    unique: [user_id, role_id]
    label: { through: [{ field: role_id, table: ab_role, key: id, names: [name] }] }
  groups:
    kind: grant
    table: ab_user_group
    optional: true
    owner: user_id
    unique: [user_id, group_id]
    label: { through: [{ field: group_id, table: ab_group, key: id, names: [name] }] }
  # With these, Superset queries other databases in the person's name.
  data-source-tokens:
    { kind: token, table: database_user_oauth2_tokens, optional: true, owner: user_id, secret: [id, access_token] }
  # `_id` is a hash of the client's address and browser.
  sessions: { kind: session, redis: "{sessions}", prefix: "{sessionPrefix}", format: msgpack, owner: _user_id }
blockedWhenDisabled: [sessions]
sessionsElsewhere: { serverSide: false }

# `active` is read on every request, and nothing else holds these back.
exposures:
  # Superset signs the cookie anew even while it refuses the account, so the cookie has no end.
  signed-cookies:
    unless: { store: sessions, option: { serverSide: [true, null], sessionType: [redis, null] } }
    outlives: session
    whileDisabled: refused
    summary: Sessions are signed cookies, or in a store that the entry does not name, and their holder can renew them.
    remedy: >-
      To end them all, replace SECRET_KEY and run superset re-encrypt-secrets. To end one person's in future, keep
      sessions in Redis.
  api-tokens:
    outlives: token
    whileDisabled: refused
    lasts: "{refreshTokenLifetime}"
    summary: API tokens are signed and not stored. A refresh token issues new ones until it expires.
    remedy: To end them all, replace SECRET_KEY and run superset re-encrypt-secrets.

leftBehind:
  report:
    table: report_schedule
    optional: true
    where: { active: true }
    what: alert or report
    label: name
    maker: created_by_fk
    created: { field: created_on, as: datetime }
    risk: It goes on sending data to its recipients.
    remedy: Check its recipients and owners under Settings, Alerts & Reports. Then switch it off, or accept this.

# Owning a chart or a dashboard gives nothing without a role. dbs and ssh_tunnels hold Superset's own passwords for other
# systems, and ab_register_user people who have no account yet.
ignore: [dashboard_user, slice_user, sqlatable_user, report_schedule_user, dbs, ssh_tunnels, ab_register_user]
newPassword: From an administrator, or with superset fab reset-password.
