// The simple commands of a command line, in a form that is the same in every session and worktree.

import { homeDir } from "../../../core/base/user-dirs.ts";
import { secretsAssignedIn } from "../../../core/secrets/named.ts";
import { redactWith } from "../../../core/secrets/redaction.ts";
import { type Effects, type Run, UNKNOWN } from "../../../core/shell/effects.ts";
import { isWithin } from "../../../core/shell/paths.ts";
import { commandLine } from "../../../core/shell/quoting.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { type Started, startedBy } from "./started.ts";

const WORDS_KEPT = 16;
const LONGEST_WORD = 100;
export const LEFT_OUT = "...";
const IDLE =
  "cd pushd popd echo printf true false test [ [[ sleep which type tee jq set exit wait read pwd date export";
/** Unless they are made to write. */
const LOOKING =
  "ls cat head tail grep egrep rg find fd wc sed awk sort uniq cut tr nl diff cmp less stat file tree du xxd od base64 basename dirname";
const GIT_LOOKING =
  "status diff log show branch grep blame ls-files ls-tree rev-parse rev-list merge-base remote cat-file";

/** Redacted, as all that is made from it then is. */
export interface Part {
  /** What makes two commands the same attempt: `FOO=1 npm run test -- -u` is `npm test`. */
  key: string;
  words: string[];
  /** The variables that it was given, as `TZ=UTC`, and then its folder, as `cd api`. */
  setting: string[];
  /** It does more than look. */
  works: boolean;
}

export interface RunningPart extends Started {
  part: Part;
}

export const isFlag = (word: string): boolean => word.startsWith("-");
export const isPlain = (word: string): boolean => /^[a-z][\w:-]*$/i.test(word);

/** Paths from the project's root, or from the home folder. */
export const portable = (text: string, root: string): string =>
  (root.length > 1
    ? text.replaceAll(`${root}/`, "").replace(new RegExp(`${RegExp.escape(root)}(?![\\w.-])`, "g"), ".")
    : text
  ).replaceAll(`${homeDir()}/`, "~/");

/** Only the words before any option, since the fix is often an option and its value. */
function keyOf([program = "", ...args]: string[]): string {
  const operands = args.filter((arg) => !isAmong(arg, "run exec -m"));
  const end = operands.findIndex(isFlag);
  return [program, ...operands.slice(0, end < 0 ? 2 : Math.min(2, end))].join(" ").slice(0, 120);
}

const onlyAsks = ({ args }: Run): boolean =>
  args.some((arg) => isAmong(arg, "--help -h --version --dry-run --list --collect-only")) ||
  isAmong(args[0] ?? "", "help version");

const onlyLooks = ({ program, args, onlyReads }: Run): boolean =>
  isAmong(program, IDLE) ||
  (onlyReads &&
    (isAmong(program, LOOKING) || (program === "git" && args.slice(0, 3).some((arg) => isAmong(arg, GIT_LOOKING)))));

/** `command` is the line as it was typed, which may give a variable a secret. */
export function partsOf(effects: Effects, command: string, root: string): RunningPart[] {
  const given = secretsAssignedIn(command);
  // A long text is data, and is left out whole so that no secret is cut short of being recognised.
  const brief = (word: string): string => {
    const own = portable(word, root);
    return own.length > LONGEST_WORD || own.includes("\n") ? LEFT_OUT : own.replaceAll(UNKNOWN, LEFT_OUT);
  };
  const clean = (text: string): string => redactWith(text, given).toWellFormed();
  return startedBy(effects).map(({ run, inner }) => {
    const typed = [run.path ?? run.program, ...run.args.slice(0, WORDS_KEPT)].map(brief);
    const words = clean(commandLine(typed)).match(/(?:'[^']*'|\\'|\[[^\]']*\]|\S)+/g) ?? [];
    const variables = [...(run.variables ?? [])]
      .filter(([name]) => /^[A-Z][A-Z\d_]*$/.test(name) && !isAmong(name, "PWD OLDPWD"))
      .slice(-4)
      .map(([name, values]) => clean(`${name}=${commandLine([brief(values.join(" "))])}`));
    const folder = isWithin(run.cwd, root) ? [clean(`cd ${commandLine([brief(run.cwd)])}`)] : [];
    const works = !onlyAsks(run) && [run, ...inner].some((one) => (!one.wraps || !one.onlyReads) && !onlyLooks(one));
    return { run, inner, part: { key: keyOf(words), words, setting: [...variables, ...folder], works } };
  });
}

/** What sets it apart from another command, with variables by their names alone. */
export const tokensOf = ({ words, setting }: Part): string[] => [
  ...words,
  ...setting.map((one) => one.replace(/(?<=^\w+=).*/, "")),
];

export const textOf = ({ words, setting }: Part, withFolder = false): string =>
  [
    ...setting.filter((one) => one.startsWith("cd ") && withFolder && one !== "cd .").map((one) => `${one} &&`),
    ...setting.filter((one) => !one.startsWith("cd ")),
    ...words,
  ].join(" ");

export const runsTests = ({ words }: Part): boolean =>
  words
    .slice(0, 4)
    .some((word) => /^(?:.*\/)?(?:test(?:[:-].*)?|pytest|vitest|jest|rspec|mocha|phpunit|ctest|unittest)$/.test(word));
