import { request } from "node:http";
import { text as read } from "node:stream/consumers";

export interface RequestOptions {
  /** A GET as from the address bar. fetch always says that a script is asking. */
  navigate?: boolean;
  headers?: Record<string, string>;
  form?: Record<string, string>;
  json?: unknown;
}

export interface Reply {
  status: number;
  headers: Headers;
  /** Where a redirect points. Redirects are never followed. */
  location: string | undefined;
  text: string;
  json<T = Record<string, string>>(): T;
}

/**
 * One browser talking to one app. Cookies are kept as sent, whatever their path or lifetime, as a thief would keep
 * them; only one that the app deletes is dropped. A 5xx reply throws, so a crash is never read as a refusal.
 */
export class HttpClient {
  readonly url: string;
  readonly cookies: Map<string, string>;

  constructor(url: string, cookies: Record<string, string> = {}) {
    this.url = url;
    this.cookies = new Map(Object.entries(cookies));
  }

  /** An independent client with the cookies as they are now: all of them, or only those named. */
  snapshot(...names: string[]): HttpClient {
    const kept = [...this.cookies].filter(([name]) => names.length === 0 || names.includes(name));
    return new HttpClient(this.url, Object.fromEntries(kept));
  }

  /** As a browser's developer tools show it. */
  get cookieHeader(): string {
    return `Cookie: ${[...this.cookies].map((pair) => pair.join("=")).join("; ")}`;
  }

  cookie(name: string): string {
    const value = this.cookies.get(name);
    if (value === undefined) throw new Error(`no cookie ${name}, only: ${[...this.cookies.keys()].join(", ")}`);
    return value;
  }

  get(path: string, options?: RequestOptions): Promise<Reply> {
    return this.request("GET", path, options);
  }

  post(path: string, options?: RequestOptions): Promise<Reply> {
    return this.request("POST", path, options);
  }

  async request(method: string, path: string, { headers, form, json, navigate }: RequestOptions = {}): Promise<Reply> {
    const cookie = [...this.cookies].map(([name, value]) => `${name}=${value}`).join("; ");
    const response = await (navigate ? visit : fetch)(new URL(path, this.url), {
      method,
      redirect: "manual",
      headers: {
        // A kept-alive connection can be closed by the server just as it is reused.
        connection: "close",
        ...(cookie && { cookie }),
        ...(json !== undefined && { "content-type": "application/json" }),
        ...headers,
      },
      body: form ? new URLSearchParams(form) : JSON.stringify(json),
    });
    const text = await response.text();
    if (response.status >= 500) throw new Error(`${method} ${path}: HTTP ${response.status}\n${text.slice(0, 2000)}`);
    for (const header of response.headers.getSetCookie()) this.#keep(header);
    return {
      status: response.status,
      headers: response.headers,
      location: response.headers.get("location") ?? undefined,
      text,
      json: () => JSON.parse(text),
    };
  }

  #keep(header: string): void {
    const [, name = "", value = ""] = /^([^=]*)=([^;]*)/.exec(header) ?? [];
    const expired = /;\s*max-age=(0|-)/i.test(header) || /;\s*expires=[^;]*1970/i.test(header);
    if (expired) this.cookies.delete(name);
    else this.cookies.set(name, value);
  }
}

function visit(url: URL, { headers }: { headers: Record<string, string> }): Promise<Response> {
  return new Promise((resolve, reject) => {
    const asked = request(url, { headers: { "user-agent": "node", ...headers } }, async (reply) => {
      const pairs = Object.entries(reply.headersDistinct).flatMap(([name, values]) =>
        values.map((value) => [name, value]),
      );
      resolve(new Response(await read(reply), { status: reply.statusCode, headers: pairs }));
    });
    asked.on("error", reject).end();
  });
}

/** For steps that set a test up, where any other status means the test itself is broken. */
export function expectStatus(reply: Reply, ...statuses: number[]): Reply {
  if (statuses.includes(reply.status)) return reply;
  throw new Error(`expected HTTP ${statuses.join(" or ")}, got ${reply.status}\n${reply.text.slice(0, 2000)}`);
}
