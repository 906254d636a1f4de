// The probe's checks of what login, logout and revocation do to a session.
import { setTimeout as sleep } from "node:timers/promises";
import { Cookie, defaultPath } from "tough-cookie";
import { StoreError } from "../../model/errors.ts";
import { formatDuration } from "../../model/time.ts";
import { isExpired, type Reply } from "./browser.ts";
import { judge, type Outcome, type Outcomes } from "./checks.ts";
import { inventId } from "./ids.ts";
import type { NotRemoved } from "./store.ts";
import type { Login, Visitor } from "./visitor.ts";

const POLL_MS = 250;

/** Calls `signIn`, then removes from the store the session that it opened. */
export type Revoke = (signIn: () => Promise<Login>) => Promise<{ login: Login } | NotRemoved>;

const NOT_REMOVED: Readonly<Record<NotRemoved, Outcome>> = {
  "not-stored": { status: "fail", detail: "the new session is in none of the mapped stores" },
  "needs-restart": { status: "skip", detail: "removing a session would restart the app" },
};

export async function checkRotation(visitor: Visitor, login: Login): Promise<Outcomes> {
  const { idBefore, cookie } = login;
  if (idBefore === undefined) {
    const detail = "the app sets no id before the login";
    return { "new-id": judge(true, detail), "old-id-dead": { status: "skip", detail } };
  }
  return {
    "new-id": judge(idBefore !== cookie.value, "replaced at login", "the id from before the login was kept"),
    "old-id-dead": judge(!(await visitor.idGetsIn(login, idBefore)), "refused", "it now gets in"),
  };
}

export async function checkInventedId(visitor: Visitor, usual: Login): Promise<Outcomes> {
  const value = inventId(usual.cookie.value);
  const login = await visitor.signIn([new Cookie({ key: usual.cookie.key, value })]);
  if (await visitor.idGetsIn(login, value)) return { "invented-id": judge(false, "it gets in after the login") };
  // An app that sets no id before the login has had no reason to replace this one yet.
  const adopted = usual.idBefore !== undefined && login.idBefore === value;
  return { "invented-id": judge(!adopted, "replaced", "kept until the login, where a new visitor gets a fresh id") };
}

export async function checkLogout(visitor: Visitor): Promise<Outcomes> {
  const { browser, cookie, copy } = await visitor.signIn();
  const reply = await visitor.signOut(browser);
  const path = visitor.target.logout?.path;
  if (!reply || !path) {
    const skipped: Outcome = { status: "skip", detail: "probe.logout is not set" };
    return { "logout-ends-session": skipped, "logout-expires-cookie": skipped };
  }
  if (reply.status >= 400) throw new StoreError(`${path} gave HTTP ${reply.status}; check probe.logout and probe.csrf`);
  return {
    "logout-ends-session": judge(!(await visitor.getsIn(copy)), "the copy is refused", "the copy still gets in"),
    "logout-expires-cookie": checkExpiry(cookie, visitor.target.login.path, reply, path),
  };
}

export async function checkRevocation(visitor: Visitor, now: () => number, revoke?: Revoke): Promise<Outcomes> {
  if (!revoke) return { revocation: { status: "skip", detail: "the stores were left alone" } };
  const removal = await revoke(() => visitor.signIn());
  if (typeof removal === "string") return { revocation: NOT_REMOVED[removal] };
  const removedAt = now();
  const { timeout } = visitor.target;
  while (await visitor.getsIn(removal.login.copy)) {
    if (now() - removedAt >= timeout) {
      return { revocation: judge(false, `still gets in ${formatDuration(timeout)} after its removal`) };
    }
    await sleep(POLL_MS);
  }
  const tookMs = now() - removedAt;
  return { revocation: { ...judge(true, `refused ${formatDuration(tookMs)} after its removal`), tookMs } };
}

/** Browsers replace a cookie only when name, Domain and Path all match. */
function checkExpiry(cookie: Cookie, loginPath: string, reply: Reply, logoutPath: string): Outcome {
  const scope = ({ domain, path }: Cookie, setAt: string): string =>
    `${domain ? `Domain=${domain}; ` : ""}Path=${path ?? defaultPath(setAt)}`;
  const ending = reply.cookies.filter(
    (sent) => sent.key === cookie.key && (isExpired(sent) || sent.value !== cookie.value),
  );
  const [first] = ending;
  if (!first) return judge(false, "the browser keeps it");
  const wanted = scope(cookie, loginPath);
  const match = ending.find((sent) => scope(sent, logoutPath) === wanted);
  if (!match) return judge(false, `set with ${wanted}, but expired with ${scope(first, logoutPath)}`);
  const ignored = /^__(Host|Secure)-/.test(match.key) && !match.secure;
  return judge(!ignored, isExpired(match) ? "expired" : "replaced", "expired without Secure, which its prefix needs");
}
