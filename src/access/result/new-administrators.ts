// The administrators whom a closed account could have made. No app records who made one, so it goes by when.
import { type Account, describe, latestCreation } from "../../model/account.ts";
import type { App } from "../../model/app.ts";
import type { Env } from "../../model/env.ts";
import type { LeftBehind, Maker, Thing } from "../../model/left-behind.ts";
import { continues, isSerial, type Seen, seenIn, snapshotsFrom } from "../../model/snapshot.ts";
import { iso } from "../../model/time.ts";

export function newAdministrators({ journal }: Env, app: App): LeftBehind {
  return async (makers) => {
    const concerned = makers.filter(({ wasAdmin, theft }) => wasAdmin || theft);
    if (concerned.length === 0) return [];
    const ids = new Set(makers.map(({ subject }) => subject.id));
    const staying = (await app.accounts.admins()).filter(({ id }) => !ids.has(id));
    const stolen = concerned.some(({ theft }) => theft);
    const snapshots = stolen ? await journal.snapshots.list(app.name) : [];
    const wanted = snapshots.length > 0 ? [...ids, ...staying.map(({ id }) => id)] : [];
    const histories = new Map((await journal.histories.list(app.name, wanted)).map((each) => [each.id, each]));

    return concerned.flatMap((maker) => {
      const relevant = maker.theft ? snapshotsFrom(snapshots, maker.lookBackTo) : [];
      const past = ({ id }: Account): Seen[] => seenIn(relevant, histories.get(id));
      // A thief who has made himself an administrator may take that right from his victim.
      const wasAdmin = maker.wasAdmin || past(maker.subject).some(({ state }) => state?.admin);
      if (!wasAdmin && maker.theft !== "dated") return [];
      return staying.flatMap((admin): Thing | [] => {
        const evidence = whyNew(admin, { ...maker, wasAdmin }, past(admin));
        if (!evidence) return [];
        const remedy = "If nobody knows this account, contain it. Otherwise accept this.";
        const name = `administrator ${describe(admin)}`;
        return { maker, code: `new-administrator/${admin.id}`, name, tie: "could-have-made", remedy, ...evidence };
      });
    });
  };
}

/** Undefined where nothing suggests that it is new. */
function whyNew(admin: Account, maker: Maker, past: readonly Seen[]): Pick<Thing, "createdAt" | "risk"> | undefined {
  const isRecent = (latestCreation(admin) ?? -1) >= maker.lookBackTo;
  if (isRecent && isNewer(admin, maker.subject)) return { createdAt: admin.createdAt };

  const without = past.findLast((seen) => !(continues(seen, admin) && seen.state?.admin && seen.state.enabled));
  if (without && without.snapshot.at <= maker.closedAt) {
    return { risk: `It was no active administrator at the review of ${iso(without.snapshot.at).slice(0, 10)}.` };
  }

  const isVouchedFor = past.some(({ snapshot }) => snapshot.at <= maker.lookBackTo) || without !== undefined;
  const hasLowerId = isSerial(admin.id) && Number(admin.id) < Number(maker.subject.id);
  const cannotBeDated = admin.createdAt === undefined && !isVouchedFor && !hasLowerId;
  if (!(maker.theft && maker.wasAdmin && cannotBeDated)) return undefined;
  return { risk: "The app keeps no creation time, and no review is old enough to tell whether it is new." };
}

/** Within one tick of the app's clock, ids that count up give the order. */
function isNewer(account: Account, than: Account): boolean {
  if (account.createdAt === than.createdAt) return !(Number(account.id) < Number(than.id));
  return (account.createdAt ?? 0) > (than.createdAt ?? 0);
}
