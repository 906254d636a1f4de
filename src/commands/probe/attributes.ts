// The probe's checks of a cookie's attributes and a page's headers.
import type { Cookie } from "tough-cookie";
import { DAY, formatDuration, SECOND } from "../../model/time.ts";
import { judge, type Outcome, type Outcomes } from "./checks.ts";

export function checkCookie(cookie: Cookie, privatePath: string): Outcomes {
  const { secure, httpOnly, domain } = cookie;
  return {
    secure: judge(secure, "Secure", "no Secure: browsers send it over plain http too"),
    "http-only": judge(httpOnly, "HttpOnly", "no HttpOnly: scripts can read it"),
    "same-site": checkSameSite(cookie),
    "host-prefix": checkPrefix(cookie),
    domain: judge(!domain, "this host only", `Domain=${domain}: every subdomain gets it`),
    path: checkPath(cookie, privatePath),
  };
}

export function checkHeaders(headers: Headers): Outcomes {
  const caching = headers.get("cache-control");
  const noStore = /(^|,)\s*no-store\s*(,|$)/i.test(caching ?? "");
  return {
    "no-store": judge(noStore, "no-store", caching ? `Cache-Control: ${caching}` : "no Cache-Control header"),
    hsts: checkHsts(headers.get("strict-transport-security")),
  };
}

function checkSameSite({ sameSite, secure }: Cookie): Outcome {
  if (!sameSite) return judge(false, "no SameSite: each browser picks its own");
  if (sameSite !== "none") return judge(true, `SameSite=${sameSite}`);
  return judge(secure, "SameSite=none, with Secure", "SameSite=none without Secure: browsers drop the cookie");
}

function checkPrefix({ key, secure, domain, path }: Cookie): Outcome {
  if (!key.startsWith("__Host-")) return judge(false, `${key}: a subdomain can overwrite it`);
  return judge(
    secure && !domain && path === "/",
    key,
    `${key} needs Secure, Path=/ and no Domain, or browsers drop it`,
  );
}

function checkPath({ path }: Cookie, privatePath: string): Outcome {
  if (!path) return judge(false, "no Path: its reach depends on the page that set it");
  const reaches = `${privatePath.split("?")[0]}/`.startsWith(path.replace(/\/?$/, "/"));
  return judge(reaches, `Path=${path}`, `Path=${path} does not cover ${privatePath}`);
}

function checkHsts(header: string | null): Outcome {
  if (!header) return judge(false, "no Strict-Transport-Security header");
  const maxAge = Number(/max-age\s*=\s*"?(\d+)/i.exec(header)?.[1] ?? 0) * SECOND;
  const reach = /includeSubDomains/i.test(header) ? "with" : "without";
  return judge(maxAge >= 365 * DAY, `${formatDuration(maxAge)}, ${reach} subdomains`);
}
