# yaml-language-server: $schema=../dist/profile.schema.json
profile: 1
name: gitea
about: Gitea, and Forgejo, which shares most of its tables
# The code reads app.ini, changes the password's salt, names login sources, and works out rights that are derived.
code: gitea

define:
  - &created { field: created_unix, as: seconds }
  # Gitea touches this column each time a token or key is used.
  - &updated { field: updated_unix, as: seconds }
  # People and bots. Organisations share the table.
  - &people { type: [0, 4] }
  - &repository { field: repo_id, table: repository, key: id, names: [owner_name, name] }
  - &organisation { field: org_id, table: user, key: id, names: [name] }
  - &ownRisk which keeps its own password and sessions.

stores:
  sessions: { any: [folder, redis], optional: true }
options:
  sessionProvider:
    type: [db, file, redis, memory, memcache, couchbase, mysql, postgres]
    about: It is [session] PROVIDER in app.ini, where no value means memory
    decides: "where Gitea keeps its sessions: the session table has no live one"
    code: session-provider
    unless: { store: sessions }
    outlives: session
  sessionLifetime:
    { type: duration, default: 24h, about: "[session] SESSION_LIFE_TIME. Without it, purge leaves sessions alone" }
  sessionPrefix: { type: text, default: "", about: The prefix in a Redis PROVIDER_CONFIG }
  lfsTokenLifetime: { type: duration, default: 24h, about: "[server] LFS_HTTP_AUTH_EXPIRY" }
recognise:
  user: [lower_name, prohibit_login, rands]

accounts:
  table: user
  id: id
  names: [name, email]
  where: *people
  created: *created
  # Not is_active: that means "not activated yet", and a clean-up task deletes such accounts.
  disable: { prohibit_login: true }
  password: passwd
  # "Forgot password" works for a barred account, and mails this address whichever one is typed in.
  address: email
  addressBook: { table: email_address, owner: uid, address: email, lowerCase: lower_email, primary: is_primary }
  admins: { where: { is_admin: true } }

# Rights are restored in reverse, so `access` comes back after those that it is derived from.
sources:
  privileges:
    kind: grant
    table: user
    owner: id
    where: *people
    revoke:
      set: { is_admin: false, allow_git_hook: false, allow_import_local: false, allow_create_organization: false }
  repository-access:
    { kind: grant, table: access, owner: user_id, unique: [user_id, repo_id], label: { through: [*repository] } }
  # Gitea too ends a watch along with the right to see the repository. It counts modes 1 and 3; Forgejo is dropping the column.
  watches:
    kind: grant
    table: watch
    owner: user_id
    where: { "mode?": [1, 3] }
    unique: [user_id, repo_id]
    label: { through: [*repository] }
    counter: { field: repo_id, table: repository, key: id, column: num_watches }
  collaborations:
    { kind: grant, table: collaboration, owner: user_id, unique: [user_id, repo_id], label: { through: [*repository] } }
  teams:
    kind: grant
    table: team_user
    owner: uid
    unique: [uid, team_id]
    label: { through: [*organisation, { field: team_id, table: team, key: id, names: [name] }] }
    counter: { field: team_id, table: team, key: id, column: num_members }
  organisations:
    kind: grant
    table: org_user
    owner: uid
    unique: [uid, org_id]
    label: { through: [{ <<: *organisation, what: organisation }] }
    counter: { field: org_id, table: user, key: id, column: num_members }

  passkeys:
    { kind: password, table: webauthn_credential, optional: true, owner: user_id, label: name, started: *created }
  linked-accounts:
    kind: password
    table: external_login_user
    owner: user_id
    label: provider
    secret: [login_source_id, external_id]
    keys: reusable
    sso: { provider: provider, code: "{login_source_id}", risk: *ownRisk }
  openid-addresses:
    kind: password
    table: user_open_id
    owner: uid
    label: uri
    sso: { provider: uri, code: "openid-{id}", risk: *ownRisk }
  totp: { kind: factor, table: two_factor, optional: true, owner: uid, secret: secret, started: *created }
  # Those that still wait for their confirmation are among them.
  further-addresses:
    {
      kind: further-address,
      table: email_address,
      owner: uid,
      where: { is_primary: false },
      label: email,
      secret: [uid, email],
    }
  remember-me:
    kind: token
    table: auth_token
    optional: true
    owner: user_id
    # The hash changes with each use.
    secret: id
    signsIn: true
    expires: { field: expires_unix, as: seconds }
  access-tokens:
    kind: token
    table: access_token
    owner: uid
    label: name
    started: *created
    lastUsed: *updated
    salted:
      { scheme: pbkdf2-sha256, hash: token_hash, salt: token_salt, rounds: 10000, bytes: 50, ends: token_last_eight }
    also: [{ field: id, table: access_token_resource_repo, key: token_id, optional: true }]
  # Forgejo keeps remember-me, reset and activation tokens here.
  forgejo-tokens:
    kind: token
    table: forgejo_auth_token
    optional: true
    owner: uid
    secret: lookup_key
    signsIn: true
    expires: { field: expiry, as: seconds }
  # In Forgejo, an outside issuer's JWTs act as the account.
  authorized-integrations:
    kind: token
    table: authorized_integration
    optional: true
    owner: user_id
    label: issuer
    secret: [id, audience]
    started: *created
    also: [{ field: id, table: authorized_integ_resource_repo, key: integ_id, optional: true }]
  oauth-codes:
    kind: token
    table: oauth2_authorization_code
    owner: { field: grant_id, through: { table: oauth2_grant, key: id, owner: user_id } }
    expires: { field: valid_until, as: seconds }
  # Access and refresh tokens are signed, not stored. They name their grant, and die with it.
  oauth-grants:
    kind: token
    table: oauth2_grant
    owner: user_id
    secret: [id, created_unix]
    claim: gnt
    keys: unique
    started: *created
    also: [{ field: id, table: oauth2_authorization_code, key: grant_id, optional: true }]
  ssh-keys:
    kind: token
    table: public_key
    owner: owner_id
    # Type 2 is a deploy key, which belongs to no account.
    where: { type: [1, 3] }
    label: name
    secret: [id, fingerprint]
    started: *created
    lastUsed: *updated
    leaves:
      stale-lines:
        note: "A deleted SSH key's line in authorized_keys opens nothing. To remove it, run: gitea admin regenerate keys"
      # It is signed and not stored, and Gitea honours it even for a barred account.
      lfs-tokens:
        when: { rowsIn: lfs_meta_object }
        lasts: "{lfsTokenLifetime}"
        summary: A Git LFS token that was fetched with an SSH key reads and writes large files until it expires.
        remedy: To end them all now, replace [server] LFS_JWT_SECRET in app.ini and restart Gitea. Then accept this.
  # Whoever has the link can join the team, under any account.
  team-invitations:
    { kind: token, table: team_invite, optional: true, owner: { field: email, is: email }, started: *created }

