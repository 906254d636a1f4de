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
  const env = memoryJob();
  const memory = memoryApp();
  const apps = [memory.handle];
  const malice = memory.heldBy("21");
  onTestFinished(() => expect(memory.heldBy("21")).toEqual(malice));
  const later = (command) => (options?) => {
    env.clock.now += 2000;
    return command({ ...NOW, ...options });
  };
  return {
    ...memory,
    env,
    offboard: later((options) => close(env, apps, [alice], { mode: "offboard", ...options })),
    contain: later((options) => close(env, apps, [alice], { mode: "contain", ...options })),
    restore: later((options) => restore(env, apps, { people: [alice] }, { rights: true, ...options })),
    revoke: later((options) => revoke(env, apps, { user: alice }, { kinds: ["session", "token"], ...options })),
    verify: later((options) => verify(env, apps, [], { fix: false, record: true, ...options })),
    fix: later((options) => verify(env, apps, [], { fix: true, record: true, ...options })),
    entry: async () => (await env.journal.entries.list("app"))[0],
  };
}

export const failing = (message) => async () => {
  throw new Error(message);
};
