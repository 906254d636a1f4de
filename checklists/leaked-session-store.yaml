# sessctl checklist leaked-session-store --var app=shop --ticket INC-78
# Signs everybody out of one app, and ends their API tokens too. Accounts stay usable.
version: 1
name: leaked-session-store
steps:
  # Tokens go too: a stolen session can have made one, and remember-me would open new sessions.
  - id: revoke
    name: End every session and token in {{app}}
    sessctl: [revoke, --all, "--app={{app}}"]
  - id: close-leak
    name: Close the leak
    manual: >-
      Close the way in to the store of {{app}}, and change the store's password. If it could still be read after the
      first step, run this checklist again from the start.
  - id: signing-key
    name: Replace the signing key
    manual: If the key that signs the cookies of {{app}} could be read too, replace it.
  - id: review
    name: Review recent changes
    manual: Look in {{app}} for accounts, roles, addresses and passwords that changed since the leak began.
  - id: verify
    name: Read every store back
    sessctl: [verify, "--app={{app}}"]
