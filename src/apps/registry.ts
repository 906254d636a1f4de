import type { Profile } from "../kit/profile.ts";

/** Each is loaded only when a config names it. */
export const profiles: Readonly<Record<string, () => Promise<{ profile: Profile }>>> = {
  authjs: () => import("./authjs/profile.ts"),
  "better-auth": () => import("./better-auth/profile.ts"),
  custom: () => import("./custom.ts"),
  django: () => import("./django/profile.ts"),
  "express-session": () => import("./express-session.ts"),
  php: () => import("./php.ts"),
  gitea: () => import("./gitea/profile.ts"),
  proxmox: () => import("./proxmox/profile.ts"),
  wordpress: () => import("./wordpress/profile.ts"),
  laravel: () => import("./laravel/profile.ts"),
};
