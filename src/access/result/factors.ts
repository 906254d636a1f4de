// Second factors and further addresses, which closing leaves in place.
import { Subjects } from "../../model/account.ts";
import type { App, Source } from "../../model/app.ts";
import type { Env } from "../../model/env.ts";
import { messageOf } from "../../model/errors.ts";
import { type Exposure, isFactor } from "../../model/holding.ts";
import type { HoldingResult } from "../../model/result.ts";
import { readSource } from "../close/scan.ts";
import { type AccountTarget, type Check, subjectsOf } from "../who/target.ts";
import { holdingResult } from "./holdings.ts";

export interface Factors {
  /** By account id. */
  readonly held: ReadonlyMap<string, readonly HoldingResult[]>;
  readonly errors: readonly string[];
}

/** One scan of each source for all of the accounts. */
export async function factorsOf(
  env: Env,
  app: App,
  targets: readonly AccountTarget[],
  isWanted = ({ kind }: Source): boolean => isFactor(kind),
): Promise<Factors> {
  const held = new Map<string, HoldingResult[]>();
  const errors: string[] = [];
  const subjects = Subjects.of(subjectsOf(targets));
  if (!subjects) return { held, errors };
  for (const source of app.sources.filter(isWanted)) {
    const { error } = await readSource(env, app, source, subjects, async (batch) => {
      for (const found of batch) {
        for (const { id } of subjects.owning(found.holding.owners)) {
          held.set(id, [...(held.get(id) ?? []), holdingResult(source, found, env.now())]);
        }
      }
    });
    if (error) errors.push(`${source.name}: ${messageOf(error)}`);
  }
  return { held, errors };
}

/** They open no closed account, so a failure to list them leaves the verdict alone. */
export function unlistedNotes({ errors }: Factors): string[] {
  return errors.map((error) => `Second factors or further addresses could not be listed: ${error}`);
}

/** Where nothing disables an account, replacing its address is what closes "forgot password". A further one undoes that. */
export function openAddresses(env: Env, app: App, targets: readonly AccountTarget[]): Check {
  return async function* () {
    if (app.sources.some(({ enables }) => enables)) return;
    const { held, errors } = await factorsOf(env, app, targets, ({ kind }) => kind === "further-address");
    for (const target of targets) {
      const own = held.get(target.subject.id);
      if (own) yield [target, [furtherAddresses(own)]];
    }
    if (errors.length > 0) throw new Error(errors.join("; "));
  };
}

function furtherAddresses(held: readonly HoldingResult[]): Exposure {
  const list = held.map(({ label, source }) => label ?? source).join(", ");
  return {
    code: "further-addresses",
    summary: `Nothing marks the account as disabled, so "forgot password" may work through a further address: ${list}.`,
    remedy: "Delete the address in the app, or accept this if the app never mails a link to it.",
  };
}
