// Reads the lines of Redis's ACL LIST.

/**
 * A user has no id but its name. A closed one gets this selector, which allows no command. It outlasts `on` and a new
 * password, and a later user of the same name lacks it.
 */
export const MARK = "(~sessctl:closed resetchannels -@all)";

const FLAGS = ["on", "off", "sanitize-payload", "skip-sanitize-payload"];
const NO_RIGHTS = ["resetchannels", "-@all"];

export interface AclUser {
  readonly name: string;
  readonly isOn: boolean;
  readonly isMarked: boolean;
  /** Unsalted hashes, each after a #, or the word nopass. */
  readonly passwords: readonly string[];
  /** The rules for keys, channels and commands, in order. Empty if they allow nothing. */
  readonly rules: readonly string[];
  /** Without the mark. */
  readonly selectors: readonly string[];
}

/** No name or pattern can hold a space, and only a selector begins with a bracket. */
export function parseUser(line: string): AclUser {
  const [base = "", ...selectors] = line.split(/ (?=\()/);
  const [, name = "", ...words] = base.split(" ");
  const isPassword = (word: string): boolean => word.startsWith("#") || word === "nopass";
  const rules = words.filter((word) => !FLAGS.includes(word) && !isPassword(word));
  return {
    name,
    isOn: words.includes("on"),
    isMarked: selectors.some(isMark),
    passwords: words.filter(isPassword),
    rules: rules.every((rule) => NO_RIGHTS.includes(rule)) ? [] : rules,
    selectors: selectors.filter((selector) => !isMark(selector)),
  };
}

function isMark(selector: string): boolean {
  return selector === MARK;
}

/** Whoever may run ACL SETUSER can give themselves anything. Of the rules that bear on it, the last decides. */
export function isAdmin({ rules, selectors }: AclUser): boolean {
  return [rules, ...selectors.map((selector) => selector.slice(1, -1).split(" "))].some((words) =>
    words.findLast((word) => /^[+-](@all|@admin|@dangerous|@slow|acl|acl\|setuser)$/.test(word))?.startsWith("+"),
  );
}
