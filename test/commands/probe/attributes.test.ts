import { Cookie } from "tough-cookie";
import { expect, it } from "vitest";
import { checkCookie, checkHeaders } from "../../../src/commands/probe/attributes.ts";

it.each([
  ["sid=1; SameSite=None; Secure", "same-site", "pass"],
  ["sid=1; samesite=STRICT", "same-site", "pass"],
  ["sid=1; SameSite=Sometimes", "same-site", "fail"],
  ["__Host-sid=1; Secure; Path=/shop", "host-prefix", "fail"],
  ["__Host-sid=1; Path=/", "host-prefix", "fail"],
  ["sid=1; Path=/shop", "path", "pass"],
  ["sid=1; Path=/sho", "path", "fail"],
])("%s: %s is a %s", (header, check, status) => {
  expect(checkCookie(Cookie.parse(header), "/shop/account")[check].status).toBe(status);
});

it.each([
  ["cache-control", "max-age=0, No-Store, private", "no-store", "pass"],
  ["cache-control", "no-cache, private", "no-store", "fail"],
  ["strict-transport-security", 'max-age="31536000"', "hsts", "pass"],
  ["strict-transport-security", "max-age=31535999; includeSubDomains", "hsts", "fail"],
])("%s: %s", (name, value, check, status) => {
  expect(checkHeaders(new Headers({ [name]: value }))[check].status).toBe(status);
});
