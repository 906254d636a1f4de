create table ab_user (id integer primary key, username varchar(64) not null unique, password varchar(256), active boolean,
  email varchar(320) not null unique, last_login datetime, created_on datetime, created_by_fk integer references ab_user (id));
create table ab_role (id integer primary key, name varchar(64) not null unique);
create table ab_group (id integer primary key, name varchar(100) not null unique);
create table ab_user_role (id integer primary key, user_id integer references ab_user (id) on delete cascade,
  role_id integer references ab_role (id) on delete cascade, unique (user_id, role_id));
create table ab_user_group (id integer primary key, user_id integer references ab_user (id) on delete cascade,
  group_id integer references ab_group (id) on delete cascade, unique (user_id, group_id));
create table database_user_oauth2_tokens (id integer primary key, user_id integer not null references ab_user (id),
  database_id integer not null, access_token blob, refresh_token blob);
create table slices (id integer primary key, slice_name varchar(250), viz_type varchar(250));
create table slice_user (id integer primary key, user_id integer references ab_user (id), slice_id integer);
create table report_schedule (id integer primary key, name varchar(150) not null, active boolean, created_on datetime,
  created_by_fk integer references ab_user (id));

insert into ab_user (id, username, email, active, created_on) values
  (1, 'admin', 'admin@example.test', 1, '2020-01-01 00:00:00.000000'),
  (2, 'alice', 'alice@example.test', 1, '2020-01-02 00:00:00.000000'),
  (21, 'malice', 'malice@example.test', 1, '2020-01-03 00:00:00.000000');
update ab_user set password = 'scrypt:32768:8:1$salt$' || printf('%0128d', id);
insert into ab_role values (7, 'Admin'), (8, 'Gamma');
insert into ab_group values (7, 'finance');
insert into ab_user_role select 100 + id, id, iif(id = 1, 7, 8) from ab_user;
insert into ab_user_group select 100 + id, id, 7 from ab_user;
insert into database_user_oauth2_tokens select 100 + id, id, 7, 'access-of-' || username, 'refresh-of-' || username from ab_user;
insert into slices values (7, 'Sales', 'pie');
insert into slice_user select 100 + id, id, 7 from ab_user;