# A session that has passed the password and waits for the second factor has only twofaUid.
# While an administrator impersonates somebody, uid is that other person's.
sessions:
  use: engines
  option: sessionProvider
  lifetime: sessionLifetime
  whileDisabled: refused
  remedies: { memory: "Restart Gitea, which signs everybody out." }
  engines:
    db:
      kind: session
      table: session
      secret: key
      encoded: { data: gob }
      owner: [data.uid, data.twofaUid, data.impersonatorData.uid]
      # Whatever its name says, this is the time of the last use.
      lastUsed: { field: expiry, as: seconds, limit: "{sessionLifetime}" }
    file:
      <<: &gob { kind: session, format: gob, owner: [uid, twofaUid, impersonatorData.uid] }
      folder: "{sessions}"
      lastUsed: { field: $mtime, as: seconds, limit: "{sessionLifetime}" }
    # With no prefix, only its shape tells a session's key from those of Gitea's cache and queues.
    redis: { <<: *gob, redis: "{sessions}", prefix: "{sessionPrefix}", pattern: "[0-9a-f]{16}" }
# An OAuth grant still issues tokens.
blockedWhenDisabled: [sessions, remember-me, access-tokens, ssh-keys]

exposures:
  reset-links:
    when: { hasAddress: true }
    outlives: token
    whileDisabled: ended
    note: A reset link that was already mailed is not stored. It lasts 3h, or until the password changes.
  # A token from /v2/token opens every package registry. Only where the registry is used does it weigh on a verdict.
  registry-tokens:
    when: { rowsIn: package }
    outlives: token
    whileDisabled: refused
    appWide: true
    summary: Package registry tokens are not stored. They last 24h, and their holder can renew them.
    remedy: To end them all, replace [oauth2] JWT_SECRET in app.ini and restart Gitea.
  unused-registry:
    unless: { rowsIn: package }
    outlives: token
    whileDisabled: refused
    note: >-
      Package registry tokens are not stored. They last 24h, and their holder can renew them. To end them all, replace
      [oauth2] JWT_SECRET in app.ini and restart Gitea.

