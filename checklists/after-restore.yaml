# sessctl checklist after-restore
# Run it after restoring a backup, before the app is reachable again. Do not restore sessctl's journal with it.
version: 1
name: after-restore
steps:
  - id: fix
    name: Close again what the backup brought back
    sessctl: [verify, --fix]
  - id: other-changes
    name: Redo changes made without sessctl
    manual: Redo the password changes, removed roles and disabled accounts that the app itself recorded after the backup.
  - id: verify
    name: Read every store back
    sessctl: [verify]
