-- Laravel with Sanctum, Passport, laravel-permission and Jetstream's invitations: the tables that sessctl touches.
-- admin (1), alice (2) and malice (21) each hold one of everything.
-- options: { sessionDriver: database, timeZone: UTC, passportCookie: false }
create table migrations (id integer primary key autoincrement, migration varchar not null, batch integer not null);
create table users (
  id integer primary key autoincrement, name varchar not null, email varchar not null unique, email_verified_at datetime,
  password varchar not null, remember_token varchar, created_at datetime, updated_at datetime
);
create table password_reset_tokens (email varchar not null primary key, token varchar not null, created_at datetime);
create table sessions (
  id varchar not null primary key, user_id integer, ip_address varchar, user_agent text, payload text not null,
  last_activity integer not null
);
create table personal_access_tokens (
  id integer primary key autoincrement, tokenable_type varchar not null, tokenable_id integer not null, name text not null,
  token varchar not null unique, abilities text, last_used_at datetime, expires_at datetime, created_at datetime
);
create table oauth_clients (
  id varchar not null primary key, owner_type varchar, owner_id integer, name varchar not null, secret varchar,
  provider varchar, revoked tinyint(1) not null, created_at datetime
);
create table oauth_access_tokens (
  id varchar not null primary key, user_id integer, client_id varchar not null, name varchar, scopes text,
  revoked tinyint(1) not null, created_at datetime, expires_at datetime
);
create table oauth_refresh_tokens (
  id varchar not null primary key, access_token_id varchar not null, revoked tinyint(1) not null, expires_at datetime
);
create table oauth_auth_codes (
  id varchar not null primary key, user_id integer not null, client_id varchar not null, revoked tinyint(1) not null, expires_at datetime
);
create table oauth_device_codes (
  id varchar not null primary key, user_id integer, client_id varchar not null, revoked tinyint(1) not null, expires_at datetime
);
create table roles (id integer primary key autoincrement, name varchar not null, guard_name varchar not null);
create table permissions (id integer primary key autoincrement, name varchar not null, guard_name varchar not null);
create table model_has_roles (
  role_id integer not null references roles (id) on delete cascade, model_type varchar not null, model_id integer not null,
  primary key (role_id, model_id, model_type)
);
create table model_has_permissions (
  permission_id integer not null references permissions (id) on delete cascade, model_type varchar not null,
  model_id integer not null, primary key (permission_id, model_id, model_type)
);
create table team_invitations (
  id integer primary key autoincrement, team_id integer not null, email varchar not null, role varchar, created_at datetime
);

insert into users (id, name, email, password, remember_token, created_at)
select column1, column2, column2 || '@example.test', '$2y$12$' || substr(column2 || hex(zeroblob(27)), 1, 53),
  'remember-' || column2, '2020-01-01 00:00:00'
from (values (1, 'admin'), (2, 'alice'), (21, 'malice'));
insert into migrations values (1, '0001_01_01_000000_create_users_table', 1);
insert into roles values (1, 'admin', 'web'), (3, 'editor', 'web');
insert into permissions values (1, 'publish', 'web');
insert into oauth_clients values ('client', null, null, 'Personal access', null, 'users', 0, '2020-01-01 00:00:00');
insert into model_has_roles select iif(id = 1, 1, 3), 'App\Models\User', id from users;
insert into model_has_permissions select 1, 'App\Models\User', id from users;
insert into team_invitations select id, 1, email, 'editor', created_at from users;
insert into password_reset_tokens select email, 'reset-' || name, datetime() from users;
-- Each holds _token, and the id under the web guard's key.
insert into sessions select 'session-' || name, id, null, null, column2, unixepoch() from users join (values
  (1, 'YToyOntzOjY6Il90b2tlbiI7czoxOiJ4IjtzOjUwOiJsb2dpbl93ZWJfNTliYTM2YWRkYzJiMmY5NDAxNTgwZjAxNGM3ZjU4ZWE0ZTMwOTg5ZCI7aToxO30='),
  (2, 'YToyOntzOjY6Il90b2tlbiI7czoxOiJ4IjtzOjUwOiJsb2dpbl93ZWJfNTliYTM2YWRkYzJiMmY5NDAxNTgwZjAxNGM3ZjU4ZWE0ZTMwOTg5ZCI7aToyO30='),
  (21, 'YToyOntzOjY6Il90b2tlbiI7czoxOiJ4IjtzOjUwOiJsb2dpbl93ZWJfNTliYTM2YWRkYzJiMmY5NDAxNTgwZjAxNGM3ZjU4ZWE0ZTMwOTg5ZCI7aToyMTt9')) on id = column1;
insert into personal_access_tokens select id, 'App\Models\User', id, 'cli', 'sanctum-' || name, '["*"]', null, null, created_at from users;
insert into oauth_access_tokens select 'access-' || name, id, 'client', 'cli', '[]', 0, created_at, '2099-01-01 00:00:00' from users;
insert into oauth_refresh_tokens select 'refresh-' || name, 'access-' || name, 0, '2099-01-01 00:00:00' from users;
insert into oauth_auth_codes select 'code-' || name, id, 'client', 0, '2099-01-01 00:00:00' from users;
insert into oauth_device_codes select 'device-' || name, id, 'client', 0, '2099-01-01 00:00:00' from users;
