-- person: alice
-- bystander: malice
-- verdict: open
create table users (id integer primary key, name varchar(255) unique, admin boolean, created datetime,
  last_activity datetime, cookie_id varchar(255) not null unique, state text, encrypted_auth_state blob);
create table roles (id integer primary key, name varchar(255) unique, scopes text);
create table groups (id integer primary key, name varchar(255) unique);
create table user_role_map (user_id integer references users (id) on delete cascade, role_id integer references roles (id),
  managed_by_auth boolean not null, primary key (user_id, role_id));
create table user_group_map (user_id integer references users (id) on delete cascade,
  group_id integer references groups (id), primary key (user_id, group_id));
create table servers (id integer primary key, ip varchar(255), port integer, base_url varchar(255));
create table spawners (id integer primary key, user_id integer references users (id) on delete cascade,
  server_id integer references servers (id) on delete set null, state text, name varchar(255));
create table shares (id integer primary key, user_id integer references users (id), group_id integer references groups (id),
  scopes text, expires_at datetime, owner_id integer references users (id), spawner_id integer references spawners (id));
create table share_codes (id integer primary key, hashed varchar(255) unique, prefix varchar(16), expires_at datetime,
  owner_id integer references users (id), spawner_id integer references spawners (id));
create table oauth_codes (id integer primary key, client_id varchar(255), code varchar(36), expires_at integer,
  user_id integer references users (id));
create table api_tokens (id integer primary key, user_id integer references users (id), service_id integer,
  hashed varchar(255) unique, prefix varchar(16), client_id varchar(255), created datetime, expires_at datetime,
  last_activity datetime, note varchar(1023));

insert into users (id, name, admin, created, cookie_id) values
  (1, 'admin', 1, '2020-01-01 00:00:00.000000', 'c00c1e00000000000000000000000001'),
  (2, 'alice', 1, '2020-01-02 00:00:00.000000', 'c00c1e00000000000000000000000002'),
  (21, 'malice', 1, '2020-01-03 00:00:00.000000', 'c00c1e00000000000000000000000021');
insert into roles values (7, 'user', '["self"]');
insert into groups values (7, 'physics');
insert into user_role_map select id, 7, 0 from users;
insert into user_group_map select id, 7 from users;
insert into spawners select 100 + id, id, null, '{}', '' from users;
insert into shares select 200 + id, id, null, '[]', null, 1, 101 from users where id > 1;
insert into shares select 300 + id, 1, null, '[]', null, id, 100 + id from users where id > 1;
insert into share_codes select 100 + id, 'sha512:1:5a17:share-of-' || name, 'shar', null, id, 100 + id from users;
insert into oauth_codes select 100 + id, 'jupyterhub-user-' || name, 'code-of-' || name, 4070908800, id from users;
insert into api_tokens (id, user_id, hashed, client_id, created, note)
  select 100 + id, id, 'sha512:1:5a17:token-of-' || name, 'jupyterhub', created, 'laptop' from users;
insert into api_tokens (id, user_id, hashed, client_id, created)
  select 200 + id, id, 'sha512:1:5a17:cookie-of-' || name, 'jupyterhub-user-' || name, created from users;
