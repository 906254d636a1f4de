// Destroys a Proxmox password, and marks that it did, since `pveum` cannot show one.
import { randomBytes } from "node:crypto";
import { type Cluster, splitUserId, type User } from "./cluster.ts";

/**
 * pveum can set a password but can neither remove nor show one. So the password becomes a random one that nobody
 * keeps, and this mark in the user's comment is how later runs know.
 */
const MARK = "[sessctl: password destroyed]";

/** Other realms keep their passwords elsewhere: `passwd` fails for them, or for `pam` reaches one node only. */
export function keepsPassword(userid: string): boolean {
  return splitUserId(userid).realm === "pve";
}

/** On an enabled account the mark proves nothing: whoever enabled it has probably set a password too. */
export function hasLivePassword(user: User): boolean {
  return keepsPassword(user.userid) && (user.enable === 1 || !user.comment?.includes(MARK));
}

export async function destroyPassword(cluster: Cluster, user: User): Promise<void> {
  await scramblePassword(cluster, user.userid);
  await cluster.modifyUser(user.userid, { comment: `${unmarked(user)} ${MARK}`.trimStart() });
}

export function scramblePassword(cluster: Cluster, userid: string): Promise<void> {
  const password = randomBytes(32).toString("base64url");
  return cluster.edit({ command: "passwd", args: [userid], input: `${password}\n${password}\n` });
}

/** The option of `user modify` that takes the mark off, if there is one. */
export function withoutMark(user: User): { comment?: string } {
  return user.comment?.includes(MARK) ? { comment: unmarked(user) } : {};
}

function unmarked({ comment }: User): string {
  return (comment ?? "").replace(` ${MARK}`, "").replace(MARK, "");
}
