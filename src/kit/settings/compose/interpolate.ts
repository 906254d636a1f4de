// Fills in the variables in a compose file's values, and in those of its env files.
import { readEnv } from "../env.ts";
import type { Variables } from "../runtime.ts";
import { COMPUTED, textOf, type Value } from "../values.ts";

/** Stands in a text for a variable that only the shell which started the containers had. */
export const UNKNOWN = "\0";
const MOST_CHARACTERS = 65_536;
const REFERENCE = /\$\$|\$([a-z_]\w*)|\$\{(\w+)(?:(:?)([-?+])((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*))?\}/gi;

export function interpolate(text: string, variables: Variables): string {
  const filled = text.replace(REFERENCE, (_all, bare, braced, colon, operator, word) => {
    if ((bare ?? braced) === undefined) return "$";
    const value = variables.get(bare ?? braced);
    const isSet = value !== undefined && !(colon && value === "");
    if (operator === "+") return isSet ? interpolate(word, variables) : "";
    if (operator === "-" && !isSet) return interpolate(word, variables);
    return textOf(value) ?? UNKNOWN;
  });
  return filled.length > MOST_CHARACTERS ? UNKNOWN : filled;
}

export function settled(text: string): Value {
  return text.includes(UNKNOWN) ? COMPUTED : text;
}

/** `outer` has the variables that the file's values may refer to, besides its own. */
export function readComposeEnv(file: string, outer: Variables): Variables {
  return readEnv(file, /\s#/, (text, own) =>
    text.includes("$") ? settled(interpolate(text, new Map([...outer, ...own]))) : text,
  );
}
