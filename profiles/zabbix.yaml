# yaml-language-server: $schema=../dist/profile.schema.json
profile: 1
name: zabbix
about: The Zabbix frontend and API

define:
  # Zabbix counts ids itself, in this table.
  - &ids { table: ids, last: nextid }
  - &membershipId { <<: *ids, where: { table_name: users_groups, field_name: id } }
  - &role { table: role, column: roleid }
  - &created { field: created_at, as: seconds }
  - &expires { field: expires_at, as: seconds }

# Every group, and every role but "Super admin role", can be edited or deleted, so none is known by its id.
options:
  disablingGroups:
    type: list
    about: The ids of the user groups that are not enabled. An account is put in the first
    from: { table: usrgrp, column: usrgrpid, where: { users_status: 1 } }
  userRole:
    type: text
    about: The id of the role that replaces an administrator's
    from: { <<: *role, where: { type: 1 } }
  adminRoles:
    type: list
    about: The ids of the roles of type Admin or Super admin
    from: { <<: *role, where: { type: [2, 3] } }
  superAdminRoles:
    type: list
    about: The ids of the roles of type Super admin
    from: { <<: *role, where: { type: 3 } }
recognise:
  users: [userid, username, passwd, roleid]
  usrgrp: [usrgrpid, users_status]
  ids: [table_name, field_name, nextid]
settings:
  files: [conf/zabbix.conf.php, zabbix.conf.php, web/zabbix.conf.php]
  format: php
  has: $DB.TYPE
  database:
    engine: $DB.TYPE
    host: $DB.SERVER
    port: $DB.PORT
    name: $DB.DATABASE
    user: $DB.USER
    password: $DB.PASSWORD
    schema: $DB.SCHEMA
    sslmode: $DB.ENCRYPTION
    ca: $DB.CA_FILE
    cert: $DB.CERT_FILE
    key: $DB.KEY_FILE

# An address in `media` is where alerts go. It is often a team's, so nobody is looked up by it.
accounts:
  table: users
  id: userid
  names: [username]
  disabledBy: { table: users_groups, owner: userid, where: { usrgrpid: "{disablingGroups}" }, nextId: *membershipId }
  password: passwd
  admins: { where: { roleid: "{superAdminRoles}" } }
protect: [guest]

sources:
  # A super admin needs no group to see everything.
  role:
    kind: grant
    table: users
    owner: userid
    where: { roleid: "{adminRoles}" }
    revoke: { set: { roleid: "{userRole}" } }
  groups:
    kind: grant
    table: users_groups
    owner: userid
    unique: [userid, usrgrpid]
    label: { through: [{ field: usrgrpid, table: usrgrp, key: usrgrpid, names: [name], what: group }] }
    nextId: *membershipId
  dashboards:
    kind: grant
    table: dashboard_user
    owner: userid
    unique: [userid, dashboardid]
    label: { through: [{ field: dashboardid, table: dashboard, key: dashboardid, names: [name] }] }
    nextId: { <<: *ids, where: { table_name: dashboard_user, field_name: dashboard_userid } }
  maps:
    kind: grant
    table: sysmap_user
    owner: userid
    unique: [userid, sysmapid]
    label: { through: [{ field: sysmapid, table: sysmaps, key: sysmapid, names: [name], what: map }] }
    nextId: { <<: *ids, where: { table_name: sysmap_user, field_name: sysmapuserid } }
  # 0 is on. The address is no label, since a webhook's may hold a secret.
  alerts:
    kind: grant
    table: media
    owner: userid
    label: { through: [{ field: mediatypeid, table: media_type, key: mediatypeid, names: [name], what: media type }] }
    revoke: { set: { active: 1 } }

  api-tokens:
    kind: token
    table: token
    owner: userid
    secret: token
    label: name
    started: *created
    lastUsed: { field: lastaccess, as: seconds }
    expires: *expires
    # An administrator can move the end of an expired token, and its holder goes on using it.
    purge: false
  # Of the web and of the API. Status 1 is signed out.
  sessions:
    kind: session
    table: sessions
    owner: userid
    where: { status: 0 }
    secret: sessionid
    quick: true
    lastUsed: { field: lastaccess, as: seconds, limit: { table: users, key: userid, field: autologout, as: seconds } }
blockedWhenDisabled: [sessions, api-tokens]
neverWrittenBack: [sessions]

leftBehind:
  token:
    table: token
    where: { status: 0 }
    what: API token
    label: name
    on: [{ field: userid, table: users, key: userid, names: [username] }]
    created: *created
    expires: *expires
    maker: creator_userid
    risk: Its maker saw its secret, and it acts as that other user.
    remedy: Regenerate or delete it under Administration, General, API tokens.

# History, preferences, and the secrets with which Zabbix reaches other systems.
ignore: [auditlog, profiles, config, hosts, httptest, interface_snmp, items, media_type, scripts, task_remote_command]
newPassword: From a super admin, under Administration, Users.
