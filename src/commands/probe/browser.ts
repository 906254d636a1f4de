// An HTTP client with cookies, which stays on one origin.
import { Cookie } from "tough-cookie";
import type { ProbeTarget } from "../../config/probe.ts";
import { codeOf, StoreError } from "../../model/errors.ts";
import { formatDuration } from "../../model/time.ts";

const MAX_BODY_MB = 5;
const MAX_REDIRECTS = 5;

export interface Reply {
  readonly status: number;
  readonly headers: Headers;
  readonly cookies: readonly Cookie[];
  readonly text: string;
}

export interface Request {
  readonly method?: string;
  readonly headers?: Record<string, string>;
  readonly body?: string | URLSearchParams;
}

/**
 * Talks to one origin and no other. It keeps cookies by name, as the app sent them: a cookie jar would drop the
 * very ones that the probe has to report.
 */
export class Browser {
  readonly cookies: Map<string, Cookie>;
  readonly #target: ProbeTarget;

  constructor(target: ProbeTarget, cookies: Iterable<Cookie> = []) {
    this.#target = target;
    this.cookies = new Map([...cookies].map((cookie) => [cookie.key, cookie]));
  }

  async send(path: string, { method = "GET", headers, body }: Request = {}): Promise<Reply> {
    const { origin } = new URL(this.#target.url);
    const cookie = [...this.cookies.values()].map((kept) => kept.cookieString()).join("; ");
    // A redirect's query can hold a token.
    const what = `${method} ${origin}${path.split(/[?;]/)[0]}`;
    const reply = await fetch(origin + path, {
      method,
      body,
      redirect: "manual",
      signal: AbortSignal.timeout(this.#target.timeout),
      headers: {
        "user-agent": "sessctl-probe",
        ...(cookie && { cookie }),
        // CSRF defences compare these with the app's own address.
        ...(method !== "GET" && { origin, referer: origin + path }),
        ...headers,
      },
    })
      .then(read)
      .catch((error: Error) => {
        throw new StoreError(`${what}: ${this.#cause(error)}`);
      });
    // An app that is failing or throttling has not refused anybody.
    if (reply.status >= 500 || reply.status === 429) throw new StoreError(`${what}: HTTP ${reply.status}`);
    for (const sent of reply.cookies) {
      if (isExpired(sent)) this.cookies.delete(sent.key);
      else this.cookies.set(sent.key, sent);
    }
    return reply;
  }

  /** As `send`, then follows redirects for as long as they stay on the origin. */
  async follow(path: string, request?: Request): Promise<Reply> {
    let url = new URL(path, this.#target.url);
    let reply = await this.send(path, request);
    for (let hop = 0; hop < MAX_REDIRECTS && reply.status >= 300 && reply.status < 400; hop++) {
      const location = reply.headers.get("location");
      if (!location || !URL.canParse(location, url.href) || new URL(location, url).origin !== url.origin) break;
      url = new URL(location, url);
      reply = await this.send(url.pathname + url.search);
    }
    return reply;
  }

  /** Not the library's own message, which can quote a header's value. */
  #cause(error: Error): string {
    if (error instanceof StoreError) return error.message;
    if (error.name === "TimeoutError") return `no answer within ${formatDuration(this.#target.timeout)}`;
    const code = codeOf(error.cause) ?? "the request failed";
    const isUntrusted = /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/.test(code);
    return isUntrusted ? `its certificate is not trusted (${code}); name its authority in NODE_EXTRA_CA_CERTS` : code;
  }
}

export function isExpired(cookie: Cookie): boolean {
  return cookie.TTL() <= 0;
}

async function read({ status, headers, body }: Response): Promise<Reply> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > MAX_BODY_MB * 2 ** 20) throw new StoreError(`the reply is over ${MAX_BODY_MB} MB`);
    chunks.push(chunk);
  }
  const cookies = headers.getSetCookie().flatMap((header) => Cookie.parse(header) ?? []);
  return { status, headers, cookies, text: Buffer.concat(chunks).toString() };
}
