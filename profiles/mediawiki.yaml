# yaml-language-server: $schema=../dist/profile.schema.json
profile: 1
name: mediawiki
about: MediaWiki

define:
  - &own { table: "{prefix}user", owner: user_id }
  - &utc { as: datetime, zone: UTC }
  # By default a block stops edits, and neither signing in nor reading.
  - &blocks { option: { blockDisablesLogin: true }, exists: "{prefix}ipblocks" }
  - &cache
    code: object-cache
    outlives: session
    lasts: 1h
    summary: The object cache holds the account's row for up to an hour, and its sessions are checked against that copy.
    remedy: Restart PHP, or empty the wiki's Memcached or Redis. To have sessctl do that, set apps.{app}.after.object-cache.

options:
  prefix: { type: text, default: "", about: $wgDBprefix }
  objectCache:
    type: boolean
    about: It is false if $wgMainCacheType is CACHE_NONE, and otherwise true
    decides: whether an object cache keeps sessions alive for up to an hour
    outlives: session
  blockDisablesLogin: { type: boolean, default: false, about: "$wgBlockDisablesLogin. If set, accounts are blocked" }
  singleSignOn: { type: boolean, default: false, about: "An extension such as PluggableAuth signs people in" }
  blocker:
    type: text
    about: The actor_id in whose name accounts are blocked
    when: *blocks
    from: { table: "{prefix}actor", column: actor_id, where: { actor_name: [MediaWiki default, Maintenance script] } }
  blockReason:
    type: text
    about: The comment_id of a block's reason; by default an empty one
    when: *blocks
    from: { table: "{prefix}comment", column: comment_id, where: { comment_hash: 0, comment_text: "" } }
recognise:
  "{prefix}bot_passwords": [bp_user, bp_app_id]
  "{prefix}user": [user_name, user_token, user_newpassword]
settings:
  files: [LocalSettings.php]
  format: php
  has: $wgDBtype
  database:
    engine: $wgDBtype
    host: $wgDBserver
    port: $wgDBport
    name: $wgDBname
    user: $wgDBuser
    password: $wgDBpassword
    schema: $wgDBmwschema
    sslmode: $wgDBssl
    file: "{$wgSQLiteDataDir}/{$wgDBname}.sqlite"
  options:
    prefix: $wgDBprefix
    blockDisablesLogin: $wgBlockDisablesLogin
    singleSignOn:
      key: $wgPluggableAuth_Config
      isSet: true
      mentions: [Pluggable, LDAP, SAML, OpenID, OAuth, remoteuser, CASAuth, Shibboleth, GoogleLogin, CentralAuth]
    objectCache:
      key: $wgMainCacheType
      values:
        {
          CACHE_NONE: false,
          CACHE_ACCEL: true,
          CACHE_MEMCACHED: true,
          CACHE_DB: true,
          CACHE_ANYTHING: true,
          redis: true,
        }

accounts:
  table: "{prefix}user"
  id: user_id
  names: [user_name, user_email]
  created: { <<: *utc, field: user_registration }
  disabledBy:
    when: *blocks
    table: "{prefix}ipblocks"
    owner: ipb_user
    where: { ipb_expiry: infinity, ipb_sitewide: 1 }
    single: true
    values:
      ipb_address: "{name}"
      ipb_by_actor: "{blocker}"
      ipb_reason_id: "{blockReason}"
      ipb_timestamp: "{YYYYMMDDHHMMSS}"
      ipb_range_start: ""
      ipb_range_end: ""
      # That would block the office's IP address, and so everybody behind it.
      ipb_enable_autoblock: 0
  # Nothing else stops "forgot password".
  address: user_email
  admins: { table: "{prefix}user_groups", owner: ug_user, where: { ug_group: bureaucrat } }
protect: [MediaWiki default, Maintenance script]

sources:
  groups:
    kind: grant
    table: "{prefix}user_groups"
    owner: ug_user
    label: ug_group
    unique: [ug_user, ug_group]
    expires: { <<: *utc, field: ug_expiry }
  # An empty one stays, as the sign that the account has another way in.
  passwords: { <<: *own, kind: password, column: user_password, except: { user_password: "" } }
  # What "forgot password" mails. It signs in by itself.
  temporary-password:
    <<: *own
    kind: token
    column: user_newpassword
    signsIn: true
    started: { <<: *utc, field: user_newpass_time }
    revoke: { set: { user_newpassword: "", user_newpass_time: null } }
  # A bot's sessions are checked against bp_token.
  bot-passwords: { kind: token, table: "{prefix}bot_passwords", owner: bp_user, label: bp_app_id, secret: bp_password }
  feed-key:
    kind: token
    table: "{prefix}user_properties"
    owner: up_user
    where: { up_property: watchlisttoken }
    secret: up_value
  # Every session is checked against this value, and the remember-me cookie is made from it.
  sessions: { <<: *own, kind: session, column: user_token, rotate: true, quick: true }
  two-factor: { kind: factor, table: "{prefix}oathauth_users", optional: true, owner: id, label: module }
neverWrittenBack: [sessions]

exposures:
  object-cache: { <<: *cache, when: { option: { objectCache: true } }, unless: { source: enabled } }
  object-cache-while-blocked:
    { <<: *cache, when: { option: { objectCache: true }, source: enabled }, whileDisabled: refused }
  single-sign-on:
    <<: &elsewhere
      remedy: Close the account at the identity provider, and accept this. Or set $wgBlockDisablesLogin, and run this again.
    when: { option: { singleSignOn: true } }
    unless: { source: enabled }
    summary: An extension signs people in without the wiki's password, and nothing in the wiki disables the account.
  no-password:
    <<: *elsewhere
    where: { user_password: "" }
    when: { option: { singleSignOn: false } }
    unless: { source: enabled }
    summary: The account had no password, so an extension may sign it in, and nothing in the wiki disables it.

# The link that confirms an address signs nobody in. Sessions in objectcache end with user_token.
ignore: ["{prefix}user.user_email_token", "{prefix}objectcache", "{prefix}user_former_groups"]
newPassword: 'Through "Forgot your password?", or from an administrator: maintenance/changePassword.php.'
