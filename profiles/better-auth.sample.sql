-- Better Auth with its admin, organization, API key, passkey, device and SIWE plugins: the tables that sessctl touches.
-- admin (1), alice (2) and malice (21) each hold one of everything.
-- options: { cookieCache: false, secondaryStorage: false }
create table user (
  id text not null primary key, name text not null, email text not null unique, emailVerified integer not null, image text,
  createdAt date not null, updatedAt date not null, role text, banned integer, banReason text, banExpires date
);
create table session (
  id text not null primary key, expiresAt date not null, token text not null unique, createdAt date not null,
  updatedAt date not null, userId text not null references user (id) on delete cascade, impersonatedBy text
);
create table account (
  id text not null primary key, accountId text not null, providerId text not null,
  userId text not null references user (id) on delete cascade, accessToken text, refreshToken text, password text,
  createdAt date not null
);
create table verification (
  id text not null primary key, identifier text not null, value text not null, expiresAt date not null, createdAt date not null
);
create table organization (id text not null primary key, name text not null, slug text not null unique, createdAt date not null);
create table member (
  id text not null primary key, organizationId text not null references organization (id) on delete cascade,
  userId text not null references user (id) on delete cascade, role text not null, createdAt date not null
);
create table team (
  id text not null primary key, name text not null, organizationId text not null references organization (id) on delete cascade,
  memberCount integer not null, createdAt date not null
);
create table teamMember (
  id text not null primary key, teamId text not null references team (id) on delete cascade,
  userId text not null references user (id) on delete cascade, createdAt date
);
create table invitation (
  id text not null primary key, organizationId text not null references organization (id) on delete cascade,
  email text not null, role text, status text not null, expiresAt date not null, createdAt date not null,
  inviterId text not null references user (id) on delete cascade
);
create table apikey (
  id text not null primary key, configId text not null, name text, referenceId text not null, key text not null,
  enabled integer, requestCount integer, lastRequest date, expiresAt date, createdAt date not null
);
create table passkey (
  id text not null primary key, name text, publicKey text not null, userId text not null references user (id) on delete cascade,
  credentialID text not null, createdAt date
);
create table walletAddress (
  id text not null primary key, userId text not null references user (id) on delete cascade, address text not null,
  chainId integer not null, createdAt date not null
);
create table deviceCode (
  id text not null primary key, deviceCode text not null, userCode text not null, userId text, expiresAt date not null, status text not null
);

insert into user (id, name, email, emailVerified, createdAt, updatedAt, role, banned)
select column1, column2, column2 || '@example.test', 1, '2020-01-01T00:00:00.000Z', '2020-01-01T00:00:00.000Z', iif(column1 = 1, 'admin', 'editor'), 0
from (values (1, 'admin'), (2, 'alice'), (21, 'malice'));
insert into organization values ('acme', 'Acme', 'acme', '2020-01-01T00:00:00.000Z');
insert into team values ('writers', 'Writers', 'acme', 3, '2020-01-01T00:00:00.000Z');
insert into session select 's' || id, '2099-01-01T00:00:00.000Z', 'session-' || name, createdAt, createdAt, id, null from user;
insert into account select 'a' || id, id, 'credential', id, null, null, 'salt:' || lower(hex(name || zeroblob(58))), createdAt from user;
insert into verification select 'v' || id, 'reset-password:' || name, id, '2099-01-01T00:00:00.000Z', createdAt from user;
insert into member select 'm' || id, 'acme', id, iif(id = '1', 'owner', 'member'), createdAt from user;
insert into teamMember select 't' || id, 'writers', id, createdAt from user;
insert into invitation select 'i' || id, 'acme', 'guest' || id || '@example.test', 'member', 'pending', '2099-01-01T00:00:00.000Z', createdAt, id from user;
insert into apikey select 'k' || id, 'default', 'cli', id, 'key-' || name, 1, 0, null, null, createdAt from user;
insert into passkey select 'p' || id, 'laptop', 'public', id, 'passkey-' || name, createdAt from user;
insert into walletAddress select 'w' || id, id, '0x' || hex(name), 1, createdAt from user;
insert into deviceCode select 'd' || id, 'device-' || name, 'ABCD', id, '2099-01-01T00:00:00.000Z', 'approved' from user;
