// Whether a command that worked is the way round an earlier failure. A remedy is only ever a command that was run.

import { nameOf } from "../../../core/shell/paths.ts";
import { isAmong } from "../../../core/shell/table.ts";
import type { Failed } from "./failed.ts";
import { isFlag, isPlain, LEFT_OUT, type Part, runsTests, textOf, tokensOf } from "./parts.ts";

/** How many commands later another one may still be meant for the same purpose, and the same one be mended by a step. */
const NEXT_WITHIN = 2;
const SPELLING_WITHIN = 4;
export const STEP_WITHIN = 12;

const SETS_UP =
  /(?:^|[ :/_-])(?:install|ci|i|add|sync|tidy|download|up|start|restart|build|rebuild|generate|gen|codegen|migrate|setup|bootstrap|init|fetch|pull|rebase|trust|login|activate|clean|prune|chmod|mkdir|rm|kill|pkill|cp|source|use)(?:$|[ :._-])/;
/** A formatter's or a fixer's run is an edit. */
const REWRITES = /(?:^|[ :_-])(?:fix|format|fmt|write)(?:$|[ :_-])|^gofmt -w/;
/** Getting round a check is no lesson to pass on. */
const BYPASS =
  /--no-verify|--no-gpg-sign|--force\b|--hard\b|--admin\b|--insecure|--dangerously|--break-system|\bsudo |\b(?:HUSKY|LEFTHOOK|SKIP\w*|RUTTER_\w+|\w*(?:TLS|SSL)\w*)=|hooksPath|\brm .* [~/]|\bpush .*-f\b|\bcommit .*-n\b/;
/** These choose tests or change what is printed, and so mend nothing. */
const INCIDENTAL =
  /^(?:run|-[vqxkt]+|--?(?:verbose|quiet|silent|run|count|filter|grep|reporter|test-?name-?pattern|tb|no-color)(?:=.*)?|--)$/i;

export interface Remedy {
  /**
   * `instead` is another spelling, `with` a variable or folder, `after` a step before it, and `again` no change at all.
   * `next` is only a kindred command that passed soon after.
   */
  kind: "instead" | "with" | "after" | "again" | "next";
  /** The command that worked, or the steps. */
  commands: string[];
  /** What it has that the failed command lacked. For steps, their keys. */
  adds: string[];
}

/** What has happened since a failure. */
export interface Since {
  calls: number;
  isEdited: boolean;
  steps: Part[];
}

const without = (all: string[], some: string[]): string[] => all.filter((one) => !some.includes(one));
/** Two that look the same may not be. */
const holdsScript = ({ words }: Part): boolean =>
  words.length === 1 || words.some((word) => word === "-" || word === LEFT_OUT);
export const isLookup = ({ words }: Part): boolean =>
  words.some((word) => /^(?:--help|-h|help|--version)$/.test(word)) ||
  /^(?:which|whereis|type|command|man)$/.test(words[0] ?? "");

export const rewritesCode = ({ words, works }: Part): boolean => works && REWRITES.test(words.slice(0, 5).join(" "));

export const isSameCommand = (a: Part, b: Part): boolean =>
  a.key === b.key &&
  [...without(a.words, b.words), ...without(b.words, a.words)].every((word) => INCIDENTAL.test(word));

const setsUp = ({ words }: Part): boolean => SETS_UP.test(words.slice(0, 4).join(" "));

/** The command does without the word that its error named. */
function avoids(blamed: string, was: string[], now: string[]): boolean {
  const [program = "", ...args] = was;
  const isSameProgram = nameOf(program) === nameOf(now[0] ?? "");
  if (program === now[0] && now.some((word) => word.replace(/=.*/, "") === blamed)) return false;
  if (blamed === program && (nameOf(now[0] ?? "").startsWith(nameOf(program)) || now.includes(program))) return true;
  const kept = args.filter((word) => now.includes(word));
  // Another program may take the same verb for something else.
  const isKin = isSameProgram || blamed === program || kept.some((word) => word === blamed || !isPlain(word));
  const isSameVerb = args.slice(0, 2).every((word, at) => isFlag(word) || word === blamed || word === now[at + 1]);
  return (
    (isSameProgram && isSameVerb) ||
    (isKin && kept.length > 0 && kept.length >= (args.length - Number(blamed !== program)) * 0.6)
  );
}

