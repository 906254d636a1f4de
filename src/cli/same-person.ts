// The question "same person?", after every match and every doubt has been shown.
import type { Ask } from "../access/who/ask.ts";
import { describeFully } from "../model/account.ts";
import { colour } from "../output/colour.ts";
import { plain } from "../output/text.ts";
import type { Terminal } from "./terminal.ts";

export function askSamePerson(terminal: Terminal): Ask {
  return async (plans, questions) => {
    const lines = plans.flatMap(({ name, matches, doubts = [] }) =>
      [
        ...matches.map(({ person, subject }) => `${person} is ${describeFully(subject)}`),
        ...doubts.map(({ summary }) => summary),
      ].map((line) => `${colour.bold(name)}: ${plain(line)}`),
    );
    terminal.show(`${lines.join("\n")}\n`);
    const answers: (boolean | undefined)[] = [];
    for (const { app, person, account } of questions) {
      const message = plain(
        `${describeFully(account)} in ${app} and the ${person} you mean: same person? (y/n, or Enter if unsure)`,
      );
      const validate = (text: string): true | string => /^(y|yes|n|no|)$/i.test(text.trim()) || "Type y or n.";
      const typed = (await terminal.ask(({ input }, output) => input({ message, validate }, output))).trim();
      answers.push(typed === "" ? undefined : /^y/i.test(typed));
    }
    return answers;
  };
}
