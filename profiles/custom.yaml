# yaml-language-server: $schema=../dist/profile.schema.json
profile: 1
name: custom
about: An app that its entry in the config describes wholly
