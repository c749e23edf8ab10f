// From what is declared to what is judged by, with all the work that need not wait for a call.

import { globsOf, scopeOf } from "../../core/base/globs.ts";
import { ALWAYS, type Needles } from "../../core/base/needles.ts";
import { both, needlesOf } from "../../core/base/regex-needles.ts";
import { shortHash } from "../../core/base/short-hash.ts";
import { homeDir } from "../../core/base/user-dirs.ts";
import { expandBraces } from "../../core/shell/braces.ts";
import { nameOf } from "../../core/shell/paths.ts";
import type { Declarations } from "./declarations.ts";
import { type BreadcrumbSettings, type GuardrailSettings, KINDS, type OptionsOf, type Policy } from "./format.ts";
import type { Breadcrumb, Guardrail, Lookout, Rulebook } from "./model.ts";
import type { Declared } from "./packs.ts";
import { problemsId } from "./places.ts";

const lower = (words: string[]): string[] => words.map((word) => word.toLowerCase());

/** Only letters and digits are sure to stand in a command as they do in what it runs. */
const asWords = (needles: Needles): Needles =>
  needles.map((pieces) => [...new Set(pieces.flatMap((piece) => piece.toLowerCase().match(/[a-z\d]+/g) ?? []))]);

const globNeedles = (globs: string[]): Needles =>
  asWords(globs.flatMap(expandBraces).map((glob) => [glob.replace(/\[[^\]]*\]|\{.*\}/g, " ")]));

const useNeedles = (uses: string[]): Needles =>
  asWords(
    uses.flatMap((use) =>
      use
        .split(" ")
        .filter((word) => !/^[-!]/.test(word))
        .reduce(
          (all, word) =>
            both(
              all,
              word.split("|").map((one) => [nameOf(one)]),
            ),
          ALWAYS,
        ),
    ),
  );

const patternNeedles = (sources: string[]): Needles =>
  sources.flatMap((source) => needlesOf(source.replace(/^\(\?i\)/, "")));

function commandNeedles({ commands, pattern }: OptionsOf<"ban-commands">): Needles {
  return both(
    commands.length > 0 ? useNeedles(commands) : ALWAYS,
    pattern.length > 0 ? asWords(patternNeedles(pattern)) : ALWAYS,
  );
}

function needlesFor(check: GuardrailSettings["check"], options: Record<string, unknown>): Needles | undefined {
  if (check === "ban-commands") return commandNeedles(options as OptionsOf<"ban-commands">);
  if (check === "text-ban") return patternNeedles(options.pattern as string[]);
  if (check !== "ast-grep") return undefined;
  // Code that matches a pattern has all of its names, which spares most edits the parser.
  const { pattern, rule } = options as OptionsOf<"ast-grep">;
  const patterns = typeof rule?.pattern === "string" ? [rule.pattern] : pattern;
  const namesIn = (code: string): string[] =>
    /#|\/[/*]/.test(code) ? [] : (code.toLowerCase().match(/(?<![$\w])[a-z_]\w*/g) ?? []);
  return patterns.length > 0 ? patterns.map(namesIn) : undefined;
}

const RULE_FILES = [".rutter/config.*", ".rutter/packs/"];
const GLOB_KEYS = ["then_any", "forbid", "only", "require"];

export function guardrailOf({ name, isProject }: Declared<unknown>, settings: GuardrailSettings): Guardrail {
  const { check, at, level, message } = settings;
  const options = Object.fromEntries(
    Object.keys(KINDS[check].keys).map((key) => {
      const value = Reflect.get(settings, key);
      return [key, GLOB_KEYS.includes(key) ? globsOf(value) : value];
    }),
  );
  // The rules' own files hold the very text that they ban, as examples.
  const sparesRules = check === "text-ban" && !settings.on.some((glob) => glob.includes(".rutter"));
  const command = check === "exec-passes" ? options.run : check === "custom" ? options.script : undefined;
  return {
    name,
    check,
    at,
    level,
    message,
    options,
    ...scopeOf({ on: settings.on, ignore: [...settings.ignore, ...(sparesRules ? RULE_FILES : [])] }),
    for: lower(settings.for),
    ignoredFiles: settings.ignored_files || check === "protected-path" || check === "one-writer",
    needles: needlesFor(check, options),
    // A script is always the project's, whoever names it.
    runs: command && (isProject || check === "custom") ? { name: `the guardrail ${name}`, value: command } : undefined,
  };
}

function breadcrumbOf({ name, settings }: Declared<BreadcrumbSettings>): Breadcrumb {
  const { at, text, file, commands } = settings;
  return {
    name,
    at,
    text,
    file,
    commands,
    ...scopeOf(settings),
    for: lower(settings.for),
    id: shortHash(name, text ?? "", file ?? ""),
  };
}

