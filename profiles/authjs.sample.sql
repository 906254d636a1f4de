-- Auth.js with database sessions, as Prisma lays them out.
-- admin (1), alice (2) and malice (21) each hold one of everything.
-- options: { strategy: database, emailSignIn: false, emailLinking: false }
create table User (id text not null primary key, name text, email text not null unique, emailVerified datetime, image text);
create table Account (
  userId text not null references User (id) on delete cascade, type text not null, provider text not null,
  providerAccountId text not null, refresh_token text, access_token text, expires_at integer, token_type text,
  scope text, id_token text, session_state text, primary key (provider, providerAccountId)
);
create table Session (
  sessionToken text not null unique, userId text not null references User (id) on delete cascade, expires datetime not null
);
create table VerificationToken (identifier text not null, token text not null, expires datetime not null, primary key (identifier, token));
create table Authenticator (
  credentialID text not null unique, userId text not null references User (id) on delete cascade,
  providerAccountId text not null, credentialPublicKey text not null, counter integer not null,
  credentialDeviceType text not null, credentialBackedUp boolean not null, transports text, primary key (userId, credentialID)
);

insert into User (id, name, email) select column1, column2, column2 || '@example.test' from (values (1, 'admin'), (2, 'alice'), (21, 'malice'));
insert into Account (userId, type, provider, providerAccountId) select id, 'webauthn', 'passkey', 'passkey-' || name from User;
insert into Authenticator select 'passkey-' || name, id, 'passkey-' || name, 'public', 0, 'singleDevice', 0, null from User;
insert into Session select 'session-' || name, id, 4070908800000 from User;
insert into VerificationToken select email, 'link-' || name, 4070908800000 from User;
