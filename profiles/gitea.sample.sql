-- Gitea with sessions in its database: the tables that sessctl touches. Gitea declares no foreign keys.
-- admin (1), alice (2) and malice (21) each hold one of everything.
-- options: { sessionProvider: db }
create table user (
  id integer primary key autoincrement, lower_name text not null unique, name text not null unique, email text not null,
  passwd text not null, passwd_hash_algo text not null default 'pbkdf2$50000$50', login_type integer default 0,
  login_source integer not null default 0, login_name text, type integer, rands text, salt text, created_unix integer,
  is_active integer, is_admin integer, is_restricted integer not null default 0, allow_git_hook integer default 0,
  allow_import_local integer default 0, allow_create_organization integer default 1,
  prohibit_login integer not null default 0, num_members integer default 0, visibility integer not null default 0
);
create table version (id integer primary key autoincrement, version integer);
create table email_address (
  id integer primary key autoincrement, uid integer not null, email text not null unique, lower_email text not null unique,
  is_activated integer, is_primary integer not null
);
create table login_source (
  id integer primary key autoincrement, type integer, name text unique, is_active integer not null, cfg text,
  created_unix integer, updated_unix integer
);
create table external_login_user (
  external_id text not null, user_id integer not null, login_source_id integer not null, provider text, access_token text,
  primary key (external_id, login_source_id)
);
create table user_open_id (id integer primary key autoincrement, uid integer not null, uri text not null unique, show integer);
create table webauthn_credential (
  id integer primary key autoincrement, name text, user_id integer, credential_id blob, public_key blob, created_unix integer
);
create table session (key text not null primary key, data blob, expiry integer);
create table auth_token (id text not null primary key, token_hash text, user_id integer, expires_unix integer);
create table access_token (
  id integer primary key autoincrement, uid integer, name text, token_hash text unique, token_salt text,
  token_last_eight text, scope text, created_unix integer, updated_unix integer
);
create table oauth2_application (
  id integer primary key autoincrement, uid integer, name text, client_id text unique, client_secret text, created_unix integer,
  updated_unix integer
);
create table oauth2_grant (
  id integer primary key autoincrement, user_id integer, application_id integer, counter integer not null default 1,
  created_unix integer, unique (user_id, application_id)
);
create table oauth2_authorization_code (id integer primary key autoincrement, grant_id integer, code text unique, valid_until integer);
create table public_key (
  id integer primary key autoincrement, owner_id integer not null, name text not null, fingerprint text not null,
  content text not null, mode integer not null default 2, type integer not null default 1, created_unix integer, updated_unix integer
);
create table deploy_key (
  id integer primary key autoincrement, key_id integer, repo_id integer, name text, fingerprint text,
  mode integer not null default 1, created_unix integer
);
create table repository (
  id integer primary key autoincrement, owner_id integer, owner_name text, lower_name text not null, name text not null,
  num_watches integer, is_private integer
);
create table access (id integer primary key autoincrement, user_id integer, repo_id integer, mode integer, unique (user_id, repo_id));
create table collaboration (
  id integer primary key autoincrement, repo_id integer not null, user_id integer not null, mode integer not null default 2,
  unique (repo_id, user_id)
);
create table watch (
  id integer primary key autoincrement, user_id integer, repo_id integer, mode integer not null default 1, unique (user_id, repo_id)
);
create table team (
  id integer primary key autoincrement, org_id integer, lower_name text, name text, authorize integer, num_members integer,
  includes_all_repositories integer not null default 0
);
create table team_user (id integer primary key autoincrement, org_id integer, team_id integer, uid integer, unique (team_id, uid));
create table team_repo (id integer primary key autoincrement, org_id integer, team_id integer, repo_id integer);
create table org_user (id integer primary key autoincrement, uid integer, org_id integer, is_public integer, unique (uid, org_id));
create table team_invite (
  id integer primary key autoincrement, token text not null, inviter_id integer not null, org_id integer not null,
  team_id integer not null, email text not null, created_unix integer
);

insert into user (id, lower_name, name, email, passwd, type, rands, salt, created_unix, is_active, is_admin)
select column1, column2, column2, column2 || '@example.test', lower(hex(column2 || zeroblob(45))), 0, 'rands', 'salt', 1577836800, 1, column1 = 1
from (values (1, 'admin'), (2, 'alice'), (21, 'malice'));
insert into email_address select id, id, email, email, 1, 1 from user;
insert into webauthn_credential select id, 'key', id, cast(name as blob), x'00', created_unix from user;
-- Each is a gob map with uid.
insert into session values
  ('session-admin', x'0d7f040102ff80000110011000001cff80000106737472696e670c05000375696405696e74363404020002', unixepoch()),
  ('session-alice', x'0d7f040102ff80000110011000001cff80000106737472696e670c05000375696405696e74363404020004', unixepoch()),
  ('session-malice', x'0d7f040102ff80000110011000001cff80000106737472696e670c05000375696405696e7436340402002a', unixepoch());
insert into auth_token select 'remember-' || name, 'hash-' || name, id, 4070908800 from user;
insert into access_token select id, id, 'cli', 'token-' || name, 'salt', 'eight', 'all', created_unix, created_unix from user;
insert into oauth2_grant select id, id, 1, 1, created_unix from user;
insert into oauth2_authorization_code select id, id, 'code-' || name, 4070908800 from user;
insert into public_key select id, id, 'laptop', 'SHA256:' || name, 'ssh-ed25519 ' || name, 2, 1, created_unix, created_unix from user;
insert into access select id, id, 1, 2 from user;
insert into collaboration select id, 1, id, 2 from user;
insert into watch select id, id, 1, 1 from user;
insert into team_user select id, 30, iif(id = 1, 1, 3), id from user;
insert into org_user select id, id, 30, 0 from user;
insert into team_invite select id, 'invite-' || name, 1, 30, 4, email, created_unix from user;

insert into version values (1, 323);
insert into user (id, lower_name, name, email, passwd, type, created_unix, is_active, is_admin, num_members)
values (30, 'acme', 'acme', '', '', 1, 1577836800, 1, 0, 3);
insert into oauth2_application values (1, 0, 'Git Credential Manager', 'e90ee53c-94e2-48ac-9358-a874fb9e0662', '', 1577836800, 1577836800);
insert into repository values (1, 30, 'acme', 'site', 'site', 3, 1);
insert into team values (1, 30, 'owners', 'Owners', 4, 1, 1), (3, 30, 'writers', 'writers', 2, 2, 0), (4, 30, 'guests', 'guests', 1, 0, 0);
insert into team_repo values (1, 30, 1, 1), (3, 30, 3, 1);
