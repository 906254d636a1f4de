-- A single WordPress site: the tables that sessctl touches. WordPress declares no foreign keys.
-- admin (1), alice (2) and malice (21) each hold one of everything.
-- options: { objectCache: none }
create table wp_users (
  ID integer primary key autoincrement, user_login varchar(60) not null, user_pass varchar(255) not null,
  user_nicename varchar(50) not null, user_email varchar(100) not null, user_url varchar(100) not null default '',
  user_registered datetime not null, user_activation_key varchar(255) not null, user_status integer not null default 0,
  display_name varchar(250) not null
);
create table wp_usermeta (umeta_id integer primary key autoincrement, user_id bigint not null, meta_key varchar(255), meta_value longtext);
create index wp_usermeta_user_id on wp_usermeta (user_id);
create table wp_options (
  option_id integer primary key autoincrement, option_name varchar(191) not null unique, option_value longtext not null,
  autoload varchar(20) not null default 'yes'
);

insert into wp_users (ID, user_login, user_pass, user_nicename, user_email, user_registered, user_activation_key, display_name)
select column1, column2, '$wp$2y$10$' || substr(column2 || hex(zeroblob(27)), 1, 53), column2, column2 || '@example.test',
  '2020-01-01 00:00:00', '4070908800:$generic$' || column2, column2
from (values (1, 'admin'), (2, 'alice'), (21, 'malice'));
insert into wp_options (option_name, option_value)
values ('siteurl', 'https://example.test'), ('admin_email', 'admin@example.test'), ('users_can_register', '0'), ('active_plugins', 'a:0:{}');
insert into wp_usermeta (user_id, meta_key, meta_value)
select ID, 'nickname', user_login from wp_users
union all select ID, 'wp_capabilities', iif(ID = 1, 'a:1:{s:13:"administrator";b:1;}', 'a:1:{s:6:"editor";b:1;}') from wp_users
union all select ID, 'wp_user_level', iif(ID = 1, '10', '7') from wp_users
union all select ID, 'session_tokens',
  printf('a:1:{s:64:"%064d";a:3:{s:10:"expiration";i:4070908800;s:2:"ip";s:9:"192.0.2.1";s:5:"login";i:1577836800;}}', ID) from wp_users
union all select ID, '_application_passwords',
  printf('a:1:{i:0;a:3:{s:4:"name";s:3:"cli";s:8:"password";s:49:"$generic$%040d";s:7:"created";i:1577836800;}}', ID) from wp_users
union all select ID, '_new_email', printf('a:2:{s:4:"hash";s:32:"%032d";s:8:"newemail";s:16:"new@example.test";}', ID) from wp_users;