/** The folders on the way count too, since a search of one reads what is in it. */
const blockedNeedles = (globs: string[]): Needles =>
  globs.flatMap((glob) => {
    const parts = globNeedles(`/${glob}`.replace(homeDir(), "").split("/")).filter((words) => words.length > 0);
    return parts.length > 0 ? parts : ALWAYS;
  });

function policyRules({
  allowed_tools,
  ask_tools,
  blocked_path_globs,
  allowed_domains,
  max_steps,
}: Policy): Guardrail[] {
  const rule = (
    key: keyof Policy,
    check: Guardrail["check"],
    level: Guardrail["level"],
    options: unknown,
    message: string,
  ): Guardrail => ({
    name: `policy.${key}`,
    check,
    at: ["command"],
    level,
    message,
    options,
    on: [],
    ignore: [],
    for: [],
  });
  const blocked = scopeOf({ on: blocked_path_globs, ignore: [] });
  return [
    max_steps !== undefined &&
      rule(
        "max_steps",
        "step-budget",
        "deny",
        { steps: max_steps },
        "Stop, and tell the user what is done and what is left.",
      ),
    allowed_tools &&
      rule(
        "allowed_tools",
        "tools",
        "deny",
        { allowed: lower([...allowed_tools, ...ask_tools]) },
        `The tools allowed here: ${allowed_tools.join(", ") || "none"}.`,
      ),
    blocked.on.length > 0 && {
      ...rule("blocked_path_globs", "blocked-paths", "deny", {}, "Work without it, or ask the user."),
      ...blocked,
    },
    ask_tools.length > 0 &&
      rule("ask_tools", "tools", "ask", { asked: lower(ask_tools) }, "The user approves each use."),
    allowed_domains &&
      rule(
        "allowed_domains",
        "domains",
        "ask",
        { domains: allowed_domains },
        `The domains allowed here: ${allowed_domains.join(", ") || "none"}.`,
      ),
  ].filter((entry) => typeof entry === "object");
}

export function compile({
  guardrails,
  breadcrumbs,
  levels,
  policy,
  exceptions,
  configProblems,
  packProblems,
}: Declarations): Rulebook {
  const isOn = ({ settings }: Declared<{ disabled?: string }>): boolean => settings.disabled === undefined;
  return {
    guardrails: [
      ...policyRules(policy),
      ...guardrails.filter(isOn).map((entry) => guardrailOf(entry, entry.settings)),
    ].map((rule) => (rule.check === "secrets" ? { ...rule, options: { exceptions } } : rule)),
    breadcrumbs: breadcrumbs.filter(isOn).map(breadcrumbOf),
    levels,
    problems: [...configProblems, ...packProblems],
    packProblems,
  };
}

const NETWORK = ["http", "ftp", "curl", "wget", "xh"].map((word) => [word]);

export function lookoutOf({ guardrails, breadcrumbs, problems }: Rulebook): Lookout {
  const optionsOf = (check: Guardrail["check"], key: string): never[] =>
    guardrails.flatMap((rule) =>
      rule.check === check && Object(rule.options)[key] !== undefined ? [Object(rule.options)[key] as never] : [],
    );
  const least = (numbers: number[]): number | undefined => (numbers.length > 0 ? Math.min(...numbers) : undefined);
  const usesOf = ({ check, options }: Guardrail): string[] =>
    check === "ban-commands" ? Object(options).commands : [];
  const watchedFor = (rule: Guardrail): Needles => {
    if (rule.check === "blocked-paths") return blockedNeedles(rule.on);
    if (rule.check === "domains") return NETWORK;
    return rule.at.includes("command") ? (rule.needles ?? (rule.check === "custom" ? ALWAYS : [])) : [];
  };
  const distinct = (needles: Needles): Needles => [...new Map(needles.map((words) => [words.join(), words])).values()];
  return {
    hasRules: guardrails.length + breadcrumbs.length + problems.length > 0,
    before: [
      ...guardrails.map((rule) => ({
        needles: distinct(watchedFor(rule)),
        uses: usesOf(rule).length > 0 ? usesOf(rule) : undefined,
      })),
      ...breadcrumbs.map(({ id, on, commands }) => ({
        id,
        needles: distinct([...globNeedles(on), ...useNeedles(commands)]),
      })),
      ...(problems.length > 0 ? [{ id: problemsId(problems), needles: ALWAYS }] : []),
    ].filter(({ needles }) => needles.length > 0),
    after: useNeedles(optionsOf("ran-since-edit", "must_run").flat()),
    judgesFiles: guardrails.some(({ at }) => at.some((moment) => moment !== "command" && moment !== "commit")),
    blocksPaths: guardrails.some(({ check }) => check === "blocked-paths"),
    allowedTools: optionsOf("tools", "allowed")[0],
    askTools: optionsOf("tools", "asked").flat(),
    steps: least(optionsOf("step-budget", "steps")),
    repeats: least(optionsOf("repeated-call", "times")),
  };
}