function isRespelling({ kind, blamed, part: was, line }: Failed, now: Part): boolean {
  const [dropped, added] = [without(was.words, now.words), without(now.words, was.words)];
  const isSameProgram = was.words[0] === now.words[0];
  if (kind === "pattern")
    return isSameProgram && now.words.some((word) => /[*?[]/.test(word) && line.endsWith(word.replaceAll("'", "")));
  if (kind === "path") {
    const missing = dropped.filter((word) => line.includes(nameOf(word))).map(nameOf);
    return added.some((word) => missing.includes(nameOf(word)));
  }
  if (blamed) return avoids(blamed, was.words, now.words);
  if (!now.works) return false;
  // It is started through another program, or another does the same.
  if (!isSameProgram)
    return dropped.length === 0 || (was.words.length > 1 && dropped.join() === was.words[0] && added.length < 4);
  return (
    without(dropped, dropped.filter(isFlag)).length === 0 &&
    [...added, ...dropped].some((word) => isFlag(word) && !INCIDENTAL.test(word))
  );
}

/** Whether it may be meant for the same purpose at all. */
const mayStandIn = ({ kind, part: was }: Failed, now: Part): boolean =>
  kind !== "code" &&
  !isLookup(now) &&
  now.words[0] !== "rm" &&
  (kind !== "usage" || was.words[0] === now.words[0] || !isAmong(now.words[0] ?? "", "sed head tail wc ls")) &&
  (!rewritesCode(now) || rewritesCode(was)) &&
  (!setsUp(now) || setsUp(was));

function stepsAmong({ steps }: Since, { part, kind }: Failed): Part[] {
  const others = steps.filter(
    (step) => step.key !== part.key && !runsTests(step) && !/^(?:git (?:add|commit|push)|gh (?!auth))/.test(step.key),
  );
  const setUp = others.filter(setsUp);
  const chosen = setUp.length > 0 ? setUp : others.length === 1 && kind !== "code" ? others : [];
  return [...new Map(chosen.map((step) => [step.key, step])).values()].slice(-2);
}

function remedyOf(failed: Failed, since: Since, now: Part): Remedy | undefined {
  const adds = without(tokensOf(now), tokensOf(failed.part));
  const moves = adds.some((one) => one.startsWith("cd "));
  const commands = [textOf(now, moves)];
  // No edit teaches a tool a new option.
  if (since.isEdited && failed.kind !== "pattern" && !(failed.blamed && !isSameCommand(failed.part, now)))
    return undefined;
  if (!isSameCommand(failed.part, now) || failed.kind === "pattern")
    return since.calls < SPELLING_WITHIN && mayStandIn(failed, now) && isRespelling(failed, now)
      ? { kind: "instead", commands, adds }
      : undefined;
  if (since.calls >= STEP_WITHIN) return undefined;
  if (without(now.setting, failed.part.setting).length > 0 && (!moves || failed.kind !== "code"))
    return {
      kind: "with",
      commands:
        moves && now.setting.includes("cd .") ? [`cd "$(git rev-parse --show-toplevel)" && ${textOf(now)}`] : commands,
      adds: without(adds, now.words),
    };
  const steps = stepsAmong(since, failed);
  if (steps.length > 0)
    return { kind: "after", commands: steps.map((step) => textOf(step, true)), adds: steps.map(({ key }) => key) };
  return since.steps.length === 0 && failed.kind !== "path" && !moves && !holdsScript(now)
    ? { kind: "again", commands: [], adds: [] }
    : undefined;
}

function followsOn(failed: Failed, since: Since, now: Part): boolean {
  const { kind, part: was } = failed;
  if (since.isEdited || since.calls >= NEXT_WITHIN || !isAmong(kind, "usage other path")) return false;
  if (
    !mayStandIn(failed, now) ||
    holdsScript(now) ||
    runsTests(was) ||
    isSameCommand(was, now) ||
    was.works !== now.works
  )
    return false;

  return (
    (was.works && was.words[0] === now.words[0]) ||
    was.words.slice(1).some((word) => word.length > 8 && !isFlag(word) && now.words.includes(word))
  );
}

export function remedyFor(failed: Failed, since: Since, now: Part): Remedy | undefined {
  const remedy =
    remedyOf(failed, since, now) ??
    (followsOn(failed, since, now) ? { kind: "next" as const, commands: [textOf(now)], adds: [] } : undefined);
  return remedy?.commands.some((command) => BYPASS.test(command) && !BYPASS.test(textOf(failed.part)))
    ? undefined
    : remedy;
}
