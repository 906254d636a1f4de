-- The tables of MediaWiki 1.39 that bear on access, with some of their columns.
-- Admin (1), Alice (2) and Malice (21) each hold one of everything.
-- options: { objectCache: false, blockDisablesLogin: true }
create table user (
  user_id integer primary key, user_name blob not null unique, user_password blob not null default '',
  user_newpassword blob not null default '', user_newpass_time blob, user_email clob not null default '',
  user_token blob not null default '', user_email_token blob, user_registration blob
);
create table user_groups (ug_user integer not null, ug_group blob not null, ug_expiry blob, primary key (ug_user, ug_group));
create table user_properties (up_user integer not null, up_property blob not null, up_value blob, primary key (up_user, up_property));
create table bot_passwords (bp_user integer not null, bp_app_id blob not null, bp_password blob not null, bp_token blob, primary key (bp_user, bp_app_id));
create table oathauth_users (id integer not null primary key, module varchar(255) not null, data blob);
create table actor (actor_id integer primary key autoincrement, actor_user integer, actor_name blob not null);
create table comment (comment_id integer primary key autoincrement, comment_hash integer not null, comment_text blob not null);
create table ipblocks (
  ipb_id integer primary key autoincrement, ipb_address blob not null, ipb_user integer not null default 0,
  ipb_by_actor bigint not null, ipb_reason_id bigint not null, ipb_timestamp blob not null, ipb_expiry blob not null,
  ipb_enable_autoblock smallint not null default 1, ipb_range_start blob not null, ipb_range_end blob not null,
  ipb_sitewide smallint not null default 1, unique (ipb_address, ipb_user)
);

insert into user (user_id, user_name) values (1, 'Admin'), (2, 'Alice'), (21, 'Malice');
update user set user_email = lower(user_name) || '@example.test', user_token = printf('%032d', user_id),
  user_password = printf(':pbkdf2:sha512:30000:64:c2FsdA==:%086d==', user_id), user_registration = '20200101000000',
  user_newpassword = printf(':pbkdf2:sha512:30000:64:dGVtcA==:%086d==', user_id), user_newpass_time = '20200101000000';
insert into user_groups select user_id, 'bureaucrat', null from user;
insert into user_properties select user_id, 'watchlisttoken', printf('%040d', user_id) from user;
insert into bot_passwords select user_id, 'backup', printf(':pbkdf2:sha512:30000:64:Ym90cw==:%086d==', user_id), printf('b%031d', user_id) from user;
insert into oathauth_users select user_id, 'totp', printf('{"keys":[{"secret":"%016d"}]}', user_id) from user;
insert into actor values (50, null, 'MediaWiki default');
insert into comment values (50, 0, '');
