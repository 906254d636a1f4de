import type { Exposure, Site } from "../../kit/index.ts";
import type { Options } from "./schema.ts";

const END_JWTS =
  "Change AUTH_SECRET, which signs everybody out, or make the app's jwt callback return null for the account.";

/** Sessions that have no row. */
export function statelessSessions(site: Site, { strategy }: Options, hasTable: boolean): Exposure[] {
  const key = `apps.${site.name}.options`;
  if (strategy === "jwt") {
    const summary =
      "Sessions are signed cookies (JWTs). No edit ends one, and each use renews it, so it never runs out.";
    return [{ code: "jwt-sessions", summary, remedy: `${END_JWTS} Then accept this.` }];
  }
  if (!hasTable) {
    return [
      {
        code: "no-session-table",
        appWide: true,
        summary: "There is no session table, so sessions are probably signed cookies (JWTs), which no edit ends.",
        remedy: `Set ${key}.strategy: jwt, or name a renamed table under ${key}.tables.session.`,
      },
    ];
  }
  if (strategy === "database") return [];
  return [
    {
      code: "strategy-undeclared",
      appWide: true,
      summary: "The database does not show whether sessions are rows or signed cookies (JWTs), which no edit ends.",
      remedy: `Set ${key}.strategy to the app's session.strategy: database or jwt.`,
    },
  ];
}

/** Auth.js has no disabled flag, so whoever proves the address gets the account. */
export function waysInByAddress(site: Site, options: Options, hasLinkTable: boolean): Exposure[] {
  const ways = [
    {
      option: "emailSignIn",
      on: options.emailSignIn ?? (hasLinkTable ? undefined : false),
      code: "email-sign-in",
      risk: "whoever reads the account's mail can ask for a new sign-in link",
      when: "the app mails sign-in links",
      remedy: "Close the mailbox, or refuse the address in the app's signIn callback. Then accept this.",
    },
    {
      option: "emailLinking",
      on: options.emailLinking,
      code: "email-linking",
      risk: "whoever has the account's address at a provider can link it again",
      when: "a provider has allowDangerousEmailAccountLinking",
      remedy:
        "Disable the person at each such provider, or refuse the address in the signIn callback. Then accept this.",
    },
  ];
  return ways.flatMap(({ option, on, code, risk, when, remedy }): Exposure[] => {
    if (on !== undefined) return on ? [{ code, summary: `Auth.js cannot disable an account: ${risk}.`, remedy }] : [];
    return [
      {
        code: `${code}-undeclared`,
        appWide: true,
        summary: `The database does not show whether ${when}. If so, ${risk}.`,
        remedy: `Set apps.${site.name}.options.${option} to true or false.`,
      },
    ];
  });
}
