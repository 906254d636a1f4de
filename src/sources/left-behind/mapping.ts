// How a profile or a config describes one kind of thing that people leave behind.
import * as z from "zod";
import { nameSchema, parentSchema, sourceSchema, throughSchema, timeSchema, whereSchema } from "../mapping.ts";

const route = z.strictObject({
  field: nameSchema.describe("A column of the thing"),
  through: z
    .array(throughSchema)
    .optional()
    .describe("Tables that lead from the field to an account's id; without them, the field is that id"),
});
const routes = z.array(route).min(1);

export const leftBehindSchema = z
  .strictObject({
    table: nameSchema,
    optional: sourceSchema.shape.optional,
    when: sourceSchema.shape.when,
    what: nameSchema.describe("What one row is, such as: deploy key"),
    id: nameSchema
      .optional()
      .describe("Shown in the exposure's id, so never a secret; by default, from the table's key"),
    where: whereSchema.optional(),
    except: whereSchema.optional().describe("Leaves out the rows that have all of these values"),
    label: nameSchema.optional().describe("Shown to people, so never a secret. Of a URL, only the host is shown"),
    on: z.array(parentSchema).optional().describe("What it belongs to, named by the first of these that has a row"),
    created: timeSchema.optional(),
    changed: timeSchema.optional().describe("A thing unchanged since before an account existed is not its work"),
    expires: timeSchema.optional(),
    madeWith: z
      .strictObject({ table: nameSchema, same: z.array(nameSchema), created: timeSchema })
      .optional()
      .describe(
        "The shared secret that makes such things: the newest earlier row with the same values in these columns",
      ),
    maker: z.union([nameSchema, routes]).optional().describe("The column with the id of the account that made it"),
    admins: z.boolean().optional().describe("Any administrator could have made it"),
    managers: routes.optional().describe("Who else could have made it. Rights that sessctl deleted still count"),
    onlyOwner: route.optional().describe("Who owns it. It is named when no other enabled account does"),
    risk: nameSchema.optional().describe("A sentence on what it can still do"),
    remedy: nameSchema,
  })
  .refine(
    ({ maker, admins, managers, onlyOwner }) => maker || admins || managers || onlyOwner,
    "expected at least one of maker, admins, managers and onlyOwner",
  );

export type LeftBehindMapping = z.infer<typeof leftBehindSchema>;
export type Route = z.infer<typeof route>;
