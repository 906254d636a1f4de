# yaml-language-server: $schema=../dist/profile.schema.json
profile: 1
name: laravel
about: Laravel, with Sanctum, Passport and Jetstream
# The code reads the app's config, maps the accounts and their roles, and tells whose a session is. It gives {accountTable},
# {accountId}, {accountTypes}, hasPassport, and isSecondary: the accounts stand beside a `users` table, which user_id means.
code: laravel

define:
  - &time { as: datetime, zone: "{timeZone}" }
  - &created { <<: *time, field: "created_at?" }
  - &forUsers { option: { isSecondary: false } }
  - &withPassport { option: { hasPassport: true } }
  - &reset
    kind: token
    optional: [email, token, created_at]
    owner: { field: email, is: email }
    started: { <<: *created, limit: "{resetLifetime}" }
  # Rows are marked as revoked, not deleted: an access token's row is all that ties its refresh token to a user.
  - &passport
    kind: token
    when: *withPassport
    optional: [user_id, revoked]
    owner: user_id
    secret: id
    revoke: { set: { revoked: true } }
    purge: true
    expires: { <<: *time, field: expires_at }
  - &invitations { when: *forUsers, table: "{tablePrefix}team_invitations", optional: [team_id, email] }
  - &teams { table: "{tablePrefix}teams", optional: [user_id, name, personal_team] }

stores:
  sessions: { any: [sql, folder, redis], optional: true }
options:
  tablePrefix: { type: text, default: "", about: "The connection's prefix, which every table's name begins with" }
  sessionLifetime: { type: duration, about: "SESSION_LIFETIME, with a unit; without it no session expires" }
  timeZone: { type: zone, about: app.timezone }
  resetDriver: { type: [database, cache], about: auth.passwords.users.driver; database by default }
  resetLifetime: { type: duration, about: "auth.passwords.users.expire, with a unit" }
  sanctumExpiration: { type: duration, about: "sanctum.expiration, with a unit" }
  passportCookie: { type: boolean, about: False if nothing in the app issues Passport's laravel_token cookie }
entryAccounts: true

sources:
  remember-me: { kind: token, table: "{accountTable}", owner: "{accountId}", column: "remember_token?", signsIn: true }
  password-reset-tokens: { <<: *reset, table: "{tablePrefix}password_reset_tokens" }
  password-resets: { <<: *reset, table: "{tablePrefix}password_resets" }
  # Jetstream gives an invitation to whichever account has its address, and offboarding frees the address.
  team-invitations: { <<: *invitations, kind: token, owner: { field: email, is: email }, started: *created }
  sanctum-tokens:
    kind: token
    table: "{tablePrefix}personal_access_tokens"
    optional: [tokenable_id, token]
    owner: tokenable_id
    where: { "tokenable_type?": "{accountTypes}" }
    label: name
    secret: token
    started: { <<: *time, field: created_at, limit: "{sanctumExpiration}" }
    lastUsed: { <<: *time, field: last_used_at }
    # Added in Sanctum 3.
    expires: { <<: *time, field: "expires_at?" }
  passport-refresh-tokens:
    <<: *passport
    table: "{tablePrefix}oauth_refresh_tokens"
    optional: [access_token_id, revoked]
    owner: { field: access_token_id, through: { table: "{tablePrefix}oauth_access_tokens", key: id, owner: user_id } }
  passport-access-tokens:
    <<: *passport
    table: "{tablePrefix}oauth_access_tokens"
    label: name
    started: { <<: *time, field: created_at }
    leaves:
      signed: { note: A service that checks only the signature of a Passport access token accepts it until it expires. }
  passport-auth-codes: { <<: *passport, table: "{tablePrefix}oauth_auth_codes" }
  passport-device-codes: { <<: *passport, table: "{tablePrefix}oauth_device_codes" }
  # Fortify's second factor.
  totp:
    kind: factor
    table: "{accountTable}"
    owner: "{accountId}"
    column: "two_factor_secret?"
    revoke: { set: { two_factor_secret: null, "two_factor_recovery_codes?": null, "two_factor_confirmed_at?": null } }
    started: { <<: *time, field: "two_factor_confirmed_at?" }

exposures:
  # Such a link fails for as long as the address is replaced.
  cached-reset-links:
    when: { option: { resetDriver: cache } }
    outlives: token
    whileDisabled: refused
    lasts: "{resetLifetime}"
    summary: A reset link that was already sent is kept in the cache, and works until it expires.
    remedy: Wait, or run php artisan cache:clear for that store.
  passport-cookie:
    <<: &cookie
      code: passport-cookie
      outlives: token
      lasts: "{sessionLifetime}"
      summary: Passport's laravel_token cookie needs no row, and opens the API for one session lifetime.
    when: { option: { hasPassport: true, passportCookie: true } }
    remedy: Wait, or replace APP_KEY.
  possible-passport-cookie:
    <<: *cookie
    when: { option: { hasPassport: true, passportCookie: null } }
    remedy: >-
      Wait, or replace APP_KEY. If the app has neither CreateFreshApiToken nor the route /oauth/token/refresh, set
      apps.{app}.options.passportCookie: false.

# Jetstream's teams that a person owns, and the open invitations to them.
leftBehind:
  team:
    <<: &team
      <<: *teams
      when: *forUsers
      what: team
      label: name
      risk: Only its owner can add or remove members.
      remedy: Check its members and invitations, and set {tablePrefix}teams.user_id to a new owner; or delete the team.
    where: { personal_team: false }
    onlyOwner: { field: user_id }
  # Every account has a personal team, so the route leads through its members: one with none is not named.
  personal-team:
    <<: *team
    when: { <<: *forUsers, exists: "{tablePrefix}team_user.team_id" }
    where: { personal_team: true }
    onlyOwner:
      field: id
      through:
        - { table: "{tablePrefix}team_user", key: team_id, owner: team_id }
        - &toOwner { table: "{tablePrefix}teams", key: id, owner: user_id }
  team-invitation:
    <<: *invitations
    when: { <<: *forUsers, exists: "{tablePrefix}teams.personal_team" }
    what: invitation of
    label: email
    on: [{ field: team_id, table: "{tablePrefix}teams", key: id, names: [name] }]
    created: *created
    managers: [{ field: team_id, through: [*toOwner] }]
    risk: Whoever has that address can still join the team.
    remedy: Delete its row in {tablePrefix}team_invitations, or accept this if the guest is expected.

newPassword: Through the app's "forgot password".
