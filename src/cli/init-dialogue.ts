// The questions of `init`, on a terminal.
import type { Discovery } from "../commands/init/discover.ts";
import type { Guess } from "../commands/init/draft/guess.ts";
import type { Check, Interview } from "../commands/init/questions.ts";
import type { Computed } from "../kit/found-settings.ts";
import { plain } from "../output/text.ts";
import type { Terminal } from "./terminal.ts";

export class Dialogue implements Interview {
  readonly #terminal: Terminal;

  constructor(terminal: Terminal) {
    this.#terminal = terminal;
  }

  start(check: Check): Promise<string> {
    return this.#until(check, () => this.#text("The app's folder, or the URL of its database:", "."));
  }

  value({ key, reason }: Computed, isSecret: boolean, check?: Check): Promise<string> {
    const message = plain(
      `${reason}. Enter ${key === "database" ? "the database's URL" : `${key}, or nothing for none`}:`,
    );
    return this.#until(check, () =>
      isSecret
        ? this.#terminal.ask(({ password }, context) => password({ message, mask: true }, context))
        : this.#text(message),
    );
  }

  sessions(check: Check): Promise<string> {
    const message = "No table holds sessions. Their folder or Redis URL, or nothing to decide later:";
    return this.#until(check, () => this.#text(message));
  }

  liveFile(files: readonly string[]): Promise<string> {
    const choices = files.map((value) => ({ value, name: plain(value) }));
    return this.#terminal.ask(({ select }, context) =>
      select({ message: "These settings disagree. Which does the running app use?", choices }, context),
    );
  }

  name(usual: string | undefined, problemWith: (name: string) => string | undefined): Promise<string> {
    const validate = (name: string): string | true => problemWith(name) ?? true;
    return this.#terminal.ask(({ input }, context) =>
      input({ message: "A name for the app:", default: usual, validate }, context),
    );
  }

  /** Puts each doubtful guess to the person. */
  async decide(found: Discovery): Promise<Discovery> {
    if (!found.draft) return found;
    const guesses: Guess[] = [];
    const ignore: string[] = [];
    for (const guess of found.draft.guesses) {
      const answer = guess.doubt === undefined ? "map" : await this.#choose(guess);
      if (answer === "ignore") ignore.push(guess.subject);
      else guesses.push(answer === "map" ? { ...guess, doubt: undefined } : guess);
    }
    return { ...found, ignore, draft: { ...found.draft, guesses } };
  }

  #choose({ subject, doubt, write }: Guess): Promise<string> {
    const choices = [
      { value: "later", name: "Decide later; it stays an exposure" },
      ...(write ? [{ value: "map", name: "Map it", description: plain(masked(JSON.stringify(write.value))) }] : []),
      { value: "ignore", name: "Ignore it; it lets nobody in" },
    ];
    return this.#terminal.ask(({ select }, context) =>
      select({ message: plain(`${subject}: ${doubt}.`), choices }, context),
    );
  }

  async #until(check: Check | undefined, ask: () => Promise<string>): Promise<string> {
    for (;;) {
      const answer = await ask();
      const problem = await check?.(answer);
      if (problem === undefined) return answer;
      this.#terminal.show(plain(problem));
    }
  }

  async #text(message: string, usual?: string): Promise<string> {
    const answer = await this.#terminal.ask(({ input }, context) =>
      input({ message, default: usual, transformer: masked }, context),
    );
    return answer.trim();
  }
}

/** Until its @ is typed, a URL's password cannot be told from a port, so both are hidden. */
function masked(text: string): string {
  return text.replace(/(?<=:\/\/[^:/@]*:)[^@/]+|(?<=password=)[^&"]+/gi, (secret) => "*".repeat(secret.length));
}
