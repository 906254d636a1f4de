# yaml-language-server: $schema=../dist/profile.schema.json
profile: 1
name: redmine
about: Redmine

define:
  - &created { field: created_on, as: datetime, zone: "{timeZone}" }
  # Groups and the anonymous user share the table.
  - &people { type: User }
  - &token { table: tokens, owner: user_id, secret: value, started: *created }
  - &setting { table: settings, field: value }

options:
  timeZone: { type: zone, about: "The zone of Redmine's host, in which it writes times" }
recognise:
  users: [login, hashed_password, auth_source_id]
  member_roles: [member_id, inherited_from]
  email_addresses: [user_id, address, is_default]
settings:
  files: [config/database.yml, database.yml]
  format: yaml
  has: production.adapter
  # Every Rails app has such a file. Debian keeps secret_key.txt beside each instance's.
  beside: [lib/redmine.rb, secret_key.txt]
  database:
    engine: production.adapter
    host: production.host
    port: production.port
    name: production.database
    user: production.username
    password: production.password
    sslmode: production.sslmode

accounts:
  table: users
  id: id
  names: [login]
  where: *people
  created: *created
  disable: { status: 3 }
  password: hashed_password
  addressBook: { table: email_addresses, owner: user_id, address: address, primary: is_default }
  admins: { where: { admin: true } }

sources:
  administrator: { kind: grant, table: users, owner: id, where: *people, revoke: { set: { admin: false } } }
  # A group's roles, and a parent project's, are copied to each member. The copies work by themselves.
  projects:
    kind: grant
    table: members
    owner: user_id
    unique: [user_id, project_id]
    label: { through: [{ field: project_id, table: projects, key: id, names: [identifier], what: project }] }
    also:
      - field: id
        table: member_roles
        key: member_id
        label: { field: role_id, table: roles, key: id, names: [name] }
        copyOf: inherited_from
  groups:
    kind: grant
    table: groups_users
    owner: user_id
    unique: [user_id, group_id]
    label: { through: [{ field: group_id, table: users, key: id, names: [lastname], what: group }] }

  remember-me:
    <<: *token
    kind: token
    where: { action: autologin }
    signsIn: true
    started: { <<: *created, limit: { <<: *setting, where: { name: autologin }, as: days } }
  mailed-links:
    <<: *token
    kind: token
    where: { action: [recovery, register] }
    label: action
    signsIn: true
    started: { <<: *created, limit: 24h }
  # The API key, the feed key, and whatever a plugin adds. They have no end, so purge leaves them.
  keys:
    <<: *token
    kind: token
    except: { action: [autologin, recovery, register, session, twofa_backup_code] }
    label: action
  # The cookie is encrypted, and holds the row's value.
  sessions:
    <<: *token
    kind: session
    where: { action: session }
    quick: true
    started: { <<: *created, limit: { <<: *setting, where: { name: session_lifetime }, as: minutes } }
    lastUsed:
      { <<: *created, field: updated_on, limit: { <<: *setting, where: { name: session_timeout }, as: minutes } }

  totp:
    kind: factor
    table: users
    owner: id
    column: "twofa_totp_key?"
    revoke: { set: { twofa_scheme: null, twofa_totp_key: null } }
  backup-codes: { <<: *token, kind: factor, where: { action: twofa_backup_code } }
  further-addresses:
    kind: further-address
    table: email_addresses
    owner: user_id
    where: { is_default: false }
    label: address
    secret: [user_id, address]
blockedWhenDisabled: [sessions, remember-me, keys]
neverWrittenBack: [sessions]

exposures:
  directory-password:
    except: { auth_source_id: null }
    note: The account's password is the LDAP directory's. Redmine refuses it only while the account is locked.

# Redmine does not record who made these.
leftBehind:
  authentication-source:
    table: auth_sources
    what: LDAP source
    label: name
    admins: true
    risk: Whoever controls its server can sign in.
    remedy: Check its host under Administration, LDAP authentication, then accept this.
  service-key:
    table: settings
    where: { name: [mail_handler_api_enabled, sys_api_enabled], value: "1" }
    what: web service key for
    label: name
    admins: true
    risk: Every administrator can read it, and it works without an account.
    remedy: Generate a new key under Administration, Settings, Incoming emails or Repositories. Then accept this.

ignore: [users.salt, users.auth_source_id, users.twofa_scheme, repositories.password]
newPassword: 'Through "Lost password", or from an administrator.'
