// The JSON Schemas of the config and of a profile file.
import * as z from "zod";
import { profileFileSchema } from "../kit/data/schema.ts";
import { notifySchema } from "./notify.ts";
import { probeSchema } from "./probe.ts";
import { shippedProfiles } from "./profiles.ts";
import { appSchema, configSchema, profileSchema } from "./schema.ts";

/** For editors. The build writes it from the schemas that check the config, so the two cannot differ. */
export async function configJsonSchema(): Promise<object> {
  const apps = (await shippedProfiles()).map((profile) => {
    const app = appSchema(profile) as z.ZodType as z.ZodObject;
    const then = convert(app.extend({ probe: probeSchema.optional() }));
    return { if: { properties: { profile: { const: profile.name } }, required: ["profile"] }, then };
  });
  const config = convert(configSchema.extend({ notify: notifySchema.optional() }));
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "sessctl.yaml",
    ...config,
    properties: {
      ...config.properties,
      apps: {
        ...Object(config.properties?.apps),
        minProperties: 1,
        // With `if`, an editor reports only the mistakes under the app's own profile.
        additionalProperties: { ...convert(profileSchema), allOf: apps },
      },
    },
  };
}

/** For the editor of a profile file, where a placeholder may stand for a value. */
export function profileJsonSchema(): object {
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "A sessctl profile",
    ...convert(profileFileSchema, "\\{"),
  };
}

function convert(schema: z.ZodType, reference = "\\$\\{"): z.core.JSONSchema.BaseSchema {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, {
    target: "draft-7",
    io: "input",
    override({ jsonSchema }) {
      // An editor sees references as they are written, not what they stand for.
      if (jsonSchema.pattern) jsonSchema.pattern += `|${reference}`;
      delete jsonSchema.format;
    },
  });
  return converted;
}
