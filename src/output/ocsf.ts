// The audit log as OCSF events.
import manifest from "../../package.json" with { type: "json" };
import type { EntryResult } from "../commands/evidence/result.ts";
import { sentenceOf } from "./log.ts";

const OCSF_VERSION = "1.5.0";

/** An enum's id and its caption. */
type Choice = readonly [id: number, name: string];

const ACCOUNT_CHANGE: Choice = [3001, "Account Change"];
const ENTITY_MANAGEMENT: Choice = [3004, "Entity Management"];
const OTHER = 99;

/** An entry about one person is an Account Change. Any other is Entity Management of a run, an app or a finding. */
export function ocsfEvent(entry: EntryResult): object {
  const { seq, at, run, event, app, operator, host, reason, ticket, data, hash } = entry;
  const user = userOf(entry);
  const [classId, className] = user ? ACCOUNT_CHANGE : ENTITY_MANAGEMENT;
  const [activityId, activity] = activityOf(entry);
  const [statusId, status] = statusOf(entry);
  const [severityId, severity] = status === "Failure" ? [3, "Medium"] : [1, "Informational"];
  return {
    time: Date.parse(at),
    category_uid: 3,
    category_name: "Identity & Access Management",
    class_uid: classId,
    class_name: className,
    activity_id: activityId,
    activity_name: activity,
    type_uid: classId * 100 + activityId,
    type_name: `${className}: ${activityId === OTHER ? "Other" : activity}`,
    severity_id: severityId,
    severity,
    status_id: statusId,
    status,
    status_code: data.verdict,
    message: sentenceOf(entry),
    ...(user ? { user } : { entity: { type_id: OTHER, ...entityOf(entry) } }),
    actor: { app_name: "sessctl", user: operator === undefined ? undefined : { name: operator } },
    src_endpoint: host === undefined ? undefined : { name: host },
    metadata: {
      version: OCSF_VERSION,
      product: { name: "sessctl", vendor_name: "sessctl", version: manifest.version },
      uid: hash,
      sequence: seq,
      correlation_uid: run,
      event_code: event,
    },
    unmapped: { app, command: data.command ?? data.mode, reason: data.reason ?? reason, ticket, removed: data.removed },
  };
}

function userOf({ event, app, person, data: { account } }: EntryResult): object | undefined {
  // `revoke --all` logs its outcome with no account.
  if (!event.startsWith("account.") || account === null) return undefined;
  return { name: account?.name ?? person, uid: account?.id, domain: app };
}

function entityOf({ event, run, app, data }: EntryResult): object {
  if (event === "finding.accepted") return { type: "Finding", uid: data.id };
  return app === undefined ? { type: "Run", uid: run, name: data.command } : { type: "App", name: app };
}

function activityOf({ event, data: { command, account, removed = 0 } }: EntryResult): Choice {
  if (event === "account.restored") return [2, "Enable"];
  if (event === "account.checked" && account) {
    if (command === "contain") return [9, "Lock"];
    if (command === "offboard" || (command === "verify" && removed > 0)) return [5, "Disable"];
  }
  return [OTHER, event];
}

function statusOf({ event, data: { verdict, enabled } }: EntryResult): Choice {
  if (verdict === "closing") return [OTHER, verdict];
  if (verdict === "unknown" || event === "account.pending") return [0, "Unknown"];
  const failed =
    ["open", "fail", "refused"].includes(verdict ?? "") || event === "account.refused" || enabled === false;
  return failed ? [2, "Failure"] : [1, "Success"];
}
