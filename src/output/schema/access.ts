import * as z from "zod";
import type { AcceptResult } from "../../access/accept.ts";
import type { InspectResult, LimitResult } from "../../access/inspect.ts";
import type { LinkedAccount, LinkResult } from "../../access/link.ts";
import type { LeftResult } from "../../access/reopen/plan.ts";
import type { FactorResult, ItemResult, RestoredAccount, RestoreResult } from "../../access/restore.ts";
import type { AppPurge, PurgeResult } from "../../commands/purge/purge.ts";
import type { SourcePurge } from "../../commands/purge/source.ts";
import type { Trimmed } from "../../model/journal.ts";
import type * as Result from "../../model/result.ts";
import {
  acceptanceShape,
  accepted,
  amount,
  flag,
  kind,
  milliseconds,
  object,
  type Shape,
  scrubbed,
  text,
  texts,
  time,
  verdict,
} from "./parts.ts";

const judged = { verdict, verdicts: z.array(verdict), closesAt: time.optional() };

export const account = object<Result.AccountResult>(
  { id: text, name: text, emails: texts, enabled: flag, admin: flag, deleted: flag },
  "account",
);

export const stepShape: Shape<Result.StepResult> = {
  source: text,
  kind,
  enables: flag.optional().describe("The grant that is the enabled flag"),
  rights: texts.optional().describe("Of another grant: the names of the first rights that were found"),
  found: amount,
  removed: amount,
  remaining: amount.nullable().describe("Null when the source could not be read back"),
  cameBack: flag.optional(),
  returned: amount.describe("Written back or minted after the first sweep"),
  revokedAt: time.optional(),
  checkedAt: time.optional(),
};

export const exposureShape: Shape<Result.ExposureResult> = {
  id: text,
  summary: text,
  remedy: text,
  endsAt: time.optional(),
  accepted,
};
const exposures = z.array(object<Result.ExposureResult>(exposureShape, "exposure"));

export const unreadable = object<Result.UnreadableResult>(
  {
    id: text,
    source: text,
    count: amount,
    accepted: amount,
    entries: z.array(z.object({ id: text, cause: text, accepted })),
  },
  "unreadable",
);

export const holdingShape: Shape<Result.HoldingResult> = {
  source: text,
  kind,
  fingerprint: text,
  label: text.optional(),
  client: text.optional().describe("The IP address that the app has noted for it"),
  startedAt: time.optional(),
  lastUsedAt: time.optional(),
  expiresAt: time.optional().describe("If left alone. Missing means never"),
  absoluteAt: time.optional().describe("However much it is used"),
  expired: flag,
  zoneUnknown: flag
    .optional()
    .describe("Its times are stored with no zone, so starts are the earliest reading and ends the latest"),
  signsIn: flag.optional(),
};
const holding = object<Result.HoldingResult>(holdingShape, "holding");

const target = object<Result.TargetResult>(
  {
    ...judged,
    person: text,
    account: account.nullable(),
    owners: z.array(account).optional().describe("With revoke --fingerprint: whose it was"),
    steps: z.array(object<Result.StepResult>(stepShape, "step")),
    holdings: z.array(holding),
    factors: z.array(holding).optional().describe("A contained account's second factors and further addresses"),
    exposures,
    notes: texts,
  },
  "target",
);

const untouched = object<Result.UntouchedResult>({
  person: text,
  why: z.enum(["no-match", "pending", "refused", "skipped", "not-asked"]),
  message: text.optional(),
  exposures,
});

const app = object<Result.AppResult>(
  {
    ...judged,
    app: text,
    targets: z.array(target),
    untouched: z.array(untouched),
    unreadable: z.array(unreadable),
    errors: texts,
    notes: texts,
    searchesBy: z.enum(["name", "address"]).optional().describe("Set where accounts have only one of the two"),
    notInConfig: flag.optional(),
  },
  "app",
);

export const access: Shape<Result.AccessResult> = {
  ...judged,
  run: text.optional(),
  dryRun: flag.optional(),
  people: z.array(object<Result.PersonResult>({ ...judged, person: text, accounts: amount }, "person")),
  apps: z.array(app),
  notCovered: texts.optional().describe("The apps that --app left out"),
  passedOver: exposures.optional().describe("Unknown names, and accounts that are newer than their row in a list"),
  scrubbed,
};

export const inspect: Shape<InspectResult> = {
  ...access,
  limits: z.array(
    object<LimitResult>({ app: text, source: text, idle: milliseconds.optional(), absolute: milliseconds.optional() }),
  ),
};

export const offboard = {
  ...access,
  verdict: verdict.optional().describe("Missing when nobody on the list has left yet"),
  verdicts: z.array(verdict).optional(),
  skipped: z.array(z.object({ person: text, row: amount, leavesOn: text })).optional(),
  contradicted: z
    .array(z.object({ person: text, row: amount, reason: text }))
    .optional()
    .describe("Left open: the list both does and does not say that they have left"),
  staying: amount.optional().describe("How many people the list does not show as leaving"),
};

const item = object<ItemResult>({
  source: text,
  kind: kind.optional(),
  label: text.optional(),
  status: z.enum(["planned", "restored", "withheld", "failed"]),
  cause: text.optional(),
});

export const restore: Shape<RestoreResult> = {
  run: text.optional(),
  dryRun: flag.optional(),
  person: text.describe("people, joined by commas"),
  people: texts,
  left: z
    .array(
      object<LeftResult>({
        app: text,
        person: text,
        why: z.enum(["closed-earlier", "closed-again", "deleted"]),
        message: text,
      }),
    )
    .optional()
    .describe("With --run: the accounts that stay as they are"),
  accounts: z.array(
    object<RestoredAccount>({
      app: text,
      person: text,
      address: text.optional().describe("The address that was confirmed"),
      factors: z
        .array(object<FactorResult>({ ...holdingShape, status: z.enum(["planned", "removed", "kept"]) }))
        .optional(),
      account,
      enabled: flag,
      items: z.array(item),
      swept: amount,
      newPassword: text,
      notes: texts,
    }),
  ),
  errors: z.array(z.object({ app: text, message: text })),
};

const linked = z.array(object<LinkedAccount>({ app: text, id: text, name: text, emails: texts, same: flag }, "linked"));

export const link: Shape<LinkResult> = { run: text.optional(), person: text, links: linked, forgotten: linked };

export const accept: Shape<AcceptResult> = { run: text, id: text, ...acceptanceShape };

const appPurge = object<AppPurge>({
  app: text,
  status: z.enum(["done", "stopped", "refused", "failed"]),
  sources: z.array(
    object<SourcePurge>({ source: text, kind, removed: amount, left: amount.nullable(), leftIsExact: flag }),
  ),
  scrubbed,
  errors: texts,
});

export const purge: Shape<PurgeResult> = {
  run: text.optional(),
  dryRun: flag,
  before: time,
  apps: z.array(appPurge),
  trimmed: object<Trimmed>({ entries: amount, runs: amount, fingerprints: amount }).optional(),
  errors: texts,
};