# Gitea seldom records who made a thing, so rights decide. Mode 3 is an administrator's, and 4 an owner's.
leftBehind:
  deploy-key:
    <<: &ofRepository
      admins: true
      managers:
        - &repositoryOwner { field: repo_id, through: [{ table: repository, key: id, owner: owner_id }] }
        - &repositoryAdmins {
            field: repo_id,
            through: [{ table: access, key: repo_id, owner: user_id, where: { mode: [3, 4] } }],
          }
        # A team's members do not always get a row in `access`.
        - &teamAdmins
          field: repo_id
          through:
            - { table: team_repo, key: repo_id, owner: team_id }
            - { table: team, key: id, owner: id, where: { authorize: [3, 4] } }
            - { table: team_user, key: team_id, owner: uid }
      on: [*repository]
    table: deploy_key
    what: deploy key
    label: name
    created: *created
    # A key cannot be edited, and updated_unix is its last use.
    changed: *created
    remedy: Delete it under the repository's Settings, Deploy Keys. If they do not hold it, accept this.
  runner:
    # It belongs to a repository, a person, an organisation, or the whole site.
    <<: &ofAnyOwner
      admins: true
      managers:
        - *repositoryOwner
        - *repositoryAdmins
        - *teamAdmins
        - { field: owner_id }
        - field: owner_id
          through: &toOwners
            - { table: team, key: org_id, owner: id, where: { authorize: 4 } }
            - { table: team_user, key: team_id, owner: uid }
      on: [*repository, { field: owner_id, table: user, key: id, names: [name] }]
    table: action_runner
    optional: true
    where: { deleted: [null, 0] }
    what: Actions runner
    label: name
    created: &made { field: created, as: seconds }
    changed: *made
    madeWith: { table: action_runner_token, same: [repo_id, owner_id], created: *made }
    risk: It is handed jobs, with their secrets and code.
    remedy: Delete it under Settings, Actions, Runners. If the machine is not theirs, accept this.
  # An older token counts too, since the runners' page shows it to every manager.
  runner-token:
    <<: *ofAnyOwner
    table: action_runner_token
    optional: true
    where: { deleted: [null, 0], is_active: true }
    what: runner registration token
    created: *made
    risk: A copy of it registers new runners.
    remedy: Reset it under Settings, Actions, Runners.
  webhook:
    <<: *ofAnyOwner
    table: webhook
    optional: true
    where: { is_active: true }
    what: webhook
    label: url
    created: *created
    changed: *updated
    risk: It goes on sending commits, issues and comments.
    remedy: Delete it under Settings, Webhooks. If the address is not theirs, accept this.
  push-mirror:
    <<: *ofRepository
    table: push_mirror
    optional: true
    what: push mirror
    label: remote_address
    created: *created
    changed: *created
    risk: It goes on copying the repository.
    remedy: Remove it under the repository's Settings. If the address is not theirs, accept this.
  oauth-application:
    <<: &application
      table: oauth2_application
      what: OAuth2 application
      label: name
      created: *created
      changed: *updated
      risk: Whoever runs it can act as the users who authorise it.
      remedy: Delete it under its owner's Settings, Applications. If a colleague runs it, renew its secret and accept this.
    maker: uid
    managers: [{ field: uid, through: *toOwners }]
    on: [{ field: uid, table: user, key: id, names: [name] }]
  site-oauth-application:
    <<: *application
    where: { uid: 0 }
    # Gitea adds these itself, for git-credential-oauth, Git Credential Manager and tea.
    except:
      client_id:
        - a4792ccc-144e-407e-86c9-5e7d8d9c3269
        - e90ee53c-94e2-48ac-9358-a874fb9e0662
        - d57cb8c4-630c-4168-8324-ec79935e18d4
    admins: true
  authentication-source:
    table: login_source
    where: { is_active: true }
    what: authentication source
    label: name
    created: *created
    changed: *updated
    admins: true
    risk: Whoever controls its server can sign in.
    remedy: Check its address under Site Administration, Authentication Sources, then accept this.
  invitation:
    table: team_invite
    optional: true
    what: team invitation for
    label: email
    on: [*organisation]
    created: *created
    maker: inviter_id
    risk: Whoever has its link can join the team.
    remedy: Withdraw it on the team's page. If the address is not theirs, accept this.
  # Gitea refuses to remove a last owner. sessctl removes the right all the same: site administrators keep control.
  only-owner:
    table: user
    what: organisation
    label: name
    onlyOwner: { field: id, through: *toOwners }
    risk: Only site administrators can manage it.
    remedy: Add somebody to its Owners team.

# A job's token ends with the job. The code names the login source, and changes `rands` with the password.
ignore: [session, action_task, user.login_type, user.login_source, user.rands]
newPassword: 'Through "forgot password", or from an administrator: gitea admin user change-password.'
