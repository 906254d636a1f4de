# yaml-language-server: $schema=../dist/profile.schema.json
profile: 1
name: jupyterhub
about: JupyterHub

define:
  - &created { field: created, as: datetime, zone: UTC }
  - &expires { field: expires_at, as: datetime, zone: UTC }
  - &token
    table: api_tokens
    owner: user_id
    secret: hashed
    label: note
    started: *created
    lastUsed: { field: last_activity, as: datetime, zone: UTC }
    expires: *expires
  - &share { kind: grant, table: shares, optional: true }
  - &server { field: spawner_id, table: spawners, key: id, names: [name], what: server }
  # A server checks a terminal or a kernel only when it is opened.
  - &otherServers
    summary: A terminal or notebook that the account has open on a colleague's server stays connected.
    remedy: Stop those servers, as a restart of the hub does by default, then accept this. Or set after.other-servers.

recognise:
  users: [name, admin, cookie_id]
  spawners: [user_id, server_id]
  api_tokens: [hashed, prefix, client_id]
settings:
  files: [jupyterhub_config.py]
  format: python
  database: { url: c.JupyterHub.db_url, defaultEngine: sqlite, file: jupyterhub.sqlite }

# The hub keeps no password, no address and no flag that disables.
accounts:
  table: users
  id: id
  names: [name]
  created: *created
  admins: { where: { admin: true } }

sources:
  admin:
    kind: grant
    table: users
    owner: id
    where: { admin: true }
    revoke: { set: { admin: false } }
    leaves: { other-servers: { <<: *otherServers, when: { rowsIn: servers } } }
  roles:
    kind: grant
    table: user_role_map
    owner: user_id
    unique: [user_id, role_id]
    label: { through: [{ field: role_id, table: roles, key: id, names: [name] }] }
  groups:
    kind: grant
    table: user_group_map
    owner: user_id
    unique: [user_id, group_id]
    label: { through: [{ field: group_id, table: groups, key: id, names: [name] }] }
    leaves: { other-servers: { <<: *otherServers, when: { rowsIn: shares } } }
  shares-received:
    <<: *share
    owner: user_id
    unique: [user_id, spawner_id]
    label: { through: [{ field: owner_id, table: users, key: id, names: [name] }, *server] }
    leaves: { other-servers: { <<: *otherServers, when: { rowsIn: servers } } }
  # Whoever can open the account's server can read that server's own token.
  shares-given: { <<: *share, owner: owner_id }

  share-codes: { kind: token, table: share_codes, optional: true, owner: owner_id, secret: hashed, expires: *expires }
  oauth-codes:
    { kind: token, table: oauth_codes, owner: user_id, secret: code, expires: { field: expires_at, as: seconds } }
  # A running server's own token is among them.
  api-tokens: { <<: *token, kind: token, where: { client_id: jupyterhub } }
  # The cookie of a notebook server or a service holds one of these.
  server-sessions: { <<: *token, kind: session, except: { client_id: jupyterhub }, quick: true }
  # The hub's cookie holds this value, which is the same in all of a person's browsers.
  sessions: { kind: session, table: users, owner: id, column: cookie_id, rotate: true }
neverWrittenBack: [sessions, server-sessions]

exposures:
  sso/authenticator:
    summary: JupyterHub cannot disable an account. Whoever its authenticator lets in gets this one, with the role "user".
    remedy: >-
      Disable the person where the hub checks passwords, or add them to Authenticator.blocked_users. Take them out of
      admin_users, load_roles and load_groups. Then accept this.
  hub-memory:
    summary: The hub keeps the account's rights in memory, and gives them to a new sign-in.
    remedy: Restart the hub, then accept this. Or set after.hub-memory.
  running-server:
    table: servers
    owner: { field: id, through: { table: spawners, key: server_id, owner: user_id } }
    outlives: [session, token]
    summary: The account's server is running. Its open terminals and notebooks are never checked again.
    remedy: Stop it on the hub's Admin page, and run this again.
  server-cache:
    when: { rowsIn: servers }
    lasts: 5m
    outlives: [session, token]
    summary: A running server trusts a cookie or token for 5 minutes after it last asked the hub.
    remedy: Wait, or stop the servers.
  stale-cookie:
    outlives: session
    whileDisabled: ended
    note: Restart the hub. Until then it hands out the cookie that was revoked, so a new sign-in does not work.

# The hub itself cannot be entered with auth_state, which holds what the identity provider gave it.
ignore: [users.state, users.encrypted_auth_state, spawners]
newPassword: Where the hub checks passwords. Restart the hub first, so that it reads the rights and the new cookie value.
