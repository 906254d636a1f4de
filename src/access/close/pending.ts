// The names that an app has yet to be asked about, because it did not answer or the run did not get that far.
import { fold } from "../../model/account.ts";
import { type Env, log, type RunEnv } from "../../model/env.ts";
import type { Mode, Pending, Person } from "../../model/journal.ts";
import type { Planning } from "../who/plan.ts";

/** Written before any edit, so that `verify --fix` can finish in an app that this run never reaches. */
export async function leavePending(
  env: RunEnv,
  plannings: readonly Planning[],
  people: readonly Person[],
  { mode, force }: Pick<Pending, "mode" | "force">,
): Promise<void> {
  await env.journal.write(async (journal) => {
    const byApp = await journal.pending.byScope(plannings.map(({ handle }) => handle.name));
    for (const { handle, plan } of plannings) {
      const earlier = byApp.get(handle.name) ?? [];
      const offboarding = new Set(
        earlier.filter((each) => each.mode === "offboard").map((each) => fold(each.person.name)),
      );
      for (const person of people) {
        const key = fold(person.name);
        const pending = {
          app: handle.name,
          person,
          mode: offboarding.has(key) ? "offboard" : mode,
          force,
          since: env.now(),
        };
        await journal.pending.put(handle.name, key, pending);
        if (!plan?.app)
          await log(journal, env, { event: "account.pending", app: handle.name, person: person.name, data: { mode } });
      }
    }
  });
}

/** A name that another run has left since `asOf` is a later decision, and stays. */
export async function dropPending(
  env: Env,
  app: string,
  people: readonly Person[],
  done: Mode,
  asOf = Infinity,
): Promise<void> {
  const names = new Set(people.map(({ name }) => fold(name)));
  if (names.size === 0) return;
  await env.journal.write(
    async (journal) => {
      for (const { person, mode, since } of await journal.pending.list(app)) {
        const key = fold(person.name);
        const isDone = done === "offboard" || mode === done;
        if (names.has(key) && isDone && since <= asOf) await journal.pending.drop(app, key);
      }
    },
    { shared: true },
  );
}
