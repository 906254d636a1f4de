// A demo user's ways in, each as a request that can be replayed.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { StoreError } from "../../model/errors.ts";
import type { Portal } from "./portal.ts";
import type { Attempt } from "./result.ts";

/** Signs in with "remember me", makes an API token and asks for a reset link. What it returns replays all of them. */
export async function signIn({ url, folder }: Portal, username: string): Promise<() => Promise<Attempt[]>> {
  const get = (path: string, headers: Record<string, string> = {}): Promise<Response> => fetch(url + path, { headers });
  const post = (path: string, body: object, cookie = ""): Promise<Response> =>
    fetch(url + path, {
      method: "POST",
      headers: { "content-type": "application/json", cookie },
      body: JSON.stringify(body),
    });

  const login = { username, password: `Correct-horse-${username}-7` };
  const welcome = succeeded(await post("/login", { ...login, remember: true }));
  const session = cookieIn(welcome, "__Host-sid") ?? "";
  let remember = cookieIn(welcome, "__Host-remember") ?? "";
  const { token } = (await succeeded(await post("/tokens", { name: "laptop" }, session)).json()) as { token: string };
  succeeded(await post("/forgot", { email: `${username}@example.test` }));
  const link = readFileSync(join(folder, "outbox.txt"), "utf8").trim().split(" ").at(-1) ?? "";

  return async () => {
    const remembered = await get("/me", { cookie: remember });
    // The app replaces this cookie whenever it is used.
    remember = cookieIn(remembered, "__Host-remember") ?? remember;
    return [
      attempt("Password", "POST", await post("/login", login)),
      attempt("Session cookie", "GET", await get("/me", { cookie: session })),
      attempt("Remember-me", "GET", remembered),
      attempt("API token", "GET", await get("/api/me", { authorization: `Bearer ${token}` })),
      attempt("Reset link", "GET", await get(link)),
    ];
  };
}

/** Only a 401 is a refusal; any other failure is the demo's own. */
function attempt(way: string, method: string, response: Response): Attempt {
  const { url, status, ok } = response.status === 401 ? response : succeeded(response);
  return { way, request: `${method} ${new URL(url).pathname}`, status, getsIn: ok };
}

function succeeded(response: Response): Response {
  if (response.ok) return response;
  throw new StoreError(`the demo app answered ${new URL(response.url).pathname} with HTTP ${response.status}`);
}

function cookieIn({ headers }: Response, name: string): string | undefined {
  return headers
    .getSetCookie()
    .find((header) => header.startsWith(`${name}=`))
    ?.split(";")[0];
}
