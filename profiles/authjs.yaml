# yaml-language-server: $schema=../dist/profile.schema.json
profile: 1
name: authjs
about: Auth.js (NextAuth), with a SQL adapter

define:
  # Auth.js has no disabled flag, so whoever proves the address gets the account.
  - &shutOut { source: [enabled, address] }

options:
  strategy:
    type: [database, jwt]
    about: "It is the app's session.strategy: database or jwt"
    decides: whether sessions are rows or signed cookies (JWTs), which no edit ends
    when: { exists: session }
    outlives: session
  emailSignIn:
    type: boolean
    about: It is true if the app has a provider that mails sign-in links
    decides: whether the app mails sign-in links. If so, whoever reads the account's mail can ask for a new one
    when: { exists: verificationToken, hasAddress: true }
    unless: *shutOut
  emailLinking:
    type: boolean
    about: It is true if any provider has allowDangerousEmailAccountLinking
    decides: whether a provider links by address. If so, whoever has the account's address there can link it again
    when: { hasAddress: true }
    unless: *shutOut

models:
  user: [id, email, emailVerified]
  account: [userId, provider, providerAccountId]
  session: [userId, sessionToken, expires]
  verificationToken: [identifier, token, expires]
  authenticator: [userId, credentialID]
recognise:
  account: [userId, provider, providerAccountId]
settings: authjs

# `name` is a display name, which anybody may share.
accounts: { table: user, id: id, names: [email], emails: [email] }
entryAccounts: true

sources:
  # These rows have an expires_at, but it is the end of the provider's token and not of the link.
  provider-links:
    kind: password
    table: account
    owner: userId
    except: { provider: passkey }
    label: provider
    sso:
      provider: provider
      as: providerAccountId
      risk: >-
        sessctl deletes the link, but cannot close the account there. Under another address, or after changing it there,
        the person can sign up as a new user.
    unique: [provider, providerAccountId]
    # Where nothing else would let the person sign in.
    comesBack:
      columns: [userId, "type?", provider, providerAccountId, "id?"]
      when: { option: { emailSignIn: [false, null], emailLinking: [false, null] } }
      unless: { source: password }
  passkey-links: { kind: password, table: account, owner: userId, where: { provider: passkey }, keys: unique }
  passkeys: { kind: password, table: authenticator, optional: true, owner: userId }
  sign-in-links:
    kind: token
    table: verificationToken
    optional: true
    owner: { field: identifier, is: email }
    secret: token
    expires: { field: expires, as: datetime }
    signsIn: true
  sessions:
    kind: session
    table: session
    optional: true
    owner: userId
    secret: sessionToken
    started: { field: "createdAt?", as: datetime }
    expires: { field: expires, as: datetime }
    quick: true
neverWrittenBack: [sessions]
sessionsElsewhere: { strategy: jwt }

exposures:
  jwt-sessions:
    when: { option: { strategy: jwt } }
    outlives: session
    summary: Sessions are signed cookies (JWTs). No edit ends one, and each use renews it, so it never runs out.
    remedy: >-
      Change AUTH_SECRET, which signs everybody out, or make the app's jwt callback return null for the account.
      Then accept this.
  no-session-table:
    when: { option: { strategy: [database, null] } }
    unless: { exists: session }
    outlives: session
    appWide: true
    summary: There is no session table, so sessions are probably signed cookies (JWTs), which no edit ends.
    remedy: "Set apps.{app}.options.strategy: jwt, or name a renamed table under apps.{app}.options.tables.session."
  # Apps that use JWTs often have the table all the same.
  empty-session-table:
    when: { option: { strategy: database }, exists: session }
    unless: { rowsIn: session }
    note: >-
      The session table holds nobody's session. If people are signed in, the app's strategy is jwt and
      apps.{app}.options.strategy is wrong.
  email-sign-in:
    when: { option: { emailSignIn: true }, hasAddress: true }
    unless: *shutOut
    summary: "Auth.js cannot disable an account: whoever reads the account's mail can ask for a new sign-in link."
    remedy: Close the mailbox, or refuse the address in the app's signIn callback. Then accept this.
  email-linking:
    when: { option: { emailLinking: true }, hasAddress: true }
    unless: *shutOut
    summary: "Auth.js cannot disable an account: whoever has the account's address at a provider can link it again."
    remedy: Disable the person at each such provider, or refuse the address in the signIn callback. Then accept this.

newPassword: >-
  By an e-mailed sign-in link, or as the app allows. Where a provider's link was the only way in, that link comes back.
