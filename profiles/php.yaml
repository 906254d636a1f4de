# yaml-language-server: $schema=../dist/profile.schema.json
profile: 1
name: php
about: Native PHP sessions, beside an account table of the app's own design
stores:
  sessions: { any: [folder, redis] }
sessions: { use: php }
