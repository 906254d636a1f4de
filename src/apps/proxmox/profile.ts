// Proxmox VE: users, groups, ACLs and API tokens, all through pveum.
import * as z from "zod";
import { optional, type Profile, VIA } from "../../kit/index.ts";
import { proxmoxAccounts, ROOT } from "./accounts.ts";
import { Cluster } from "./cluster.ts";
import { Pveum } from "./pveum.ts";
import { LIVE_TICKETS, review } from "./review.ts";
import { proxmoxSources } from "./sources.ts";

export const profile: Profile<unknown, { via?: string[] }> = {
  about: "Proxmox VE, through pveum",
  stores: { via: optional(VIA) },
  options: z.strictObject({}),
  protect: [ROOT],
  async open(site, { via }) {
    const cluster = new Cluster(new Pveum(via));
    await cluster.users();
    return {
      accounts: proxmoxAccounts(cluster, site.now),
      sources: proxmoxSources(cluster),
      exposures: [
        (who, revokedAt) => review(cluster, who, revokedAt),
        // The review has a note on them, with the time at which they end.
        { outlives: ["session"], whileDisabled: "ended", find: () => [LIVE_TICKETS] },
      ],
      blockedWhenDisabled: ["api-tokens"],
      newPassword: "In the pve realm, from an administrator: pveum passwd USER. Other realms keep their own passwords.",
    };
  },
};
