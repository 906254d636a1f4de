// The completion scripts for bash, zsh and fish.
import type { Command } from "commander";
import { type Choices, type Flag, type Level, levelsOf } from "./model.ts";

export const SHELLS = ["bash", "zsh", "fish"] as const;
export type Shell = (typeof SHELLS)[number];

/** Each script finds the level from the words typed so far, then offers what that level takes. */
export function completionScript(shell: Shell, program: Command): string {
  return { bash, zsh, fish }[shell](levelsOf(program));
}

function quote(text: string): string {
  return `'${text.replaceAll("'", `'"'"'`)}'`;
}

function valued(level: Level): (Flag & { value: Choices })[] {
  return level.flags.flatMap(({ value, ...flag }) => (value ? [{ ...flag, value }] : []));
}

function patterns(level: Level, names: readonly string[]): string[] {
  return names.map((name) => quote(`${level.path} ${name}`));
}

/** The words that lead one level down, and the flags whose next word is a value. */
function steps(levels: readonly Level[]): { down: string[]; values: string[] } {
  return {
    down: levels.slice(1).map(({ path }) => quote(path)),
    values: levels.flatMap((level) => valued(level).flatMap(({ names }) => patterns(level, names))),
  };
}

/** For bash and zsh: leaves the level in $level, followed by the flag if one is waiting for its value. */
function walk(levels: readonly Level[], words: string): string {
  const { down, values } = steps(levels);
  return `  local level=sessctl flag= word
  for word in ${words}; do
    [[ $word == "=" ]] && continue
    if [[ -n $flag ]]; then flag=; continue; fi
    case "$level $word" in
      ${down.join("|")}) level="$level $word" ;;
      ${values.join("|")}) flag=" $word" ;;
    esac
  done`;
}

function cases(levels: readonly Level[], value: (choices: Choices) => string, rest: (level: Level) => string): string {
  const lines = levels.flatMap((level) => [
    ...valued(level).map((flag) => `${patterns(level, flag.names).join("|")}) ${value(flag.value)} ;;`),
    `${quote(level.path)}) ${rest(level)} ;;`,
  ]);
  return `  case "$level$flag" in\n    ${lines.join("\n    ")}\n  esac`;
}

function bash(levels: readonly Level[]): string {
  const offer = ({ words, files }: Choices): string => `words=${quote(words.join(" "))}${files ? " files=1" : ""}`;
  const rest = ({ commands, flags, operands }: Level): string => {
    const words = [...commands.map(({ name }) => name), ...operands.words];
    return `${offer({ ...operands, words })} flags=${quote(flags.flatMap(({ names }) => names).join(" "))}`;
  };
  return `_sessctl() {
  local typed=$2 words= flags= files=
${walk(levels, `"\${COMP_WORDS[@]:1:COMP_CWORD-1}"`)}
${cases(levels, offer, rest)}
  if [[ $typed == -* ]]; then words=$flags; elif [[ -n $files ]]; then compopt -o default; fi
  COMPREPLY=($(compgen -W "$words" -- "$typed"))
}
complete -F _sessctl sessctl
`;
}

function zsh(levels: readonly Level[]): string {
  const list = (entries: readonly string[]): string => `(${entries.map(quote).join(" ")})`;
  const offer = ({ words, files }: Choices): string => `choices=${list(words)}${files ? " files=1" : ""}`;
  const rest = ({ commands, flags, operands }: Level): string => {
    const words = [...commands.map(({ name, description }) => `${name}:${description}`), ...operands.words];
    const described = flags.flatMap(({ names, description }) => names.map((name) => `${name}:${description}`));
    return `${offer({ ...operands, words })} flags=${list(described)}`;
  };
  return `#compdef sessctl
_sessctl() {
  local -a choices flags
  local files=
${walk(levels, `"\${(@)words[2,CURRENT-1]}"`)}
  if [[ $PREFIX == --*=* ]]; then flag=" \${PREFIX%%=*}"; compset -P 1 '*='; fi
${cases(levels, offer, rest)}
  if [[ $PREFIX == -* ]]; then _describe flag flags; return; fi
  _describe word choices && return
  [[ -n $files ]] && _files
}
if [[ $funcstack[1] == _sessctl ]]; then _sessctl "$@"; else compdef _sessctl sessctl; fi
`;
}

function fish(levels: readonly Level[]): string {
  const { down, values } = steps(levels);
  const offer = ({ words, files }: Choices): string =>
    `${files ? "-F" : "-f"}${words.length > 0 ? ` -a ${quote(words.join(" "))}` : ""}`;
  const lines = levels.flatMap(({ path, commands, flags, operands }) =>
    [
      offer(operands),
      ...commands.map(({ name, description }) => `-a ${name} -d ${quote(description)}`),
      ...flags.map(({ names, description, value }) => {
        const spelled = names.map((name) => name.replace(/^--/, "l ").replace(/^-/, "s ")).join(" -");
        return `-${spelled} -d ${quote(description)}${value ? ` -r ${offer(value)}` : ""}`;
      }),
    ].map((rest) => `complete -c sessctl -n '__sessctl_at ${path}' ${rest}`),
  );
  return `function __sessctl_at
    set -l level sessctl
    set -l value false
    for word in (commandline -opc)[2..-1]
        if $value
            set value false
            continue
        end
        switch "$level $word"
            case ${down.join(" ")}
                set level "$level $word"
            case ${values.join(" ")}
                set value true
        end
    end
    test "$level" = "$argv"
end
${lines.join("\n")}
`;
}
