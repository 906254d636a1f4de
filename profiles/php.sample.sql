-- An app's own account table. PHP keeps the sessions in files.
-- The accounts are admin (1), alice (2) and malice (21).
-- accounts: { table: users, id: id, names: [username, email], disable: { active: 0 }, password: password_hash }
-- options: { owner: user_id }
-- sessions: { sess_admin: "user_id|i:1;", sess_alice: "user_id|i:2;", sess_malice: "user_id|i:21;" }
create table users (
  id integer primary key, username text not null unique, email text not null unique, password_hash text not null,
  active integer not null default 1
);

insert into users (id, username, email, password_hash)
select column1, column2, column2 || '@example.test', '$2y$10$' || substr(column2 || hex(zeroblob(27)), 1, 53)
from (values (1, 'admin'), (2, 'alice'), (21, 'malice'));
