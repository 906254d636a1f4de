-- The tables of Redmine 5.0 that bear on access, with some of their columns.
-- alice (2) and malice (21) each hold one of everything, and inherit a role from the group staff (30).
-- options: { timeZone: UTC }
create table users (
  id integer primary key, login varchar not null default '', hashed_password varchar(40) not null default '',
  salt varchar(64), lastname varchar not null default '', admin boolean not null default 0, status integer not null default 1,
  type varchar, auth_source_id integer, created_on datetime, twofa_scheme varchar, twofa_totp_key varchar
);
create table email_addresses (id integer primary key, user_id integer not null, address varchar not null, is_default boolean not null);
create table projects (id integer primary key, identifier varchar, parent_id integer);
create table roles (id integer primary key, name varchar);
create table members (id integer primary key, user_id integer not null, project_id integer not null, unique (user_id, project_id));
create table member_roles (id integer primary key autoincrement, member_id integer not null, role_id integer not null, inherited_from integer);
create table groups_users (group_id integer not null, user_id integer not null, unique (group_id, user_id));
create table tokens (
  id integer primary key autoincrement, user_id integer not null, action varchar(30) not null,
  value varchar(40) not null unique, created_on datetime not null, updated_on datetime
);
create table settings (id integer primary key, name varchar not null, value text);
create table auth_sources (id integer primary key, name varchar, host varchar, account_password varchar);

insert into users (id, login, admin) values (1, 'admin', 1), (2, 'alice', 1), (21, 'malice', 1);
update users set type = 'User', created_on = '2020-01-01 00:00:00', salt = printf('%032d', id), hashed_password = printf('%040d', id),
  twofa_scheme = 'totp', twofa_totp_key = printf('KEY%029d', id);
insert into email_addresses (user_id, address, is_default) select id, login || '@example.test', 1 from users;
insert into email_addresses (user_id, address, is_default) select id, login || '@home.test', 0 from users;
insert into tokens (id, user_id, action, value, created_on, updated_on)
  select 1000 + 10 * id + column1, id, column2, printf('%039d%d', id, column1), '2020-01-01 00:00:00', '2020-01-01 00:00:00'
  from users, (values (1, 'session'), (2, 'autologin'), (3, 'api'), (4, 'feeds'), (5, 'recovery'), (6, 'twofa_backup_code'));
insert into users (id, lastname, type) values (30, 'staff', 'Group');
insert into groups_users values (30, 2), (30, 21);
insert into projects values (40, 'apollo', null), (41, 'lander', 40);
insert into roles values (3, 'Manager'), (4, 'Developer');
insert into members values (50, 30, 40), (51, 21, 40), (52, 2, 40), (53, 2, 41);
insert into member_roles values (60, 50, 4, null), (61, 51, 4, 60), (62, 52, 4, 60), (63, 52, 3, null), (64, 53, 4, 62), (65, 53, 3, 63);
insert into settings values (70, 'autologin', '7');
