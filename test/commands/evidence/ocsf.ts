import * as z from "zod";

// What OCSF 1.5.0 asks of the attributes that sessctl uses. Any other attribute fails, and so must be looked up
// at https://schema.ocsf.io/1.5.0 before it is added here.

const SEVERITIES = { 0: "Unknown", 1: "Informational", 2: "Low", 3: "Medium", 4: "High", 5: "Critical", 6: "Fatal" };
const STATUSES = { 0: "Unknown", 1: "Success", 2: "Failure" };
const ACTIVITIES = { 3001: { 2: "Enable", 5: "Disable", 9: "Lock" }, 3004: {} };

const text = z.string().min(1);
const identified = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z
    .strictObject({ name: text.optional(), uid: text.optional(), ...shape })
    .refine(({ name, uid }) => name ?? uid, "needs a name or a uid");
const user = identified({ domain: text.optional() });
const isCaption = (captions, id, caption) => id === 99 || captions[id] === caption;

const base = {
  time: z.int(),
  category_uid: z.literal(3),
  category_name: z.literal("Identity & Access Management"),
  activity_id: z.int(),
  activity_name: text,
  type_uid: z.int(),
  type_name: text,
  severity_id: z.int(),
  severity: text,
  status_id: z.int(),
  status: text,
  status_code: text.optional(),
  message: text,
  actor: z.strictObject({ app_name: text, user: user.optional() }),
  src_endpoint: identified({}).optional(),
  metadata: z.strictObject({
    version: z.literal("1.5.0"),
    product: identified({ vendor_name: text, version: text }),
    uid: text,
    sequence: z.int(),
    correlation_uid: text,
    event_code: text,
  }),
  unmapped: z.looseObject({}),
};

export const ocsfEvent = z
  .discriminatedUnion("class_uid", [
    z.strictObject({ ...base, class_uid: z.literal(3001), class_name: z.literal("Account Change"), user }),
    z.strictObject({
      ...base,
      class_uid: z.literal(3004),
      class_name: z.literal("Entity Management"),
      entity: identified({ type_id: z.literal(99), type: text }),
    }),
  ])
  .refine((event) => event.type_uid === event.class_uid * 100 + event.activity_id, "type_uid")
  .refine((event) => isCaption(ACTIVITIES[event.class_uid], event.activity_id, event.activity_name), "activity")
  .refine((event) => isCaption(SEVERITIES, event.severity_id, event.severity), "severity")
  .refine((event) => isCaption(STATUSES, event.status_id, event.status), "status");
