import { generateKeyPairSync, randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { type Credential, passwordOf } from "../../../support/app.ts";
import { expectStatus, HttpClient } from "../../../support/http.ts";
import { waitFor } from "../../../support/process.ts";
import { singleUse } from "../../support/mailed.ts";
import type { GiteaServer } from "./server.ts";

export const SESSION_COOKIE = "i_like_gitea";
export const REDIRECT_URI = "http://127.0.0.1/callback";

export interface OAuthClient {
  client_id: string;
  client_secret: string;
}

export const basic = (name: string, secret = passwordOf(name)) => ({
  authorization: `Basic ${btoa(`${name}:${secret}`)}`,
});
const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

/** Calls the API, and insists that it succeeds. */
export async function api(url: string, headers: Record<string, string>, request: string, json?: unknown) {
  const [method = "", path] = request.split(" ");
  const reply = await new HttpClient(url).request(method, `/api/v1${path}`, { headers, json });
  return expectStatus(reply, 200, 201, 204).text ? reply.json() : {};
}

export async function logIn(url: string, name: string, form: Record<string, string> = {}): Promise<HttpClient> {
  const browser = new HttpClient(url);
  await browser.post("/user/login", { form: { user_name: name, password: passwordOf(name), ...form } });
  return browser;
}

/** A barred user gets HTTP 200 too, so this looks for the settings form. */
export async function isSignedIn(browser: HttpClient): Promise<boolean> {
  return (await browser.get("/user/settings")).text.includes('name="full_name"');
}

async function opensApi(url: string, headers: Record<string, string>, path = "/api/v1/user"): Promise<boolean> {
  return (await new HttpClient(url).get(path, { headers })).status === 200;
}

async function opensOverGit(url: string, name: string, secret: string): Promise<boolean> {
  const path = `/${name}/own.git/info/refs?service=git-upload-pack`;
  return (await new HttpClient(url).get(path, { headers: basic(name, secret) })).text.startsWith("001e# service=");
}

export async function session(url: string, name: string): Promise<Credential> {
  const browser = (await logIn(url, name)).snapshot(SESSION_COOKIE);
  return { name: "session", secrets: [browser.cookie(SESSION_COOKIE)], works: () => isSignedIn(browser.snapshot()) };
}

export async function rememberMe(url: string, name: string): Promise<Credential> {
  let kept = (await logIn(url, name, { remember: "on" })).snapshot("gitea_incredible");
  return {
    name: "remember-me",
    secrets: kept.cookie("gitea_incredible").split("%3A"),
    leaked: () => kept.cookieHeader,
    async works() {
      const browser = kept.snapshot();
      await browser.get("/user/login");
      // Each use replaces the cookie's secret.
      if (browser.cookies.has("gitea_incredible")) kept = browser.snapshot("gitea_incredible");
      return isSignedIn(browser);
    },
  };
}

export async function password({ url, query }: GiteaServer, name: string): Promise<Credential> {
  const [stored] = await query(`select passwd, salt, rands from "user" where lower_name = '${name}'`);
  return {
    name: "password",
    secrets: [passwordOf(name), ...Object.values(stored ?? {}).map(String)],
    works: async () => (await opensApi(url, basic(name))) || isSignedIn(await logIn(url, name)),
  };
}

export async function accessToken(url: string, name: string): Promise<string> {
  const token = { name: `ci-${randomUUID().slice(0, 8)}`, scopes: ["all"] };
  return (await api(url, basic(name), `POST /users/${name}/tokens`, token)).sha1;
}

export async function apiToken(url: string, name: string): Promise<Credential> {
  const token = await accessToken(url, name);
  return {
    name: "access token",
    secrets: [token, token.slice(-8)],
    leaked: () => `Authorization: token ${token}`,
    works: async () => (await opensApi(url, bearer(token))) || opensOverGit(url, name, token),
  };
}

/** Not stored anywhere: it lasts for 24 hours, and works whenever the account is enabled. */
export async function registryToken(url: string, name: string): Promise<Credential> {
  const { token } = expectStatus(await new HttpClient(url).get("/v2/token", { headers: basic(name) }), 200).json();
  const push = () => new HttpClient(url).post(`/v2/${name}/image/blobs/uploads/`, { headers: bearer(token) });
  return {
    name: "registry token",
    secrets: [token],
    whose: "unknown",
    works: async () => (await push()).status === 202,
  };
}

export async function oauth(url: string, name: string, client: OAuthClient): Promise<Credential[]> {
  const browser = await logIn(url, name);
  const exchange = (form: Record<string, string>) =>
    new HttpClient(url).post("/login/oauth/access_token", { form: { ...client, redirect_uri: REDIRECT_URI, ...form } });
  const redeem = (code: string) => exchange({ grant_type: "authorization_code", code });
  const { access_token, refresh_token } = expectStatus(await redeem(await authorize(browser, client)), 200).json();
  return [
    {
      name: "OAuth access token",
      secrets: [access_token],
      works: () => opensApi(url, bearer(access_token), "/login/oauth/userinfo"),
    },
    {
      name: "OAuth refresh token",
      secrets: [refresh_token],
      works: async () => (await exchange({ grant_type: "refresh_token", refresh_token })).status === 200,
    },
    await singleUse(
      "OAuth code",
      () => authorize(browser, client),
      async (code) => (await redeem(code)).status === 200,
    ),
  ];
}

async function authorize(browser: HttpClient, { client_id }: OAuthClient): Promise<string> {
  const request = { client_id, redirect_uri: REDIRECT_URI, response_type: "code", state: "test" };
  let reply = await browser.get(`/login/oauth/authorize?${new URLSearchParams(request)}`);
  if (!reply.location) {
    const _csrf = /name="_csrf" value="([^"]+)"/.exec(reply.text)?.[1] ?? "";
    reply = await browser.post("/login/oauth/grant", { form: { ...request, _csrf, granted: "true" } });
  }
  return new URL(expectStatus(reply, 302, 303).location ?? "").searchParams.get("code") ?? "";
}

