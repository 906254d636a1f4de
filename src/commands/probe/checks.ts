/** What the probe checks, in the order of its report, each with its item in OWASP ASVS 5.0.0. */
export const CHECKS = {
  secure: { asvs: "3.3.1", title: "Cookie is Secure", remedy: "Set Secure on the session cookie." },
  "http-only": { asvs: "3.3.4", title: "Cookie is HttpOnly", remedy: "Set HttpOnly on the session cookie." },
  "same-site": {
    asvs: "3.3.2",
    title: "Cookie has SameSite",
    remedy: "Set SameSite=Lax or Strict; None needs Secure.",
  },
  "host-prefix": {
    asvs: "3.3.3",
    title: "Name starts with __Host-",
    remedy: "Name the cookie __Host-…, with Secure, Path=/ and no Domain.",
  },
  domain: { asvs: "3.3.3", title: "Cookie has no Domain", remedy: "Leave Domain out, so that only this host gets it." },
  path: { asvs: "3.3.3", title: "Cookie has a Path", remedy: "Set Path=/, or the folder that the app is served from." },
  opaque: {
    asvs: "7.2.3",
    title: "Id is opaque",
    remedy: "Put only a random id in the cookie, and keep the data on the server.",
  },
  "id-64-bits": { asvs: "7.2.3", title: "Id can hold 64 bits", remedy: "Make ids from 16 or more random bytes." },
  "id-128-bits": { asvs: "7.2.3", title: "Id can hold 128 bits", remedy: "Make ids from 16 or more random bytes." },
  "new-id": { asvs: "7.2.4", title: "Login issues a new id", remedy: "Issue a new session id at every login." },
  "old-id-dead": {
    asvs: "7.2.4",
    title: "Id from before login is dead",
    remedy: "Delete the old session when the id is replaced.",
  },
  "invented-id": {
    asvs: "7.2.1",
    title: "Invented id is not adopted",
    remedy: "Replace any id that is not in the store (in PHP, session.use_strict_mode).",
  },
  "logout-ends-session": {
    asvs: "7.4.1",
    title: "Logout ends a copied cookie",
    remedy: "Delete the session on the server at logout.",
  },
  "logout-expires-cookie": {
    asvs: "14.3.1",
    title: "Logout expires the cookie",
    remedy: "Expire the cookie with the same name, Domain and Path that set it.",
  },
  "no-store": {
    asvs: "14.3.2",
    title: "Private page is not cached",
    remedy: "Send Cache-Control: no-store with pages that need a session.",
  },
  hsts: {
    asvs: "3.4.1",
    title: "HSTS for a year",
    remedy: "Send Strict-Transport-Security: max-age=31536000; includeSubDomains over https.",
  },
  revocation: {
    asvs: "7.4.5",
    title: "Revoked session is refused",
    remedy: "Map the store that the app really reads, and any cache in front of it. Until then, offboard misses these.",
  },
} as const;

export type CheckName = keyof typeof CHECKS;

export interface Outcome {
  /** "skip": it does not apply. "unknown": it could not be tried. */
  readonly status: "pass" | "fail" | "skip" | "unknown";
  /** What was seen. Never a cookie's value. */
  readonly detail: string;
  /** For `revocation`: from the removal to the refusal. */
  readonly tookMs?: number;
}

export type Outcomes = Partial<Record<CheckName, Outcome>>;

export function judge(passed: boolean, ifPassed: string, ifFailed = ifPassed): Outcome {
  return passed ? { status: "pass", detail: ifPassed } : { status: "fail", detail: ifFailed };
}
