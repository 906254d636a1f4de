# yaml-language-server: $schema=../dist/profile.schema.json
profile: 1
name: better-auth
about: Better Auth and its plugins
# The code adds the ban, the password and one-time links, keeps the lists in Redis right, and tells whose an API key is.
code: better-auth

define:
  - &created { field: "createdAt?", as: datetime }
  - &expires { field: "expiresAt?", as: datetime }
  - &plain { optional: true, owner: userId, started: *created, expires: *expires }
  - &hasAdminPlugin { exists: user.banned }

stores:
  # The secondary storage.
  sessions: { any: [redis], optional: true }
options:
  cookieCache:
    type: boolean
    about: "It is the app's session.cookieCache.enabled: true or false"
    decides: whether the cookie cache is on. If it is, a deleted session works for days
    outlives: session
  sessionLifetime:
    type: duration
    about: It is session.expiresIn, which is 7d unless the app sets it
    decides: how long a session lasts. A cached cookie works for that long
    when: { option: { cookieCache: true } }
    outlives: session
  # The plugin makes its first key when it signs its first token. The OAuth provider signs with the same keys.
  jwtLifetime:
    type: duration
    about: It is the jwt plugin's expirationTime, which is 15m unless the app sets it
    decides: when a JWT from the jwt plugin expires. It works until then
    code: jwt-undeclared
    when: &signsJwts { rowsIn: jwks }
    outlives: [session, token]
  oauthTokenLifetime:
    type: duration
    about: >-
      It is the longer of the OAuth provider's accessTokenExpiresIn and idTokenExpiresIn, which are 1h and 10h unless the
      app sets them
    decides: when a JWT from the OAuth provider expires. It works until then
    code: oauth-jwt-undeclared
    when: &signsOauthJwts { rowsIn: jwks, exists: oauthAccessToken }
    outlives: [session, token]
  # The app looks there first, so a deleted row proves nothing while there may be one.
  secondaryStorage:
    type: [false]
    about: It is false if the app has none. If it has, give the Redis URL as the app's sessions instead
    decides: whether the app has a secondaryStorage. A session there outlives its row
    when: { exists: [session, verification] }
    unless: { store: sessions }
    outlives: [session, token]
  keyPrefix: { type: text, default: "", about: What the secondary storage puts before every key }
  defaultRole: { type: text, default: user, about: The admin plugin's defaultRole; user by default }

# A plugin's tables exist only with the plugin.
models:
  user: [id, email, emailVerified, createdAt]
  account: [userId, providerId, accountId]
  session: [userId, token, expiresAt]
  verification: [identifier, value, expiresAt]
  organization: [id, name, slug]
  member: [userId, organizationId, role]
  team: [id, name, organizationId]
  teamMember: [userId, teamId]
  invitation: [email, inviterId, status]
  apikey: [key, requestCount]
  jwks: [privateKey]
  twoFactor: [userId, secret]
  deviceCode: [userId, deviceCode]
  passkey: [userId, credentialID]
  walletAddress: [userId, address]
  oauthAccessToken: [userId, clientId]
  oauthRefreshToken: [userId, clientId]
  oauthClient: [userId, clientId, clientSecret]
  # The clients of the OIDC and MCP plugins, before 1.7.
  oauthApplication: [userId, clientId, clientSecret]
  ssoProvider: [userId, providerId, issuer]
  oauthConsent: [userId, clientId]
recognise:
  account: [userId, providerId, accountId, password]

accounts: { table: user, id: id, names: [email, "username?", "phoneNumber?"], emails: [email], created: *created }

sources:
  role: { kind: grant, when: *hasAdminPlugin, table: user, owner: id, revoke: { set: { role: "{defaultRole}" } } }
  teams:
    kind: grant
    table: teamMember
    optional: true
    owner: userId
    unique: [userId, teamId]
    label: { through: [{ field: teamId, table: team, optional: true, key: id, names: [name] }] }
    # It limits a team's seats, and the app's own recount only ever raises it.
    counter: { field: teamId, table: team, optional: true, key: id, column: "memberCount?" }
  memberships:
    kind: grant
    table: member
    optional: true
    owner: userId
    unique: [userId, organizationId]
    label: { through: [{ field: organizationId, table: organization, optional: true, key: id, names: [name] }] }

  provider-links:
    kind: password
    table: account
    owner: userId
    label: providerId
    except: { providerId: credential }
    sso:
      provider: providerId
      as: accountId
      risk: sessctl deletes the link, but cannot close the account there. {linkRisk}
  passkeys: { <<: *plain, kind: password, table: passkey }
  wallets: { <<: *plain, kind: password, table: walletAddress }
  totp: { kind: factor, table: twoFactor, optional: true, owner: userId }
  two-factor-switch:
    kind: factor
    when: { exists: [twoFactor, user.twoFactorEnabled] }
    table: user
    owner: id
    where: { twoFactorEnabled: true }
    revoke: { set: { twoFactorEnabled: false } }

  # One that the person sent can be accepted, with its role, after they are gone.
  invitations:
    <<: *plain
    kind: token
    table: invitation
    owner: [inviterId, { field: email, is: email }]
    where: { status: pending }
    revoke: { set: { status: canceled } }
    label: email
  # A ban does not stop a key, and a disabled key can be switched on again, so all are deleted.
  api-keys:
    <<: *plain
    kind: token
    table: apikey
    owner: "{keyOwner}"
    secret: key
    label: "name?"
    lastUsed: { field: "lastRequest?", as: datetime }
  stored-api-keys:
    kind: token
    redis: "{sessions}"
    prefix: "{keyPrefix}api-key:"
    pattern: "(?!by-id:|by-ref:).+"
    format: json
    owner: [referenceId, userId]
    label: name
    started: { field: createdAt, as: datetime }
    lastUsed: { field: lastRequest, as: datetime }
    expires: { field: expiresAt, as: datetime }
  device-codes: { <<: *plain, kind: token, table: deviceCode }
  # An access token refers to its refresh token, so it goes first.
  oauth-access-tokens: { <<: *plain, kind: token, table: oauthAccessToken }
  oauth-refresh-tokens: { <<: *plain, kind: token, table: oauthRefreshToken }
  oauth-consents: { <<: *plain, kind: token, table: oauthConsent }

  # The rows go first: a session that is missing from Redis is looked up in the table.
  sessions:
    <<: *plain
    kind: session
    table: session
    owner: [userId, "impersonatedBy?"]
    secret: token
    lastUsed: { field: "updatedAt?", as: datetime }
    quick: true
  # The app's list of a user's sessions can miss some, so every key is read.
  stored-sessions:
    kind: session
    redis: "{sessions}"
    prefix: "{keyPrefix}"
    # A token is its own key. One of only hex digits is as good as impossible, and is some other program's digest.
    pattern: "(?![0-9a-f]{32})[A-Za-z0-9]{32}"
    format: json
    owner: [session.userId, session.impersonatedBy]
    started: { field: session.createdAt, as: datetime }
    lastUsed: { field: session.updatedAt, as: datetime }
    expires: { field: session.expiresAt, as: datetime }

exposures:
  jwt:
    <<: &jwt
      outlives: [session, token]
      remedy: Wait, or empty the table {jwks}. That ends everybody's JWTs, except where a verifier keeps a copy of the keys.
    when: *signsJwts
    unless: { option: { jwtLifetime: null } }
    lasts: "{jwtLifetime}"
    summary: A JWT from the jwt plugin works until it expires.
  oauth-jwt:
    <<: *jwt
    when: *signsOauthJwts
    unless: { option: { oauthTokenLifetime: null } }
    lasts: "{oauthTokenLifetime}"
    summary: A JWT from the OAuth provider works until it expires.
  ban:
    when: *hasAdminPlugin
    note: >-
      A ban stops logins, but not new reset links or a change-of-address link that is already sent. Whoever reads the
      account's mail can get in once it is lifted, so close the mailbox too.
  no-ban:
    unless: *hasAdminPlugin
    note: >-
      Without the admin plugin nothing disables an account, so its address is replaced. If sign-up is open, the old
      address can be used for a new, empty account.

leftBehind:
  identity-provider:
    table: ssoProvider
    optional: true
    what: identity provider
    label: providerId
    maker: userId
    risk: Whoever controls it can sign in as a new user, and join its organization.
    remedy: Delete its row in {ssoProvider}. If the company controls that provider, accept this.
  # A client belongs to a user, or through referenceId to an organization.
  oauth-client:
    <<: &client
      optional: true
      what: OAuth client
      label: "name?"
      except: { "disabled?": true }
      maker: userId
      managers:
        [{ field: "referenceId?", through: [{ table: member, optional: true, key: organizationId, owner: userId }] }]
      risk: It gets tokens for everybody who has authorised it.
    table: oauthClient
    remedy: Set disabled in its row of {oauthClient}. If others need it, give it a new secret and accept this.
  oauth-application:
    <<: *client
    table: oauthApplication
    remedy: Set disabled in its row of {oauthApplication}. If others need it, give it a new secret and accept this.

newPassword: Through the app's "forgot password", or from an administrator (/admin/set-user-password).
