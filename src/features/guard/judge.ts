import { messageOf } from "../../core/base/failure.ts";
import { CREATED, hasMark } from "../../core/call/actor-marks.ts";
import type { ToolCall } from "../../core/call/event.ts";
import { commandOf } from "../../core/call/event.ts";
import type { Facts } from "../../core/call/facts.ts";
import type { Decision, Ruling } from "../../core/decision/decision.ts";
import { logFailure } from "../../core/project/log.ts";
import { redact } from "../../core/secrets/redaction.ts";
import { commentsIn } from "../../core/shell/syntax.ts";
import { shownList } from "../../core/shell/wording.ts";
import { withLooks } from "../../core/worktree/repository.ts";
import { PACKS } from "./packs/index.ts";
import type { Finding, GuardSettings, Pack, Rule, Subject } from "./rule.ts";
import { ASK_THE_USER, isLooser, levelOf } from "./rule.ts";

export interface Hit extends Finding {
  pack: Pack;
  rule: Rule;
  /** The rule could not look, so at most it asks. */
  unchecked?: boolean;
}

/** What every rule finds, whatever its level: the config is read only when there is something to decide. */
export function hitsOn(subject: Subject): Hit[] {
  const hitBy = (pack: Pack, rule: Rule): Hit[] => {
    try {
      const finding = rule.judge(subject);
      return finding ? [{ ...finding, pack, rule }] : [];
    } catch (error) {
      const what = `The guard could not check whether this loses work (${messageOf(error).split("\n")[0]?.slice(0, 200)}).`;
      return [{ pack, rule, unchecked: true, what, advice: ASK_THE_USER }];
    }
  };
  return withLooks(() => PACKS.flatMap((pack) => pack.rules.flatMap((rule) => hitBy(pack, rule))));
}

const MARKER = "RUTTER-FORCE";
const REASON_LIMIT = 400;

export const reasonIn = (text: string): string => /#RUTTER-FORCE[ \t]+#Reason:(.*)/.exec(text)?.[1]?.trim() ?? "";

/** Only a real comment counts: not one in quotes or in a heredoc, and not the `<…>` of the instructions. */
function overrideIn(command: string): { reason: string | undefined } | undefined {
  const comments = command.toUpperCase().includes(MARKER)
    ? commentsIn(command).filter((text) => text.toUpperCase().includes(MARKER))
    : [];
  const hasWords = (reason: string): boolean =>
    (reason.replace(/<[^>]*>/g, " ").match(/\S*[\p{L}\p{N}]\S*/gu)?.length ?? 0) >= 2;
  return comments.length === 0 ? undefined : { reason: comments.map(reasonIn).find(hasWords) };
}

function rulingsOn(subject: Subject, hits: Hit[], settings: GuardSettings): Ruling[] {
  const override = subject.incomplete ? undefined : overrideIn(subject.command);
  return hits.flatMap(({ pack, rule, unchecked, what, advice, paths = [] }): Ruling[] => {
    const set = levelOf(pack, rule, settings);
    if (set === "off") return [];
    const about = { pack: pack.name, rule: rule.name, unchecked, isShadow: settings.shadow === true };
    if (pack.name === "edits" && override?.reason) {
      const files = shownList(paths, subject.surroundings) || "the files that it wrote";
      const line = `Rutter: override noted. When the command has run, read ${files} again, and check every change.`;
      return [
        { ...about, level: "overridden", line, reason: redact(override.reason).slice(0, REASON_LIMIT).toWellFormed() },
      ];
    }
    const fault = pack.name === "edits" && override ? " Its override comment is not in the form below." : "";
    const level = unchecked && isLooser("ask", set) ? "ask" : set;
    return [{ ...about, level, line: `Rutter (${rule.name}): ${what}${fault} ${advice}` }];
  });
}

export function beforeTool(
  call: ToolCall,
  facts: Facts,
  settings: () => GuardSettings,
  unkept: Subject["unkept"],
): Decision | undefined {
  const { context } = facts;
  const subject: Subject = {
    ...facts.effects(),
    call,
    command: commandOf(call),
    // Another of the project's worktrees is not outside the project.
    surroundings: { ...facts.surroundings(), root: facts.atWork().project.root },
    project: context.project,
    isAgentsOwn: (path) => hasMark(context, CREATED, path),
    unkept,
  };
  const hits = hitsOn(subject);
  if (hits.length === 0) return undefined;
  try {
    // What is written into a secrets file is secret, whatever it looks like, and whether or not that rule is on.
    const secret = hits.find(({ rule }) => rule.name === "write-secrets");
    return { rulings: rulingsOn(subject, hits, settings()), withheld: secret && `(text withheld) ${secret.what}` };
  } catch (error) {
    logFailure(context.project, "hook before-tool", error);
    // Something was found, so a fault in weighing it must not let the call through.
    return {
      stop: { decision: "ask", reason: "Rutter's guard found a hazard but failed to weigh it. Run `rutter doctor`." },
    };
  }
}
