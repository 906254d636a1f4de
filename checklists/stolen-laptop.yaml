# sessctl checklist stolen-laptop --var user=alice --ticket INC-77
# Roles stay. Once the person has a clean device: sessctl restore alice
version: 1
name: stolen-laptop
steps:
  - id: contain
    name: Lock {{user}} and end every credential
    sessctl: [contain, "{{user}}"]
  - id: identity-provider
    name: End the central sessions
    manual: Reset the password of {{user}} at the identity provider, and end the sessions there, in mail and on the VPN.
  - id: device
    name: Wipe the laptop
    manual: Lock or wipe the laptop, and revoke its certificates and SSH keys.
  - id: saved-secrets
    name: Replace what was saved on it
    manual: Replace the passwords and tokens that were in its browser, password manager and project folders.
  - id: review
    name: Review recent activity
    manual: Read the apps' logs for what {{user}} did since the laptop was last in safe hands.
  - id: verify
    name: Read every store back
    sessctl: [verify, "{{user}}"]
