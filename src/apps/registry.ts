// Every shipped profile, in the order in which `init` tries them. Each is loaded only when it is needed.
import type { AnyProfile } from "../kit/profile.ts";

export const profiles: Readonly<Record<string, () => Promise<{ profile: AnyProfile }>>> = {
  wordpress: () => import("./wordpress/profile.ts"),
  django: () => import("./django/profile.ts"),
  gitea: () => import("./gitea/profile.ts"),
  laravel: () => import("./laravel/profile.ts"),
  "better-auth": () => import("./better-auth/profile.ts"),
  authjs: () => import("./authjs/profile.ts"),

  custom: () => import("./custom.ts"),
  "express-session": () => import("./express-session.ts"),
  php: () => import("./php.ts"),

  proxmox: () => import("./proxmox/profile.ts"),
};
