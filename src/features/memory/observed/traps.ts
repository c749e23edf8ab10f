// A trap is one error, and every time that it was met. What is said of it is worked out from those times, so they may
// come in any order.

import type { Failed } from "./failed.ts";
import { isFailedTest } from "./faults.ts";
import { isFlag, isPlain, type Part, tokensOf } from "./parts.ts";
import type { Remedy } from "./remedies.ts";

/** A trap that has come back is over only when its command has worked in this many more sessions. */
const PASSES_AFTER_RELAPSE = 10;

export interface Meeting extends Failed {
  session: string;
  at: number;
  typed: string;
  /** `edit` where the code was changed, and the command then passed. */
  remedy?: Remedy | "edit";
}

export interface Passes {
  /** When the command last worked as it is. */
  passedAt: number;
  /** In how many later sessions since the last failure. */
  passes: number;
  hasRelapsed: boolean;
}

/** The commands that would meet a trap. */
export interface Trigger {
  words: string[];
  /** Any of these among a command's words, variables and folder is the remedy. */
  unless: string[];
  /** The keys of the steps that make it work. */
  steps: string[];
}

export interface Trap {
  id: string;
  last: Meeting;
  firstAt: number;
  times: number;
  sessions: number;
  trigger: Trigger;
  remedy?: Remedy;
  /** How often that did. */
  worked: number;
  /** The failure that the remedy last followed, and the words of its command that matter. */
  example: Meeting;
  subject: string[];
  /** It has been mended by editing the code. */
  isEdited: boolean;
  /** It is worth keeping as a memory. */
  isLesson: boolean;
  /** It is worth a word before its command is run. */
  warns: boolean;
  /** Its command has since worked. */
  isOver: boolean;
}

export function isTriggered({ words: [program, verb, ...rest], unless }: Trigger, part: Part): boolean {
  const has = (word: string): boolean =>
    part.words.some((own) => own === word || (isFlag(word) && own.startsWith(`${word}=`)));
  return (
    program === part.words[0] &&
    (verb === undefined || (isPlain(verb) ? verb === part.words[1] : has(verb))) &&
    rest.every(has) &&
    !tokensOf(part).some((token) => unless.includes(token))
  );
}

/** What the commands that failed have in common, among those with the same key, or the same first words of it. */
function triggerWords({ part, blamed }: Meeting, meetings: Meeting[], depth = 3): string[] {
  if (blamed) {
    const end = part.words.findIndex((word, at) => word === blamed || (at > 0 && !isPlain(word)));
    const start = part.words.slice(0, Math.min(end, 3));
    // To most programs that take verbs, an option means something else after each.
    return [...start, blamed];
  }
  const startOf = ({ key }: Part): string => key.split(" ", depth).join(" ");
  const alike = meetings.filter((other) => startOf(other.part) === startOf(part));
  return part.words.filter((word) => alike.every((other) => other.part.words.includes(word)));
}

type Mended = Meeting & { remedy: Remedy };

const isSure = ({ kind }: Remedy): boolean => kind !== "again" && kind !== "next";

/** Those after which the commonest remedy worked. One that may be chance counts for less. */
function bestMended(meetings: Meeting[]): Mended[] {
  const mended = meetings.filter((one): one is Mended => typeof one.remedy === "object");
  const byRemedy = Map.groupBy(mended, ({ remedy }) => `${remedy.kind} ${remedy.kind === "after" ? remedy.adds : ""}`);
  const weight = (all: Mended[]): number => all.reduce((sum, { remedy }) => sum + (isSure(remedy) ? 1 : 0.3), 0);
  return [...byRemedy.values()].sort((a, b) => weight(a) - weight(b)).at(-1) ?? [];
}

function triggerOf(last: Meeting, meetings: Meeting[], example: Mended | undefined): Trigger {
  const { kind, adds = [] } = example?.remedy ?? {};
  const isAddedTo = kind === "with" || (kind === "instead" && !last.blamed && example?.part.key === last.part.key);
  return {
    words: triggerWords(last, meetings),
    unless: isAddedTo ? adds.filter((token) => !tokensOf(last.part).includes(token)) : [],
    steps: kind === "after" ? adds : [],
  };
}

const sessionsIn = (meetings: Meeting[]): number => new Set(meetings.map(({ session }) => session)).size;

/** `meetings` are oldest first, and there is at least one. */
export function trapFrom(meetings: Meeting[], { passedAt, passes, hasRelapsed }: Passes): Trap {
  const last = meetings.at(-1) as Meeting;
  const { kind, blamed } = last;
  const sessions = sessionsIn(meetings);
  const mended = bestMended(meetings);
  const edited = meetings.filter(({ remedy }) => remedy === "edit").length;
  // What mostly takes an edit is a mistake in the code, whatever else was once run before it passed.
  const example = mended.length > edited ? mended.at(-1) : undefined;
  const remedy = example?.remedy;
  const hasSureRemedy = remedy !== undefined && isSure(remedy);

  const sameCommand = meetings.filter(
    (one) => one.isSure && (blamed ? one.blamed === blamed : one.part.key === last.part.key),
  );
  const failingIn = sessionsIn(sameCommand.filter(({ at }) => at > passedAt));
  const isClearCut = blamed !== undefined || hasSureRemedy;
  const mayWarn = kind !== "pattern" && edited === 0 && remedy?.kind !== "again" && (isClearCut || kind === "other");
  const warns = mayWarn && failingIn >= (hasRelapsed ? 5 : isClearCut ? 2 : 3);

  // Anything else may be a slip, until a second session meets it.
  const isTelling =
    hasSureRemedy &&
    last.isSure &&
    !last.part.words[0]?.includes("/tmp/") &&
    (kind === "usage" || kind === "other" || (remedy.kind === "with" && kind !== "vague"));
  const isStanding = edited === 0 && kind !== "vague" && (kind !== "code" || isFailedTest(last));
  const needsStep = remedy?.kind === "after" || remedy?.kind === "again" || kind === "pattern";
  return {
    id: last.id,
    last,
    example: example ?? last,
    subject: example ? triggerWords(example, meetings) : triggerWords(last, meetings, 2),
    firstAt: meetings[0]?.at ?? last.at,
    times: meetings.length,
    sessions,
    trigger: triggerOf(last, meetings, example),
    remedy,
    worked: example ? mended.length : 0,
    isEdited: edited > 0,
    isLesson: warns || isTelling || (sessions > 1 && (remedy !== undefined || isStanding)),
    warns,
    isOver: passedAt > last.at && passes >= (hasRelapsed ? PASSES_AFTER_RELAPSE : needsStep ? 1 : 0),
  };
}
