// Fills a checklist's variables in, so that a value stays one argument.
import { basename } from "node:path";
import { Refusal } from "../../model/errors.ts";

export type Variables = ReadonlyMap<string, string>;

const PLACEHOLDER = /\{\{\s*(\w+)\s*\}\}/g;

/** Programs that give their arguments to a shell, here or on another host. */
const SHELL = /^((ba|da|a|k|mk|z|c|tc|fi|pw|s|r)?sh|powershell|cmd|su|runuser|flock|watch)(\.exe)?$/i;
const INERT_IN_A_SHELL = /^[\p{L}\p{N}_@.:/+-]+$/u;

export function variablesIn(template: string): string[] {
  return [...template.matchAll(PLACEHOLDER)].map(([, name = ""]) => name);
}

/** One pass, so that a value is never searched for more placeholders. */
export function fill(template: string, variables: Variables): string {
  return template.replace(PLACEHOLDER, (whole, name: string) => variables.get(name) ?? whole);
}

/** Fills a command. A value stays inside one argument, and cannot become the program or a flag. */
export function fillArguments(templates: readonly string[], variables: Variables): string[] {
  return templates.map((template, index) => {
    const [name] = variablesIn(template);
    if (name === undefined) return template;
    if (index === 0) throw new Refusal(`{{${name}}} cannot name the command`);
    const filled = fill(template, variables);
    const fixedStart = template.slice(0, template.search(PLACEHOLDER));
    if (filled.startsWith("-") && !/^-[^=]+=/.test(fixedStart)) {
      const cure = fixedStart === "" ? "its value starts with a dash" : "it is part of a flag's name";
      throw new Refusal(`{{${name}}} would be read as a flag: ${cure}. The form --option={{${name}}} is safe`);
    }
    return filled;
  });
}

/** sessctl starts no shell, but a step may. Then only values that mean nothing to a shell are let through. */
export function refuseShellWords(templates: readonly string[], variables: Variables): void {
  const shell = templates.findIndex((word) => SHELL.test(basename(word)));
  if (shell < 0) return;
  for (const name of templates.slice(shell).flatMap(variablesIn)) {
    const value = variables.get(name) ?? "";
    if (INERT_IN_A_SHELL.test(value) && !value.startsWith("-")) continue;
    throw new Refusal(
      `${templates[shell]} could let a shell interpret the value of {{${name}}}. ` +
        `Have a script read "$${environmentName(name)}" instead`,
    );
  }
}

export function environmentOf(variables: Variables): Record<string, string> {
  return Object.fromEntries([...variables].map(([name, value]) => [environmentName(name), value]));
}

function environmentName(name: string): string {
  return `SESSCTL_VAR_${name.toUpperCase()}`;
}
