-- sessions: { sess_alice: "cacti_cwd|s:6:\"/cacti\";sess_user_id|s:1:\"2\";", sess_malice: "cacti_cwd|s:6:\"/cacti\";sess_user_id|s:2:\"21\";" }
create table user_auth (id integer primary key, username varchar(50) not null, password varchar(256) not null default '',
  realm int not null default 0, email_address varchar(128), enabled char(2) not null default 'on',
  password_history varchar(4096) not null default '-1', locked varchar(3) not null default '', reset_perms int not null default 0);
create table user_auth_realm (realm_id int not null, user_id int not null, primary key (realm_id, user_id));
create table user_auth_group (id integer primary key, name varchar(20) not null, enabled char(2) not null default 'on');
create table user_auth_group_members (group_id int not null, user_id int not null, primary key (group_id, user_id));
create table user_auth_group_realm (group_id int not null, realm_id int not null, primary key (group_id, realm_id));
create table user_auth_perms (user_id int not null, item_id int not null, type int not null, primary key (user_id, item_id, type));
create table user_auth_cache (id integer primary key, user_id int not null, hostname varchar(100) not null default '',
  last_update timestamp not null, token varchar(191) not null unique);
create table sessions (id varchar(32) primary key, remote_addr varchar(25) not null default '', access int, data blob,
  user_id int not null default 0, start_time timestamp not null);
create table reports (id integer primary key, user_id int not null, name varchar(100) not null, enabled char(2));

insert into user_auth (id, username) values (1, 'admin'), (2, 'alice'), (21, 'malice');
update user_auth set email_address = username || '@example.test', password = '$2y$10$' || printf('%053d', id);
insert into user_auth_realm values (1, 1);
insert into user_auth_realm select 7, id from user_auth;
insert into user_auth_group (id, name) values (7, 'operators');
insert into user_auth_group_realm values (7, 8);
insert into user_auth_group_members select 7, id from user_auth;
insert into user_auth_perms select id, 7, 3 from user_auth;
insert into user_auth_cache select 100 + id, id, '192.0.2.1', '2020-01-01 00:00:00', 'remember-' || username from user_auth;
insert into sessions select 'session-of-' || username, '192.0.2.1', 1577836800, '', id, '2020-01-01 00:00:00' from user_auth;
