// Reads an INI file.
import { readText } from "../../stores/text.ts";
import type { Value } from "./values.ts";

const LINE = /^[ \t]*(?:\[([^\n\]]*)\]|([\w.-]+)[ \t]*[=:][ \t]*(?:"""(.*?)"""|`([^`]*)`|([^\n]*)))/gms;

/** `comment` is what starts one after a value, outside backticks and triple quotes. Programs differ in that. */
export function readIni(file: string, comment: RegExp): Value {
  const top = new Map<string, string | Map<string, string>>();
  let section: Map<string, string> | undefined;
  for (const [, heading, key = "", triple, ticked, rest = ""] of readText(file).matchAll(LINE)) {
    if (heading === undefined) {
      const [plain = ""] = rest.split(comment);
      (section ?? top).set(key, triple ?? ticked ?? plain.trim().replace(/^"([^"]*)"$|^'([^']*)'$/, "$1$2"));
    } else {
      const earlier = top.get(heading);
      section = earlier instanceof Map ? earlier : new Map();
      top.set(heading, section);
    }
  }
  return top;
}
