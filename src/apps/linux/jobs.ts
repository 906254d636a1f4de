// What runs as an account without a login: its crontab, its at jobs, and systemd's lingering. Copies of jobs are kept.
import { basename } from "node:path";
import { RECORDS } from "./read-script.ts";
import type { User } from "./snapshot.ts";
import type { HostMapping, Planned } from "./source.ts";
import { isAskedByName, recordOf, type View } from "./view.ts";

export const jobs: HostMapping = {
  name: "jobs",
  kind: "token",
  // Revoking everybody's tokens must not stop a host's backups.
  entriesOf: ({ view }, query) =>
    view.snapshot.users
      .filter((user) => isAskedByName(query, user) || view.isExpired(user))
      .flatMap((user) => jobsOf(view, user)),
};

function jobsOf(view: View, user: User): Planned[] {
  const { crontabs, atJobs, lingering } = view.snapshot;
  const record = recordOf(user);
  const isOwn = (path: string): boolean => basename(path) === user.name;
  const leaves = { note: `Copies of the jobs that were removed are on the host, in ${RECORDS}/${record}.` };
  return [
    ...crontabs.filter(isOwn).map((path) => ({ label: "crontab", leaves, step: ["drop_crontab", record, path] })),
    ...atJobs
      .filter(({ name }) => name === user.name)
      .map(({ job }) => ({ label: `at job ${job}`, leaves, step: ["drop_at", record, job] })),
    ...lingering.filter(isOwn).map(() => ({ label: "systemd lingering", step: ["drop_linger", user.name] })),
  ].map(({ step, ...job }) => ({
    ...job,
    owner: user.id,
    key: job.label,
    keys: "fixed",
    kept: view.keptIfInUse(user),
    plan: () => view.host.plan("edit", step),
  }));
}
