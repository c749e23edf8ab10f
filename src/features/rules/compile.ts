// From what is declared to what is judged by, with all the work that need not wait for a call.

import { globsOf, scopeOf } from "../../core/base/globs.ts";
import { ALWAYS, type Literals } from "../../core/base/literals.ts";
import { both, literalsOf } from "../../core/base/regex-literals.ts";
import { shortHash } from "../../core/base/short-hash.ts";
import { nameOf } from "../../core/shell/paths.ts";
import type { Declarations } from "./declarations.ts";
import { type BreadcrumbSettings, type GuardrailSettings, KINDS, type OptionsOf, type Policy } from "./format.ts";
import type { Breadcrumb, Guardrail, Rulebook } from "./model.ts";
import type { Declared } from "./packs.ts";

const lower = (words: string[]): string[] => words.map((word) => word.toLowerCase());

/** Only letters and digits are sure to stand in a command as they do in what it runs. */
const asWords = (literals: Literals): Literals =>
  literals.map((pieces) => [...new Set(pieces.flatMap((piece) => piece.toLowerCase().match(/[a-z\d]+/g) ?? []))]);

const useLiterals = (uses: string[]): Literals =>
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

const patternLiterals = (sources: string[]): Literals =>
  sources.flatMap((source) => literalsOf(source.replace(/^\(\?i\)/, "")));

function commandLiterals({ commands, pattern }: OptionsOf<"ban-commands">): Literals {
  return both(
    commands.length > 0 ? useLiterals(commands) : ALWAYS,
    pattern.length > 0 ? asWords(patternLiterals(pattern)) : ALWAYS,
  );
}

function literalsFor(check: GuardrailSettings["check"], options: Record<string, unknown>): Literals | undefined {
  if (check === "ban-commands") return commandLiterals(options as OptionsOf<"ban-commands">);
  if (check === "text-ban") return patternLiterals(options.pattern as string[]);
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
    literals: literalsFor(check, options),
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
