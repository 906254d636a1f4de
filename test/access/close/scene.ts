// One app in memory, with the commands that change access. Every scene ends by proving that malice is untouched.
import { expect, onTestFinished } from "vitest";
import { close } from "../../../src/access/offboard.ts";
import { restore } from "../../../src/access/restore.ts";
import { revoke } from "../../../src/access/revoke.ts";
import { verify } from "../../../src/access/verify.ts";
import { memoryApp, memoryJob } from "../../support/memory.ts";

const NOW = { force: false, settle: 0, dryRun: false };
const alice = { name: "alice" };

export function scene() {
  const job = memoryJob();
  const memory = memoryApp();
  const apps = [memory.handle];
  const malice = memory.heldBy("21");
  onTestFinished(() => expect(memory.heldBy("21")).toEqual(malice));
  const later = (command) => (options?) => {
    job.clock.now += 2000;
    return command({ ...NOW, ...options });
  };
  return {
    ...memory,
    job,
    offboard: later((options) => close(job, apps, [alice], { mode: "offboard", ...options })),
    contain: later((options) => close(job, apps, [alice], { mode: "contain", ...options })),
    restore: later((options) => restore(job, apps, { people: [alice] }, { rights: true, ...options })),
    revoke: later((options) => revoke(job, apps, { user: alice }, { kinds: ["session", "token"], ...options })),
    verify: later((options) => verify(job, apps, [], { fix: false, record: true, ...options })),
    fix: later((options) => verify(job, apps, [], { fix: true, record: true, ...options })),
    entry: async () => (await job.journal.entries.list("app"))[0],
  };
}

export const failing = (message) => async () => {
  throw new Error(message);
};
