// The demo: real requests before and after an offboarding.
import type { AccessResult } from "../../model/result.ts";
import type { Portal } from "./portal.ts";
import type { Story } from "./result.ts";
import { signIn } from "./ways.ts";

export const SWITCH_OFF = "UPDATE users SET active = 0 WHERE username = 'alice'";
export const OFFBOARD = ["offboard", "alice", "--yes", "--settle", "500ms"];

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
