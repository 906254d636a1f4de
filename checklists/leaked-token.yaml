# sessctl checklist leaked-token --ticket INC-78
# It asks for the token, cookie or SSH public key, and hides what is typed. With no terminal, add: --yes < leaked.txt
# Never put the secret in --var or --reason: both are logged.
version: 1
name: leaked-token
vars:
  # When it may have leaked: a date, a time or a duration.
  since: 30d
steps:
  - id: revoke
    name: Find out whose it is, and end it
    sessctl: [whose, --revoke]
  - id: changes
    name: List what is new or changed since {{since}}
    sessctl: [changes, "--since={{since}}"]
  - id: close-leak
    name: Close the leak
    manual: Take the secret down from where it was found, and find out how it got there.
  - id: replace
    name: Replace it
    manual: Tell its owner, and give whatever used it a new one.
  - id: review
    name: Review its use
    manual: Read the changes above and the app's logs. If somebody else used it, run the checklist stolen-laptop for its owner.
  - id: verify
    name: Read every store back
    sessctl: [verify]
