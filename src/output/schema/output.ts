import * as z from "zod";
import { changesResult, reviewResult } from "../../commands/review/result.ts";
import { whoseSchema } from "../../commands/whose/result.ts";
import { accept, access, inspect, link, offboard, purge, restore } from "./access.ts";
import { checklist, clock, demo, doctor, init, probe } from "./checks.ts";
import { audit, log, logVerify, report } from "./evidence.ts";
import { text } from "./parts.ts";
import { profileList, profileShow, profileTest } from "./profile.ts";

const RESULTS: Readonly<Record<string, z.ZodRawShape>> = {
  init,
  doctor,
  inspect,
  offboard,
  contain: { ...access, changes: changesResult.optional().describe("With --since") },
  revoke: access,
  whose: { ...whoseSchema.shape, run: text.optional(), revocation: z.object(access).optional() },
  verify: access,
  restore,
  link,
  accept,
  purge,
  clock,
  audit,
  review: reviewResult.shape,
  changes: changesResult.shape,
  probe,
  checklist,
  log,
  "log verify": logVerify,
  report,
  "profile list": profileList,
  "profile show": profileShow,
  "profile test": profileTest,
  demo,
  completion: { shell: text, script: text },
};

const schema = z.literal(1);

const output = z
  .union([
    ...Object.entries(RESULTS).map(([command, shape]) =>
      z.object({ schema, command: z.literal(command), ...shape }).meta({ id: command.replace(" ", "-") }),
    ),
    z
      .object({
        schema,
        command: text,
        verdict: z.literal("unknown").optional(),
        error: z.object({ status: z.literal([2, 3]), message: text }),
      })
      .meta({ id: "failure" }),
  ])
  .meta({ title: "sessctl --json", description: "What a command prints with --json. Later releases may add fields." });

/**
 * The source of docs/output.schema.json. That allows unknown fields, so that a kept copy outlives an upgrade;
 * `strict` is for proving that none is undescribed.
 */
export function outputJsonSchema({ strict = false } = {}): object {
  return z.toJSONSchema(output, {
    io: strict ? "output" : "input",
    override({ jsonSchema }) {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
}
