-- An app's own account table, beside the table of connect-sqlite3.
-- admin (1), alice (2) and malice (21) each hold one of everything.
-- accounts: { table: users, id: id, names: [username, email], disable: { active: 0 }, password: password_hash }
-- options: { owner: passport.user }
create table users (
  id integer primary key, username text not null unique, email text not null unique, password_hash text not null,
  active integer not null default 1
);
create table sessions (sid primary key, expired, sess);

insert into users (id, username, email, password_hash)
select column1, column2, column2 || '@example.test', '$2b$10$' || substr(column2 || hex(zeroblob(27)), 1, 53)
from (values (1, 'admin'), (2, 'alice'), (21, 'malice'));
insert into sessions select 'session-' || username, 4070908800000, json_object('cookie', json('{}'), 'passport', json_object('user', id)) from users;
