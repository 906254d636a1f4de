import { findModels, recogniseNaming } from "../../kit/naming/models.ts";
import type { Recogniser } from "../../kit/recogniser.ts";
import { optionsSchema, SHAPES } from "./schema.ts";
import { knowsBackend, readSettings } from "./settings.ts";

export const recogniser: Recogniser = {
  readSettings,
  addsToUsual: true,
  optional: ["strategy", "emailSignIn", "emailLinking"],
  knowsBackend,

  readSchema: (database, { known }) => recogniseNaming(database, "account", SHAPES.account, known),

  async undeclared(database, { known }) {
    const { verificationToken } = await findModels(database, SHAPES, optionsSchema.parse(known));
    const wanted = ["strategy", ...(verificationToken ? ["emailSignIn"] : []), "emailLinking"];
    return wanted.filter((option) => known[option] === undefined);
  },
};
