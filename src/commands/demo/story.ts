import type { AccessResult, Verdict } from "../../model/result.ts";
import type { Portal } from "./portal.ts";
import { type Attempt, signIn } from "./ways.ts";

export const SWITCH_OFF = "UPDATE users SET active = 0 WHERE username = 'alice'";
export const OFFBOARD = ["offboard", "alice", "--yes", "--settle", "500ms"];

export interface Story {
  /** From the requests, not from the stores: closed when every one of alice's was refused. */
  readonly verdict: Verdict;
  readonly url: string;
  /** alice's requests after `SWITCH_OFF`. */
  readonly switchedOff: readonly Attempt[];
  readonly offboard: AccessResult;
  /** alice's requests after `OFFBOARD`. */
  readonly offboarded: readonly Attempt[];
  /** malice's requests after it. */
  readonly bystander: readonly Attempt[];
}

export async function playStory(portal: Portal, offboardAlice: () => Promise<AccessResult>): Promise<Story> {
  const alice = await signIn(portal, "alice");
  const malice = await signIn(portal, "malice");
  await portal.execute(SWITCH_OFF);
  const switchedOff = await alice();
  const offboard = await offboardAlice();
  const offboarded = await alice();
  const verdict = offboarded.some(({ getsIn }) => getsIn) ? "open" : "closed";
  return { verdict, url: portal.url, switchedOff, offboard, offboarded, bystander: await malice() };
}
