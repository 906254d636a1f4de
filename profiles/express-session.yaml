# yaml-language-server: $schema=../dist/profile.schema.json
profile: 1
name: express-session
about: The stores of express-session, beside an account table of the app's own design
stores:
  sessions: { any: [sql, folder, redis], optional: true }
sessions: { use: express-session }
