// The options that say what is inside a session.
import * as z from "zod";
import { type OwnerMapping, ownersOf, sourceSchema } from "../sources/mapping.ts";

const { owner, started, lastUsed } = sourceSchema.shape;

/** For session engines that leave a session's content to the app: where in it the app keeps what sessctl needs. */
export const contentOptions = z.strictObject({
  // With a wrong guess every session would look anonymous, and the account closed. So there is no default.
  owner: owner
    .refine((given) => ownersOf({ owner: given }).every(isDirect), "expected no through inside a session")
    .describe("The path to the account's id in a session, such as passport.user or user_id"),
  started: started.describe("The app's own time of login in a session, and its absolute limit"),
  lastUsed: lastUsed.describe("The app's own time of the last request in a session, and its idle limit"),
});

function isDirect({ through }: OwnerMapping): boolean {
  return through === undefined;
}
