import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";

/** Gives the function that lists how a command's output departs from the schema. */
export function outputChecker(schema): (output: { command: string; error?: object }) => string[] {
  // Each test file pays for this, so only the commands that it runs are compiled. One test checks the whole schema.
  const options = { allowUnionTypes: true, meta: false, validateSchema: false, code: { optimize: false } };
  const ajv = addFormats(new Ajv2020(options)).addSchema({ $defs: schema.$defs }, "output");
  return (output) => {
    // The command's own part says what is wrong, where the whole would list every other command's fields too.
    const validate = ajv.getSchema(`output#/$defs/${output.error ? "failure" : output.command.replace(" ", "-")}`);
    if (!validate) return [`the schema has no command "${output.command}"`];
    return validate(output)
      ? []
      : validate.errors.map((each) => `${each.instancePath} ${each.message} ${JSON.stringify(each.params)}`);
  };
}
