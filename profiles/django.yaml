# yaml-language-server: $schema=../dist/profile.schema.json
profile: 1
name: django
about: Django, with its usual token and sign-in packages
# The code reads settings.py, finds the user model and the tables that are named after it, and handles sessions and Simple JWT.
code: django

define:
  # PostgreSQL's times carry their offset. Elsewhere the database does not say which zone they are in.
  - &time { as: datetime, zone: "{timeZone}" }
  - &created { <<: *time, field: "created?" }
  - &expires { <<: *time, field: "expires?" }
  - &token { kind: token, optional: true, owner: user_id, started: *created }
  - &authenticator
    table: mfa_authenticator
    optional: true
    owner: user_id
    started: { <<: *time, field: created_at }
    lastUsed: { <<: *time, field: last_used_at }
  - &link
    optional: true
    owner: user_id
    sso: { provider: provider, risk: which needs no password from Django and may switch it on again. }
  # Django checks each session against the password, so after offboarding an unreached one is dead all the same.
  - &unreached { unless: { store: sessions }, outlives: session, whileDisabled: ended, appWide: true }
  - &inCookies { option: { sessionEngine: signed_cookies } }
  - &inFolder { option: { sessionEngine: file } }
  - &inCache { option: { sessionEngine: [cache, cached_db] } }

stores:
  sessions: { any: [sql, folder, redis], optional: true }
options:
  sessionEngine: { type: [db, cached_db, cache, file, signed_cookies], about: The last part of SESSION_ENGINE }
  timeZone: { type: zone, about: "The zone of stored times: UTC, or TIME_ZONE where USE_TZ is False" }
  headlessJwtLifetime: { type: duration, about: "HEADLESS_JWT_ACCESS_TOKEN_EXPIRES_IN, with allauth's JWTs" }
  hijack: { type: boolean, about: django-hijack is installed }
recognise:
  django_migrations: [app, applied]
entryAccounts: true

sources:
  # With django-allauth, a passkey can sign in by itself. The other authenticators are second factors.
  passkeys: { <<: *authenticator, kind: password, where: { type: webauthn } }
  authenticators: { <<: *authenticator, kind: factor, except: { type: webauthn }, label: type }
  # Rows that hang on another table's go first.
  otp-backup-codes:
    kind: factor
    table: otp_static_statictoken
    optional: true
    owner: { field: device_id, through: { table: otp_static_staticdevice, key: id, owner: user_id } }
  address-confirmations:
    kind: further-address
    table: account_emailconfirmation
    optional: true
    owner: { field: email_address_id, through: { table: account_emailaddress, key: id, owner: user_id } }
    started: *created
  # A change of address that waits for its confirmation is such a row too.
  further-addresses:
    kind: further-address
    table: account_emailaddress
    optional: true
    owner: user_id
    where: { primary: false }
    label: email
    secret: [user_id, email]

  # REST framework, Knox and the OAuth toolkit. As in `cleartokens`, purge keeps a row that another token points at.
  api-tokens: { <<: *token, table: authtoken_token, secret: key }
  knox-tokens: { <<: *token, table: knox_authtoken, secret: digest, expires: { <<: *time, field: "expiry?" } }
  oauth-codes: { <<: *token, table: oauth2_provider_grant, secret: code, expires: *expires }
  oauth-device-codes: { <<: *token, table: oauth2_provider_devicegrant, secret: device_code, expires: *expires }
  # A used refresh token stays, and works again during REFRESH_TOKEN_GRACE_PERIOD_SECONDS.
  oauth-refresh-tokens:
    <<: *token
    table: oauth2_provider_refreshtoken
    secret: token
    expires: { <<: *time, field: "revoked?" }
    purge: false
  oauth-access-tokens: { <<: *token, table: oauth2_provider_accesstoken, secret: token, expires: *expires, purge: true }
  oauth-id-tokens: { <<: *token, table: oauth2_provider_idtoken, secret: jti, expires: *expires, purge: true }
# The OAuth toolkit does not look at is_active.
blockedWhenDisabled: [api-tokens, knox-tokens]
sessionsElsewhere: { sessionEngine: signed_cookies }

exposures:
  allauth-links: { <<: *link, table: socialaccount_socialaccount }
  social-auth-links: { <<: *link, table: social_auth_usersocialauth }

  session-engine:
    <<: *unreached
    when: { option: { sessionEngine: null } }
    summary: The config does not say where Django keeps sessions, and a cached copy outlives its row.
    remedy: Set apps.{app}.options.sessionEngine. A new password also ends an account's sessions, as with sessctl contain.
  signed-cookies:
    <<: *unreached
    when: *inCookies
    summary: Sessions are signed cookies, which are stored nowhere.
    remedy: >-
      A new SECRET_KEY, with no fallback, ends everybody's. A new password also ends an account's sessions, as with
      sessctl contain.
  folder-unreached:
    <<: *unreached
    code: sessions-unreached
    when: *inFolder
    summary: Sessions are kept in a folder that the config does not name.
    remedy: Set apps.{app}.sessions. A new password also ends an account's sessions, as with sessctl contain.
  cache-unreached:
    <<: *unreached
    code: sessions-unreached
    when: *inCache
    summary: Sessions are kept in a cache that the config does not name.
    remedy: >-
      Set apps.{app}.sessions, or clear the cache if it is not Redis. A new password also ends an account's sessions, as
      with sessctl contain.
  cookies-ended:
    when: *inCookies
    note: Sessions are signed cookies, which are stored nowhere. A new password ends them.
  folder-ended:
    when: *inFolder
    unless: { store: sessions }
    note: Sessions are kept in a folder that the config does not name. A new password ends them.
  cache-ended:
    when: *inCache
    unless: { store: sessions }
    note: Sessions are kept in a cache that the config does not name. A new password ends them.
  hijack-unreached:
    when: { option: { hijack: true, sessionEngine: [cached_db, cache, file, signed_cookies, null] } }
    unless: { store: sessions }
    summary: A session in which the person acts as somebody else outlives their password, and sessctl cannot search for it.
    remedy: If they could use django-hijack, replace SECRET_KEY, which signs everybody out. Then accept this.

  reset-links:
    when: { hasAddress: true }
    outlives: token
    whileDisabled: ended
    note: Reset links are stored nowhere. One already sent works for 3 days by default, or until the next login or password.
  # The refresh token ends with its session. The access token is checked against neither that nor is_active.
  headless-jwt:
    unless: { option: { headlessJwtLifetime: null } }
    outlives: token
    lasts: "{headlessJwtLifetime}"
    summary: An access token from django-allauth works until it expires, even for a disabled account.
    remedy: Wait, or set HEADLESS_JWT_STATEFUL_VALIDATION_ENABLED in the app.

# Whatever its grant type, a client keeps the tokens that other people gave it, and can refresh them.
leftBehind:
  oauth-client:
    <<: &client
      table: oauth2_provider_application
      optional: true
      what: OAuth client
      label: name
      risk: It gets tokens without their login, as itself or for everybody who has authorised it.
      remedy: Delete it in the admin site. If others need it, give it a new secret and owner, and delete its tokens.
    maker: user_id
  ownerless-oauth-client:
    <<: *client
    where: { user_id: null }
    created: *created
    changed: { <<: *time, field: "updated?" }
    admins: true

# A social token lets the app call the provider, and signs nobody in here. allauth's index of sessions is of no use without them.
ignore: [socialaccount_socialtoken, social_auth_partial, usersessions_usersession]
newPassword: From an administrator, or with manage.py changepassword. Django sends no "forgot password" mail until then.
