# sessctl checklist stolen-laptop --var user=alice --var since=48h --ticket INC-77
# Roles stay. Once the person has a clean device: sessctl restore alice --email ADDRESS
version: 1
name: stolen-laptop
vars:
  # When the laptop was last in safe hands: a date, a time or a duration.
  since: 30d
steps:
  - id: contain
    name: Lock {{user}} and end every credential
    sessctl: [contain, "{{user}}", "--since={{since}}"]
  - id: changes
    name: List what is new or changed for anybody since {{since}}
    sessctl: [changes, "--since={{since}}"]
  - id: rights
    name: List who has which rights now
    sessctl: [review]
  - id: identity-provider
    name: End the central sessions
    manual: Reset the password of {{user}} at the identity provider, and end the sessions there, in mail and on the VPN.
  - id: device
    name: Wipe the laptop
    manual: Lock or wipe the laptop, and revoke its certificates and SSH keys.
  - id: saved-secrets
    name: Replace what was saved on it
    manual: >-
      Replace the passwords and tokens that were in its browser, password manager and project folders.
      For a token or key of unknown owner, run sessctl whose --revoke.
  - id: review
    name: Review recent activity
    manual: >-
      Go through the changes above with {{user}}, and offboard any account that the thief made.
      Read the apps' logs for what else was done.
  - id: verify
    name: Read every store back
    sessctl: [verify, "{{user}}"]
