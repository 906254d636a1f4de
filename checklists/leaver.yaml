# sessctl checklist leaver --var user=alice --ticket HR-1042
version: 1
name: leaver
vars:
  # A way in that ends by itself within this time, such as a signed ticket, passes.
  tolerate: 24h
steps:
  - id: offboard
    name: Close every way in for {{user}}, at the latest within {{tolerate}}
    sessctl: [offboard, "{{user}}", "--tolerate={{tolerate}}"]
  - id: identity-provider
    name: Disable the central account
    manual: Disable {{user}} in the directory or at the identity provider, and end the sessions there.
    coveredBy: ldap
  - id: shared-secrets
    name: Replace shared secrets and end other access
    manual: >-
      Replace the shared passwords, deploy keys and service tokens that {{user}} could read.
      End their access and sessions in whatever sessctl's config does not name, such as mail and the VPN.
  - id: devices
    name: Collect devices
    manual: Collect or wipe the devices and security keys of {{user}}.
  - id: verify
    name: Read every store back
    sessctl: [verify, "{{user}}", "--tolerate={{tolerate}}"]
