// Every shipped profile, in the order in which `init` tries them. Each is loaded only when it is needed.
import type { AnyProfile, ProfileCode } from "../kit/index.ts";

/** Without a `profile`, it is profiles/NAME.yaml, which the `code` may complete. */
type Shipped = () => Promise<{ profile?: AnyProfile; code?: ProfileCode }>;
const file: Shipped = async () => ({});

export const profiles: Readonly<Record<string, Shipped>> = {
  wordpress: () => import("./wordpress/profile.ts"),
  django: () => import("./django/code.ts"),
  gitea: () => import("./gitea/code.ts"),
  laravel: () => import("./laravel/code.ts"),
  "better-auth": () => import("./better-auth/code.ts"),
  authjs: file,
  superset: file,
  jupyterhub: file,
  cacti: file,
  redmine: file,
  zabbix: file,
  mediawiki: file,

  custom: file,
  "express-session": file,
  php: file,

  linux: () => import("./linux/profile.ts"),
  proxmox: () => import("./proxmox/profile.ts"),

  ldap: () => import("./ldap/profile.ts"),
  "postgres-logins": () => import("./logins/postgres/profile.ts"),
  "mysql-logins": () => import("./logins/mysql/profile.ts"),
  "redis-logins": () => import("./logins/redis/profile.ts"),
};
