// What outlives a Proxmox user's closure: tickets, other realms and open consoles.
import { type Exposure, HOUR, MINUTE, messageOf, type Remark, type Subject } from "../../kit/index.ts";
import { ROOT } from "./accounts.ts";
import { type Cluster, splitUserId } from "./cluster.ts";
import { keepsPassword } from "./password.ts";

/** A ticket lasts two hours, and may be dated up to five minutes ahead. */
const TICKET_WINDOW = 2 * HOUR + 5 * MINUTE;

const CONSOLE_TASK = /^(vnc|spice|term)(proxy|shell)$/;

export const LIVE_TICKETS: Exposure = {
  code: "tickets",
  appWide: true,
  summary: "Proxmox stores no sessions. A signed ticket works, and can be renewed, for as long as its user is enabled.",
  remedy: "Disable the user with sessctl contain, and restore it after 2h 5m.",
};

export async function review(cluster: Cluster, who: Subject, revokedAt: number): Promise<Remark[]> {
  const remarks: Remark[] = [
    {
      note: "Tickets are refused while the user is disabled. Enabling or recreating it within 2h 5m revives them.",
      revivesUntil: revokedAt + TICKET_WINDOW,
    },
    ...(await openConsoles(cluster, who)),
  ];
  if (who.id === ROOT) {
    remarks.push({
      code: "root-tickets",
      summary: `${ROOT} has every right whatever the ACLs say, and can have obtained tickets for other users.`,
      remedy: "Replace the cluster's ticket keys, current and old, which signs everybody out. Then accept this.",
    });
  }
  if (!keepsPassword(who.id)) remarks.push(otherRealm(who, (await cluster.user(who.id))?.["realm-type"]));
  return remarks;
}

/** A console is checked only when it connects, and runs as a task until it is closed. */
async function openConsoles(cluster: Cluster, who: Subject): Promise<Remark[]> {
  try {
    const running = (await cluster.tasks()).filter(({ endtime }) => !endtime);
    return running
      .filter(({ type, user }) => CONSOLE_TASK.test(type) && user.split("!")[0] === who.id)
      .map(({ upid, node, id, starttime }) => ({
        code: `console/${node}-${id || "shell"}-${starttime}`,
        summary: `The user has a console open on ${id ? `guest ${id} of ` : ""}node ${node}.`,
        remedy: `Stop it in the task list, or run: pvesh delete '/nodes/${node}/tasks/${upid}'`,
      }));
  } catch (error) {
    return [{ note: `Consoles and shells that are already open were not checked: ${messageOf(error)}` }];
  }
}

function otherRealm({ id, deleted }: Subject, type: string | null | undefined): Exposure {
  const { name, realm } = splitUserId(id);
  if (realm === "pam") {
    return {
      code: "linux-account",
      summary: `The user signs in through the pam realm. The Linux account ${name} keeps its password and SSH keys on each node.`,
      remedy: "Lock that account on every node, then accept this.",
    };
  }
  const comesBack = deleted ? " A realm sync or its next sign-in can create the user again, enabled." : "";
  return {
    code: `sso/${realm}`,
    summary: `The user signs in through the realm ${realm}${type ? ` (${type})` : ""}, which keeps its own password.${comesBack}`,
    remedy: "Disable the person at that provider, then accept this. Keep the Proxmox user: a deleted one can return.",
  };
}
