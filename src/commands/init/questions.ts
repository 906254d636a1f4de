// Settles what an app's files leave open: from the variables of this process, or else by asking.
import { wording } from "../../config/problems.ts";
import type { LoadedProfile } from "../../config/profiles.ts";
import type { Computed, FoundSettings } from "../../kit/found-settings.ts";
import { secretOptions } from "../../kit/options.ts";
import type { Options } from "../../kit/recogniser.ts";
import { Refusal } from "../../model/errors.ts";
import type { Json } from "../../model/holding.ts";

/** What the operator said. It wins over what is read, and may hold `${…}` references. Empty means "none". */
export interface Answers {
  readonly database?: string;
  readonly sessions?: string;
  readonly options: Options;
}

/** Says what is wrong with an answer, if anything is. */
export type Check = (answer: string) => Promise<string | undefined>;

/** Questions for a person at a terminal. One with a `check` is repeated until the answer passes. */
export interface Interview {
  value(computed: Computed, isSecret: boolean, check?: Check): Promise<string>;
  sessions(check: Check): Promise<string>;
  /** Which of these files the running app uses. */
  liveFile(files: readonly string[]): Promise<string>;
}

type StoreKey = "database" | "sessions";

interface Asking {
  readonly profile?: LoadedProfile;
  readonly interview?: Interview;
  checkStore(key: StoreKey): Check;
}

function isStore(key: string): key is StoreKey {
  return key === "database" || key === "sessions";
}

function answerTo(answers: Answers, key: string): Json | undefined {
  return isStore(key) ? answers[key] : answers.options[key];
}

function withAnswer(answers: Answers, key: string, value: Json): Answers {
  return isStore(key) ? { ...answers, [key]: value } : { ...answers, options: { ...answers.options, [key]: value } };
}

/** Adds those of the `wanted` values that a reading with this process's variables settles. */
export function withShellValues(answers: Answers, wanted: readonly string[], inShell: FoundSettings): Answers {
  const read = { ...inShell, options: { ...inShell.options, ...inShell.secrets } };
  const isSettled = (key: string): boolean => !inShell.computed.some((each) => each.key === key);
  return wanted
    .filter((key) => answerTo(answers, key) === undefined && isSettled(key))
    .reduce((all, key) => withAnswer(all, key, answerTo(read, key) ?? ""), answers);
}

/** Asks for each computed value that bears on a verdict, given the answers so far. */
export async function settle(given: Answers, found: FoundSettings | undefined, asking: Asking): Promise<Answers> {
  const { profile, interview } = asking;
  const { questions = {} } = profile?.recognise ?? {};
  const openIn = (answers: Answers): Computed[] => {
    const known = { ...found?.options, ...found?.secrets, ...answers.options };
    const matters = (key: string): boolean => questions[key]?.when?.(known, found?.backends ?? []) ?? true;
    return found?.computed.filter(({ key }) => answerTo(answers, key) === undefined && matters(key)) ?? [];
  };
  let answers = { ...given, options: withUnits(given.options, profile) };
  for (let [next] = openIn(answers); next; [next] = openIn(answers)) {
    if (!interview) {
      const lines = openIn(answers).map(
        ({ key, reason }) => `  ${reason}: add ${isStore(key) ? `--${key} ` : `--option ${key}=`}VALUE`,
      );
      throw new Refusal([`${found?.file} does not settle everything. An empty VALUE means none.`, ...lines].join("\n"));
    }
    const { key } = next;
    const meaningOf = (text: string): Json => withUnits({ [key]: optionValue(text) }, profile)[key] ?? "";
    const checkOption: Check = async (text) => {
      if (text === "" || text.includes("${")) return undefined;
      return profile?.options.shape[key]?.safeParse(meaningOf(text), { error: wording }).error?.issues[0]?.message;
    };
    const isSecret = profile !== undefined && secretOptions(profile.options).includes(key);
    const answer = await interview.value(next, isSecret, isStore(key) ? asking.checkStore(key) : checkOption);
    answers = withAnswer(answers, key, isStore(key) ? answer : meaningOf(answer));
  }
  return answers;
}

/** A bare number is in the unit of the app's own setting. */
function withUnits(options: Options, profile: LoadedProfile | undefined): Options {
  const entries = Object.entries(options).map(([key, value]) => {
    const unit = profile?.recognise?.questions?.[key]?.unit;
    return [key, unit && typeof value === "number" ? `${value}${unit}` : value];
  });
  return Object.fromEntries(entries);
}

/** A number, true, false and a JSON list are taken as such. Anything else is text. */
export function optionValue(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
