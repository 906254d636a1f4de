// The result of `demo`.
import * as z from "zod";
import { access, verdict } from "../../model/result.ts";
import { flag, type Infer, text } from "../../model/schema.ts";

/** One way into the portal, and the reply that it just got. */
const attempt = z.object({ way: text, request: text, status: z.int(), getsIn: flag }).meta({ id: "attempt" });
export type Attempt = Infer<typeof attempt>;

export const demo = z.object({
  /** From the requests, not from the stores: closed when every one of alice's was refused. */
  verdict,
  url: text,
  /** alice's requests after `SWITCH_OFF`. */
  switchedOff: z.array(attempt),
  offboard: z.object({ schema: z.literal(1).optional(), command: text.optional(), ...access.shape }),
  /** alice's requests after `OFFBOARD`. */
  offboarded: z.array(attempt),
  /** malice's requests after it. */
  bystander: z.array(attempt),
  kept: text.optional(),
});
export type Story = Infer<typeof demo>;
