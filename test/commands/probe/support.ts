import type { ProbeCheck } from "../../../src/commands/probe/result.ts";
import { passwordOf } from "../../support/app.ts";

/** The `probe:` settings for the demo app. */
export function demoProbe(url: string, more: object = {}) {
  return {
    url,
    user: "bob",
    password: passwordOf("bob"),
    login: { path: "/login" },
    csrf: { field: "csrf" },
    signedIn: { path: "/me" },
    logout: { path: "/logout" },
    ...more,
  };
}

export function withStatus(checks: ProbeCheck[], status: ProbeCheck["status"]): string[] {
  return checks.filter((check) => check.status === status).map(({ check }) => check);
}
