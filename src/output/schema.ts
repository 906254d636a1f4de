// The JSON Schema of what every command prints with --json.
import * as z from "zod";
import { accept, inspect, link, offboard, restore } from "../access/results.ts";
import { audit } from "../commands/audit/result.ts";
import { checklist } from "../commands/checklist/result.ts";
import { clock } from "../commands/clock/result.ts";
import { demo } from "../commands/demo/result.ts";
import { doctor } from "../commands/doctor/result.ts";
import { log, logVerify, report } from "../commands/evidence/result.ts";
import { init } from "../commands/init/result.ts";
import { probe } from "../commands/probe/result.ts";
import { profileList, profileShow, profileTest } from "../commands/profile/result.ts";
import { purge } from "../commands/purge/result.ts";
import { changesResult, reviewResult } from "../commands/review/result.ts";
import { whoseSchema } from "../commands/whose/result.ts";
import { access } from "../model/result.ts";
import { text } from "../model/schema.ts";

const RESULTS: Readonly<Record<string, z.ZodObject>> = {
  init,
  doctor,
  inspect,
  offboard,
  contain: access.extend({ changes: changesResult.optional().describe("With --since") }),
  revoke: access,
  whose: whoseSchema.extend({ run: text.optional(), revocation: access.optional() }),
  verify: access,
  restore,
  link,
  accept,
  purge,
  clock,
  audit,
  review: reviewResult,
  changes: changesResult,
  probe,
  checklist,
  log,
  "log verify": logVerify,
  report,
  "profile list": profileList,
  "profile show": profileShow,
  "profile test": profileTest,
  demo,
  completion: z.object({ shell: text, script: text }),
};

const schema = z.literal(1);

const output = z
  .union([
    ...Object.entries(RESULTS).map(([command, { shape }]) =>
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
