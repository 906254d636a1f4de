-- The tables of Zabbix 6.0 that bear on access, with some of their columns. Its users sign in with their addresses.
-- admin (1), alice (2) and malice (21) each hold one of everything.
create table role (roleid bigint not null primary key, name varchar(255), type integer not null);
create table users (
  userid bigint not null primary key, username varchar(100) not null unique, passwd varchar(60) not null default '',
  autologout varchar(32) not null default '15m', roleid bigint not null references role
);
create table usrgrp (usrgrpid bigint not null primary key, name varchar(64), users_status integer not null);
create table users_groups (
  id bigint not null primary key, usrgrpid bigint not null references usrgrp, userid bigint not null references users,
  unique (usrgrpid, userid)
);
create table ids (table_name varchar(64), field_name varchar(64), nextid bigint not null, primary key (table_name, field_name));
create table dashboard (dashboardid bigint not null primary key, name varchar(255));
create table dashboard_user (dashboard_userid bigint not null primary key, dashboardid bigint, userid bigint references users, permission integer);
create table sysmaps (sysmapid bigint not null primary key, name varchar(128));
create table sysmap_user (sysmapuserid bigint not null primary key, sysmapid bigint, userid bigint references users, permission integer);
create table media_type (mediatypeid bigint not null primary key, name varchar(100));
create table media (mediaid bigint not null primary key, userid bigint references users, mediatypeid bigint, sendto varchar(1024), active integer);
create table sessions (sessionid varchar(32) not null primary key, userid bigint references users, lastaccess integer, status integer);
create table token (
  tokenid bigint not null primary key, name varchar(64), userid bigint references users, token varchar(128) unique,
  lastaccess integer, status integer, expires_at integer, created_at integer, creator_userid bigint references users
);

insert into role values (1, 'User role', 1), (3, 'Super admin role', 3);
insert into usrgrp values (7, 'Zabbix administrators', 0), (9, 'Disabled', 1);
insert into users (userid, username, roleid) values (1, 'admin@example.test', 3), (2, 'alice@example.test', 3), (21, 'malice@example.test', 3);
update users set passwd = printf('$2y$10$%053d', userid);
insert into users_groups select 100 + userid, 7, userid from users;
insert into ids values ('users_groups', 'id', 130);
insert into dashboard values (5, 'Global view');
insert into dashboard_user select 100 + userid, 5, userid, 3 from users;
insert into sysmaps values (5, 'Local network');
insert into sysmap_user select 100 + userid, 5, userid, 3 from users;
insert into media_type values (5, 'Email');
insert into media select 100 + userid, userid, 5, username, 0 from users;
insert into sessions select printf('%032d', userid), userid, 1577836800, 0 from users;
insert into token select 100 + userid, 'scripts', userid, printf('%0128d', userid), 0, 0, 0, 1577836800, userid from users;
