// Submits an app's login and logout forms.
import { unescape as percentDecode } from "node:querystring";
import type { ProbeTarget } from "../../config/probe.ts";
import { Refusal } from "../../model/errors.ts";
import type { Browser, Reply, Request } from "./browser.ts";

export function openLoginPage(browser: Browser, { login }: ProbeTarget): Promise<Reply> {
  return browser.follow(login.page ?? login.path);
}

export function submitLogin(browser: Browser, target: ProbeTarget, page: Reply): Promise<Reply> {
  const { login, csrf, user, password } = target;
  const token = csrfToken(browser, target, page);
  if (csrf && token === undefined) {
    const where = csrf.cookie ? `sets no cookie ${csrf.cookie}` : `has no input or meta tag named ${csrf.field}`;
    throw new Refusal(`${login.page ?? login.path} (HTTP ${page.status}) ${where}; check probe.csrf`);
  }
  const fields = { ...login.fields, [login.userField]: user, [login.passwordField]: password };
  return browser.follow(login.path, submission(target, "POST", fields, token));
}

/** Resolves to undefined when no logout is configured. */
export async function submitLogout(browser: Browser, target: ProbeTarget): Promise<Reply | undefined> {
  const { logout, csrf, signedIn } = target;
  if (!logout) return undefined;
  if (logout.method === "GET") return browser.send(logout.path);
  // Apps replace the token at login. A private page with no form does not show the new one.
  const token =
    csrf &&
    (csrfToken(browser, target, await browser.send(signedIn.path)) ??
      csrfToken(browser, target, await openLoginPage(browser, target)));
  return browser.send(logout.path, submission(target, logout.method, {}, token));
}

function submission({ login, csrf }: ProbeTarget, method: string, own: object, token: string | undefined): Request {
  const headers = token && csrf?.header ? { [csrf.header]: token } : {};
  const fields = token && csrf?.field && !csrf.header ? { ...own, [csrf.field]: token } : own;
  return login.as === "json"
    ? { method, headers: { ...headers, "content-type": "application/json" }, body: JSON.stringify(fields) }
    : { method, headers, body: new URLSearchParams(Object.entries(fields)) };
}

function csrfToken(browser: Browser, { csrf }: ProbeTarget, page: Reply): string | undefined {
  if (!csrf) return undefined;
  if (csrf.cookie) {
    const cookie = browser.cookies.get(csrf.cookie);
    return cookie && percentDecode(cookie.value);
  }
  for (const [tag] of page.text.matchAll(/<(?:input|meta)\s[^<>]*>/gi)) {
    if (attribute(tag, "name") === csrf.field) return attribute(tag, "value") ?? attribute(tag, "content");
  }
  return undefined;
}

/** Tokens are base64 at worst, whose `+`, `/` and `=` some templates write as numeric references. */
function attribute(tag: string, name: string): string | undefined {
  const match = new RegExp(`\\s${name}\\s*=\\s*(?:"([^"]*)"|'([^']*)'|([^\\s>]+))`, "i").exec(tag);
  return (match?.[1] ?? match?.[2] ?? match?.[3])?.replace(/&#(x[\da-f]+|\d+);/gi, (_, code: string) =>
    String.fromCharCode(Number(`0${code}`)),
  );
}
