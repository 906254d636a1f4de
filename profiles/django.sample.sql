-- Django with REST framework, Knox, the OAuth toolkit, allauth and guardian: the tables that sessctl touches.
-- admin (1), alice (2) and malice (21) each hold one of everything.
-- options: { sessionEngine: db, timeZone: UTC }
create table auth_user (
  id integer primary key autoincrement, password varchar(128) not null, last_login datetime,
  is_superuser bool not null, username varchar(150) not null unique, first_name varchar(150) not null default '',
  last_name varchar(150) not null default '', email varchar(254) not null, is_staff bool not null,
  is_active bool not null, date_joined datetime not null
);
create table django_migrations (id integer primary key autoincrement, app varchar(255) not null, name varchar(255) not null, applied datetime not null);
create table django_content_type (id integer primary key autoincrement, app_label varchar(100) not null, model varchar(100) not null);
create table auth_group (id integer primary key autoincrement, name varchar(150) not null unique);
create table auth_permission (
  id integer primary key autoincrement, content_type_id integer not null references django_content_type (id),
  codename varchar(100) not null, name varchar(255) not null
);
create table auth_user_groups (
  id integer primary key autoincrement, user_id integer not null references auth_user (id),
  group_id integer not null references auth_group (id), unique (user_id, group_id)
);
create table auth_user_user_permissions (
  id integer primary key autoincrement, user_id integer not null references auth_user (id),
  permission_id integer not null references auth_permission (id), unique (user_id, permission_id)
);
create table django_session (session_key varchar(40) not null primary key, session_data text not null, expire_date datetime not null);
create table authtoken_token (
  key varchar(40) not null primary key, created datetime not null, user_id integer not null unique references auth_user (id)
);
create table knox_authtoken (
  digest varchar(128) not null primary key, created datetime not null, user_id integer not null references auth_user (id),
  token_key varchar(25) not null, expiry datetime
);
create table oauth2_provider_application (
  id integer primary key autoincrement, client_id varchar(100) not null unique, client_secret varchar(255) not null,
  name varchar(255) not null, authorization_grant_type varchar(44) not null, user_id integer references auth_user (id),
  created datetime not null
);
create table oauth2_provider_grant (
  id integer primary key autoincrement, code varchar(255) not null unique, expires datetime not null,
  application_id bigint not null references oauth2_provider_application (id),
  user_id integer not null references auth_user (id), created datetime not null
);
create table oauth2_provider_devicegrant (
  id integer primary key autoincrement, device_code varchar(100) not null unique, user_code varchar(100) not null,
  expires datetime not null, client_id varchar(100) not null, user_id integer references auth_user (id)
);
create table oauth2_provider_idtoken (
  id integer primary key autoincrement, jti char(32) not null unique, expires datetime not null, created datetime not null,
  application_id bigint references oauth2_provider_application (id), user_id integer references auth_user (id)
);
create table oauth2_provider_accesstoken (
  id integer primary key autoincrement, token text not null, token_checksum varchar(64) not null unique,
  expires datetime not null, created datetime not null, application_id bigint references oauth2_provider_application (id),
  user_id integer references auth_user (id),
  source_refresh_token_id bigint unique references oauth2_provider_refreshtoken (id) deferrable initially deferred,
  id_token_id bigint unique references oauth2_provider_idtoken (id) deferrable initially deferred
);
create table oauth2_provider_refreshtoken (
  id integer primary key autoincrement, token varchar(255) not null, created datetime not null, revoked datetime,
  access_token_id bigint unique references oauth2_provider_accesstoken (id) deferrable initially deferred,
  application_id bigint not null references oauth2_provider_application (id), user_id integer not null references auth_user (id)
);
create table guardian_userobjectpermission (
  id integer primary key autoincrement, object_pk varchar(255) not null, content_type_id integer not null references django_content_type (id),
  permission_id integer not null references auth_permission (id), user_id integer not null references auth_user (id),
  unique (user_id, permission_id, object_pk)
);
create table mfa_authenticator (
  id integer primary key autoincrement, type varchar(20) not null, data text not null, created_at datetime not null,
  last_used_at datetime, user_id integer not null references auth_user (id)
);

insert into auth_user (id, username, email, password, is_superuser, is_staff, is_active, date_joined)
select column1, column2, column2 || '@example.test', 'pbkdf2_sha256$1000000$salt$' || column2, column1 = 1, 1, 1, '2020-01-01 00:00:00'
from (values (1, 'admin'), (2, 'alice'), (21, 'malice'));
insert into django_migrations values (1, 'auth', '0001_initial', '2020-01-01 00:00:00');
insert into django_content_type values (1, 'auth', 'user');
insert into auth_group values (1, 'editors');
insert into auth_permission values (1, 1, 'view_user', 'Can view user');
insert into oauth2_provider_application values (1, 'client', 'hashed', 'Mobile app', 'authorization-code', null, '2020-01-01 00:00:00');
insert into auth_user_groups select id, id, 1 from auth_user;
insert into auth_user_user_permissions select id, id, 1 from auth_user;
insert into guardian_userobjectpermission select id, '1', 1, 1, id from auth_user;
-- Each is {"_auth_user_id": ID, "_auth_user_backend": Django's own}.
insert into django_session select 'session0of0' || column1, column2 || ':1imnMG:signature', '2099-01-01 00:00:00' from (values
  ('admin', 'eyJfYXV0aF91c2VyX2lkIjoiMSIsIl9hdXRoX3VzZXJfYmFja2VuZCI6ImRqYW5nby5jb250cmliLmF1dGguYmFja2VuZHMuTW9kZWxCYWNrZW5kIn0'),
  ('alice', 'eyJfYXV0aF91c2VyX2lkIjoiMiIsIl9hdXRoX3VzZXJfYmFja2VuZCI6ImRqYW5nby5jb250cmliLmF1dGguYmFja2VuZHMuTW9kZWxCYWNrZW5kIn0'),
  ('malice', 'eyJfYXV0aF91c2VyX2lkIjoiMjEiLCJfYXV0aF91c2VyX2JhY2tlbmQiOiJkamFuZ28uY29udHJpYi5hdXRoLmJhY2tlbmRzLk1vZGVsQmFja2VuZCJ9'));
insert into authtoken_token select 'api-' || username, date_joined, id from auth_user;
insert into knox_authtoken select 'knox-' || username, date_joined, id, 'knox', '2099-01-01 00:00:00' from auth_user;
insert into oauth2_provider_grant select id, 'code-' || username, '2099-01-01 00:00:00', 1, id, date_joined from auth_user;
insert into oauth2_provider_devicegrant select id, 'device-' || username, 'ABCD', '2099-01-01 00:00:00', 'client', id from auth_user;
insert into oauth2_provider_idtoken select id, 'jti-' || username, '2099-01-01 00:00:00', date_joined, 1, id from auth_user;
insert into oauth2_provider_accesstoken
select id, 'access-' || username, 'sum-' || username, '2099-01-01 00:00:00', date_joined, 1, id, null, id from auth_user;
insert into oauth2_provider_refreshtoken select id, 'refresh-' || username, date_joined, null, id, 1, id from auth_user;
insert into mfa_authenticator select id, 'webauthn', '{}', date_joined, null, id from auth_user;
