// The probe's test account.
import { Cookie } from "tough-cookie";
import type { ProbeTarget } from "../../config/probe.ts";
import { Refusal, StoreError } from "../../model/errors.ts";
import { Browser, type Reply } from "./browser.ts";
import { openLoginPage, submitLogin, submitLogout } from "./forms.ts";

export interface Login {
  readonly browser: Browser;
  /** The session cookie, as the app last set it. */
  readonly cookie: Cookie;
  /** Its value just before the password was sent. */
  readonly idBefore: string | undefined;
  /** What a thief would replay: the session cookie alone, if that is enough. */
  readonly copy: readonly Cookie[];
  /** The page that needs a session. */
  readonly page: Reply;
}

/** The test account, signing in and out. */
export class Visitor {
  readonly target: ProbeTarget;
  /** The session id of each login so far. */
  readonly ids: string[] = [];
  readonly #open = new Set<Browser>();
  #cookieName: string | undefined;

  constructor(target: ProbeTarget) {
    this.target = target;
    this.#cookieName = target.cookie;
  }

  /** Signs in with a new browser, which starts with the `planted` cookies. */
  async signIn(planted: readonly Cookie[] = []): Promise<Login> {
    const { target } = this;
    const { path } = target.signedIn;
    const browser = new Browser(target, planted);
    if (this.#showsPrivatePage(await browser.send(path))) {
      throw new Refusal(`${path} answers without a login; name a private page in probe.signedIn, or set its contains`);
    }
    const form = await openLoginPage(browser, target);
    const before = new Map(browser.cookies);
    const reply = await submitLogin(browser, target, form);
    this.#open.add(browser);
    const page = await browser.send(path);
    if (!this.#showsPrivatePage(page)) {
      throw new StoreError(
        `could not sign in as ${target.user}: the login ended in HTTP ${reply.status}, and ${path} then gave ` +
          `HTTP ${page.status}; check the password, probe.login and probe.csrf`,
      );
    }
    const cookie = await this.#sessionCookie([...browser.cookies.values()]);
    const copy = (await this.getsIn([cookie])) ? [cookie] : [...browser.cookies.values()];
    this.ids.push(cookie.value);
    return { browser, cookie, idBefore: before.get(cookie.key)?.value, copy, page };
  }

  async getsIn(cookies: readonly Cookie[]): Promise<boolean> {
    return this.#showsPrivatePage(await new Browser(this.target, cookies).send(this.target.signedIn.path));
  }

  /** Replays a login's cookies with another session id. */
  idGetsIn({ copy, cookie }: Login, value: string): Promise<boolean> {
    return this.getsIn([...copy, new Cookie({ key: cookie.key, value })]);
  }

  signOut(browser: Browser): Promise<Reply | undefined> {
    this.#open.delete(browser);
    return submitLogout(browser, this.target);
  }

  /** Tidies up. A logout that fails has its own check. */
  async signOutEverywhere(): Promise<void> {
    for (const browser of this.#open) await this.signOut(browser).catch(() => undefined);
  }

  #showsPrivatePage({ status, text }: Reply): boolean {
    return status >= 200 && status < 300 && text.includes(this.target.signedIn.contains ?? "");
  }

  async #sessionCookie(cookies: readonly Cookie[]): Promise<Cookie> {
    const candidates: Cookie[] = [];
    for (const cookie of cookies) {
      if (this.#cookieName ? cookie.key === this.#cookieName : await this.getsIn([cookie])) candidates.push(cookie);
    }
    const [only] = candidates;
    if (!only || candidates.length > 1) {
      const names = cookies.map(({ key }) => key).join(", ");
      throw new Refusal(`cannot tell the session cookie; set probe.cookie to one of: ${names}`);
    }
    this.#cookieName = only.key;
    return only;
  }
}