export function publicKey(): string {
  const { x = "" } = generateKeyPairSync("ed25519").publicKey.export({ format: "jwk" });
  const blob = Buffer.concat([Buffer.from("\0\0\0\x0bssh-ed25519\0\0\0\x20"), Buffer.from(x, "base64url")]);
  return `ssh-ed25519 ${blob.toString("base64")}`;
}

/** Does what sshd does once it has found the key in authorized_keys. */
export async function opensOverSsh({ cli }: GiteaServer, keyId: string, repository: string): Promise<boolean> {
  const env = { SSH_ORIGINAL_COMMAND: `git-upload-pack '${repository}.git'` };
  const { exitCode, stderr } = await cli(["serv", `key-${keyId}`], { env, input: "0000", reject: false });
  if (/internal (server )?(connection )?error/i.test(String(stderr))) throw new Error(`gitea serv: ${stderr}`);
  return exitCode === 0;
}

export async function sshKey(server: GiteaServer, name: string): Promise<Credential> {
  const key = { title: `laptop-${randomUUID().slice(0, 8)}`, key: publicKey() };
  const { id } = await api(server.url, basic(name), "POST /user/keys", key);
  return {
    name: "SSH key",
    secrets: [],
    leaked: () => `${key.key} ${name}@laptop`,
    works: () => opensOverSsh(server, id, `${name}/own`),
  };
}

/** Uses "forgot password", and gives the recipient and the code of the mail. */
export async function requestReset({ url, mailbox }: GiteaServer, email: string) {
  writeFileSync(mailbox, "");
  const forgot = (address: string) => new HttpClient(url).post("/user/forgot_password", { form: { email: address } });
  // Takes the one place in Gitea's cache, where the last request for this account may still be noted.
  await forgot("spare@example.test");
  await forgot(email);
  return waitFor(
    () => {
      const mails = readFileSync(mailbox, "utf8").replace(/=\r?\n/g, "");
      const found = [...mails.matchAll(/^To: .*?([\w.-]+@[\w.]+)[\s\S]*?recover_account\?code=3D(\w+)\W/gm)];
      return found.map(([, to = "", code = ""]) => ({ to, code })).find(({ to }) => to !== "spare@example.test");
    },
    "the reset mail",
    20_000,
  );
}

export async function resetLink(server: GiteaServer, name: string): Promise<Credential> {
  const { code } = await requestReset(server, `${name}@example.test`);
  return {
    name: "reset link",
    secrets: [code],
    whose: "unknown",
    // A dead link shows the same form. Only a live one gets as far as judging the password, and is not used up by that.
    async works() {
      const { text } = await new HttpClient(server.url).post("/user/recover_account", {
        form: { code, password: "x" },
      });
      return text.includes("Password length cannot be less");
    },
  };
}
