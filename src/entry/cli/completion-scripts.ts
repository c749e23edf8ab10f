// Each script walks the typed words down one table. A key is a command's words, or those and a flag that takes a value.
import type { Flag } from "./flags.ts";

type Command = [words: string[], flags: Flag[]];
type Table = [key: string, words: string][];

function wordsAfter(commands: Command[]): Table {
  const table = new Map<string, Set<string>>();
  const offer = (key: string[], words: string[]): void => {
    table.set(key.join(" "), new Set([...(table.get(key.join(" ")) ?? []), ...words]));
  };
  for (const [words, flags] of commands) {
    const path = ["rutter", ...words];
    for (let depth = 1; depth < path.length; depth++) offer(path.slice(0, depth), path.slice(depth, depth + 1));
    offer(path, ["--project", "--json", "--help"]);
    for (const { name, positional, choices } of flags) {
      offer(path, positional ? (choices ?? []) : [`--${name}`]);
      if (choices && !positional) offer([...path, `--${name}`], choices);
    }
  }
  offer(["rutter"], ["--project", "--json", "--help", "--version"]);
  return [...table].map(([key, words]) => [key, [...words].join(" ")]);
}

/** A `case`, since the bash that comes with macOS has no associative arrays. */
const lookUp = (table: Table): string => `_rutter_after() {
  case $1 in
${table.map(([key, words]) => `    '${key}') offered='${words}' ;;`).join("\n")}
    *) return 1 ;;
  esac
}

# Sets \`offered\` from the word being typed and those before it. Flags are offered once a dash is typed.
_rutter_offer() {
  local typed=$1 key=rutter word last=
  shift
  for word in "$@"; do
    case $word in
      --) offered=; return ;;
      -*) ;;
      *) _rutter_after "$key $word" && key="$key $word" ;;
    esac
    last=$word
  done
  case $last in
    --project) offered=; return ;;
    --*) _rutter_after "$key $last" && return ;;
  esac
  _rutter_after "$key"
  case $typed in -*) ;; *) offered=$(printf '%s\\n' "$offered" | tr ' ' '\\n' | sed '/^-/d') ;; esac
}`;

const bash = (table: Table): string => `# shellcheck shell=bash
${lookUp(table)}

_rutter() {
  local offered typed=\${COMP_WORDS[COMP_CWORD]}
  _rutter_offer "$typed" "\${COMP_WORDS[@]:1:COMP_CWORD-1}"
  # shellcheck disable=SC2207
  COMPREPLY=($(compgen -W "$offered" -- "$typed"))
}

complete -o default -F _rutter rutter`;

const zsh = (table: Table): string => `#compdef rutter
${lookUp(table)}

_rutter() {
  local offered
  _rutter_offer "$PREFIX" "\${(@)words[2,CURRENT-1]}"
  compadd -- \${=offered} || _files
}

if [[ $funcstack[1] == _rutter ]]; then _rutter "$@"; else compdef _rutter rutter; fi`;

const fish = (table: Table): string => `function __rutter_after
    switch $argv[1]
${table.map(([key, words]) => `        case '${key}'\n            printf '%s\\n' ${words}`).join("\n")}
        case '*'
            return 1
    end
end

function __rutter_offer
    set -l key rutter
    set -l before (commandline -opc)
    set -e before[1]
    contains -- -- $before; and return 1
    for word in $before
        not string match -q -- '-*' $word; and __rutter_after "$key $word" >/dev/null; and set key "$key $word"
    end
    test "$before[-1]" = --project; and return 1
    string match -q -- '--*' "$before[-1]"; and __rutter_after "$key $before[-1]"; and return
    if string match -q -- '-*' (commandline -ct)
        __rutter_after $key
    else
        __rutter_after $key | string match -v -- '-*'
    end
end

complete -c rutter -n '__rutter_offer >/dev/null' -f -a '(__rutter_offer)'`;

const SCRIPTS = { bash, zsh, fish };

export const scriptFor = (shell: keyof typeof SCRIPTS, commands: Command[]): string =>
  SCRIPTS[shell](wordsAfter(commands));
