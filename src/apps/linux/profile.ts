// Linux hosts with OpenSSH: local accounts, sudo, keys, jobs and running sessions. Nothing is installed on the host.
import { HOSTS, type Occasion, optional, type Profile, type Remark, VIA } from "../../kit/index.ts";
import { linuxAccounts } from "./accounts.ts";
import { Fleet } from "./fleet.ts";
import { Host } from "./host.ts";
import { jobs } from "./jobs.ts";
import { keys } from "./keys.ts";
import { type Options, optionsSchema } from "./options.ts";
import * as review from "./review.ts";
import { rightsOn } from "./rights.ts";
import { sessions } from "./sessions.ts";
import { hostSource } from "./source.ts";

const fleets = new WeakMap<object, Fleet>();

export const profile: Profile<Options, { via?: string[]; hosts?: string[] }> = {
  about: "Linux hosts with OpenSSH, directly or through ssh",
  stores: { via: optional(VIA), hosts: optional(HOSTS) },
  options: optionsSchema,
  protect: ["root"],
  sessionsWithAccount: true,
  async open(site, { via, options }) {
    const host = site.store("host", () => new Host(site.name, via));
    const group = site.group ?? { entry: site.name };
    const fleet = fleets.get(group) ?? new Fleet(options);
    fleets.set(group, fleet);
    await fleet.join(host);

    const asking =
      (...checks: ((about: review.Case, revokedAt: number) => readonly Remark[])[]) =>
      async ({ who, revokedAt }: Occasion): Promise<Remark[]> => {
        if (!who) return [];
        const survey = await fleet.survey(host);
        const about = { ...survey, holder: review.holderOf(survey, who), options: `apps.${group.entry}.options` };
        return checks.flatMap((check) => check(about, revokedAt));
      };
    const unread = async (): Promise<Remark[]> => {
      review.failIfUnread((await fleet.survey(host)).view);
      return [];
    };
    return {
      accounts: linuxAccounts(fleet, host),
      sources: [...rightsOn(host), ...keys, jobs, sessions].map((mapping) => hostSource(fleet, host, mapping)),
      exposures: [
        { find: asking(review.aboutAccount, review.aboutChangedFiles) },
        { outlives: ["token"], find: asking(review.aboutKeys, review.aboutCertificates) },
        { outlives: ["session"], find: asking(review.aboutProcesses) },
        { outlives: ["token"], find: unread },
      ],
      blockedWhenDisabled: ["password", "ssh-keys"],
      neverWrittenBack: ["sessions"],
      invalidate: async () => host.forget(),
      newPassword: "On the host, as root: passwd USER. They need a new SSH key too.",
    };
  },
};
