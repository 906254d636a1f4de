import { findModels, type Recogniser, recogniseNaming } from "../../kit/index.ts";
import { optionsSchema, SHAPES } from "./schema.ts";
import { knowsBackend, readSettings } from "./settings.ts";

export const recogniser: Recogniser = {
  readSettings,
  addsToUsual: true,
  optional: ["strategy", "emailSignIn", "emailLinking"],
  knowsBackend,

  readSchema: (database, { known }) => recogniseNaming(database, "account", SHAPES.account, known),

  async deciding(database, { known }) {
    const { verificationToken } = await findModels(database, SHAPES, optionsSchema.parse(known));
    return ["strategy", ...(verificationToken ? ["emailSignIn"] : []), "emailLinking"];
  },
};
