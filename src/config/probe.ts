// The schema of an app's `probe`.
import * as z from "zod";
import { DURATION, DURATION_HINT, parseDuration } from "../model/time.ts";

const name = z.string().min(1);

// A second slash or a backslash would make the rest a host name.
const path = z.string().regex(/^\/(?![/\\])\S*$/, "expected a path that starts with one slash, such as /login");

const login = z.strictObject({
  path,
  page: path.optional().describe("The page with the form, when that is not `path`"),
  as: z.enum(["form", "json"]).default("form"),
  userField: name.default("username"),
  passwordField: name.default("password"),
  fields: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])).default({}),
});

const csrf = z
  .strictObject({
    field: name.optional().describe("The input or meta tag that holds the token, and the field it is sent in"),
    cookie: name.optional().describe("Read the token from this cookie instead"),
    header: z
      .string()
      .regex(/^[\w-]+$/, "expected a header's name")
      .optional()
      .describe("Send the token in this header instead"),
  })
  .refine(({ field, cookie, header }) => field ?? (cookie && header), "expected `field`, or `cookie` and `header`");

/** The `probe:` key of an app. */
export const probeSchema = z
  .strictObject({
    url: z.url({ protocol: /^https?$/, abort: true, error: "expected a URL such as https://shop.example.com" }),
    allowHttp: z.boolean().default(false).describe("Send the password unencrypted to a host other than this one"),
    user: name,
    password: name,
    login,
    csrf: csrf.optional(),
    signedIn: z.strictObject({ path, contains: name.optional() }).describe("A page that needs a session"),
    logout: z.strictObject({ path, method: z.enum(["POST", "GET", "DELETE"]).default("POST") }).optional(),
    cookie: name.optional().describe("The session cookie; by default, the one that gets in by itself"),
    timeout: z
      .string()
      .regex(DURATION, `expected ${DURATION_HINT}`)
      .transform((text) => parseDuration(text) ?? 0)
      .prefault("10s"),
  })
  .refine(({ url }) => isOrigin(new URL(url)), {
    path: ["url"],
    error: "expected only a scheme, host and port; a folder belongs in each `path`",
  })
  .refine(({ url, allowHttp }) => allowHttp || isPrivateChannel(new URL(url)), {
    path: ["url"],
    error: "the password would cross the network unencrypted; use https, or set `allowHttp: true`",
  });

export type ProbeTarget = z.output<typeof probeSchema>;

function isOrigin(url: URL): boolean {
  return url.href === `${url.origin}/`;
}

function isPrivateChannel({ protocol, hostname }: URL): boolean {
  return protocol === "https:" || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}
