import { resolve } from "node:path";
import { kindOf } from "../../../core/shell/disk.ts";
import { Options } from "../../../core/shell/options.ts";
import { commandLine } from "../../../core/shell/quoting.ts";
import { textAt } from "../../../core/worktree/texts.ts";
import type { Script, TaskRunner } from "./task-runner.ts";

interface Line {
  text: string;
  /** It stands under an `ifdef` or the like. */
  isConditional: boolean;
}

interface Rule {
  needs: Line[];
  recipe: Line[];
  /** Its own variables, as in `test: export FAST = 1`. */
  assignments: string[];
}

interface Makefile {
  /** In the order of the file. */
  rules: Map<string, Rule>;
  variables: Map<string, string>;
  exported: string[];
  /** It has conditions, or takes in other files. */
  isRough: boolean;
}

const ASSIGNMENT = /^(export\s+|override\s+)?([\w.-]+)\s*(\?|\+|!|:{1,3})?=\s*(.*)$/;
/** The shell's analysis does not know this variable. */
const UNKNOWN_TEXT = '$unknown_to_rutter""';
const ANY_OTHER = ".any-other";
const INCLUDE_DEPTH = 3;
const EXPANSIONS = 200;
const UNKNOWN_VALUE = "$(shell unknown)";
const DEFINITION = /^(?:export +|override +)?define +([\w.-]+)[\s\S]*?^endef\b/gm;

function assign({ variables, exported }: Makefile, line: string, isConditional: boolean): void {
  const [, word, name = "", operator, value = ""] = ASSIGNMENT.exec(line) ?? [];
  const before = variables.get(name);
  if (isConditional || operator === "!") variables.set(name, UNKNOWN_VALUE);
  else if (operator !== "?" || before === undefined)
    variables.set(name, operator === "+" ? `${before ?? ""} ${value}` : value);
  if (word?.startsWith("export")) exported.push(name);
}

function parse(text: string): Makefile {
  const file: Makefile = { rules: new Map(), variables: new Map([["MAKE", "make"]]), exported: [], isRough: false };
  const lines = text
    .replace(DEFINITION, "$1 != unknown")
    .replace(/\\\r?\n\s*/g, " ")
    .split(/\r?\n/);
  let [current, conditions] = [[] as Rule[], 0];
  for (const whole of lines) {
    const line = whole.replace(/(?<!\\)#.*/, "").trim();
    const isConditional = conditions > 0;
    const lineOf = (own: string): Line => ({ text: own.trim(), isConditional });
    const [, targets, needs = "", inline] = /^([^:=]+)::?([^;]*)(?:;(.*))?$/.exec(line) ?? [];
    if (whole.startsWith("\t")) for (const rule of current) rule.recipe.push(lineOf(whole));
    else if (/^(?:ifn?(?:eq|def)|else|endif)\b(?!-)/.test(line)) {
      conditions += line.startsWith("if") ? 1 : -Number(line.startsWith("endif"));
      file.isRough = true;
    } else if (ASSIGNMENT.test(line)) assign(file, line, isConditional);
    else if (targets) {
      current = targets
        .trim()
        .split(/\s+/)
        .map((target) => file.rules.getOrInsert(target, { needs: [], recipe: [], assignments: [] }));
      for (const rule of current) {
        if (ASSIGNMENT.test(needs.trim())) rule.assignments.push(needs.trim());
        else rule.needs.push(...(needs.match(/[^\s|]+/g) ?? []).map(lineOf));
        if (inline) rule.recipe.push(lineOf(inline));
      }
    } else file.isRough ||= line !== "";
  }
  return file;
}

/** Where one cannot be read, any variable may be set there. */
function withIncluded(text: string, cwd: string, depth = 0): string {
  return text.replace(/^(?:-|s)?include +(.*)/gm, (_, names: string) =>
    (names.match(/\S+/g) ?? [])
      .map((name) =>
        /[$*]/.test(name) || depth >= INCLUDE_DEPTH
          ? `${ANY_OTHER} != unknown\ninclude`
          : withIncluded(textAt(resolve(cwd, name)) ?? "", cwd, depth + 1),
      )
      .join("\n"),
  );
}

function expand(text: string, variables: Map<string, string>): string {
  let left = EXPANSIONS;
  const within = (part: string): string =>
    part.replace(/\$(?:\((?:[^()]|\([^()]*\))*\)|\{[^{}]*\}|.)/g, (reference) => {
      const name = reference.length > 2 ? reference.slice(2, -1) : reference.slice(1);
      if (name === "$") return "$";
      return /^[\w.-]+$/.test(name) && left-- > 0
        ? within(variables.get(name) ?? variables.get(ANY_OTHER) ?? "")
        : UNKNOWN_TEXT;
    });
  return within(text);
}

export const makeTarget: TaskRunner = ({ args, cwd: from }) => {
  const options = new Options(args, { valued: "-C --directory -f --file", attached: "j" });
  if (!options.hasOnly("-C --directory -f --file -j --jobs -s --silent -k --keep-going -B --no-print-directory"))
    return undefined;
  const cwd = resolve(from, options.value("-C --directory") ?? ".");
  const names = options.has("-f --file") ? options.values("-f --file") : ["GNUmakefile", "makefile", "Makefile"];
  const file = parse(withIncluded(names.map((name) => textAt(resolve(cwd, name))).find(Boolean) ?? "", cwd));
  const { rules, variables, exported } = file;
  const given = options.operands.filter((word) => !word.includes("=") && !/^\d+$/.test(word));
  variables.set("CURDIR", cwd);
  for (const [, name = "", value = ""] of options.operands.map((word) => /^(\w+)=(.*)/s.exec(word) ?? [])) {
    variables.set(name, value);
    if (name) exported.push(name);
  }
  const phony = rules.get(".PHONY")?.needs.map(({ text }) => text) ?? [];
  // A target that is a file may be up to date, and then runs nothing.
  const isRun = (target: string): boolean =>
    rules.has(target) && (phony.includes(target) || !kindOf(resolve(cwd, target)));
  if (given.length === 0 || !given.every(isRun)) return undefined;

  const [done, scripts] = [new Set<string>(), [] as Script[]];
  // With these a line can fail and Make still succeed.
  const isLenient =
    rules.has(".IGNORE") || (rules.has(".ONESHELL") && !/-\w*e/.test(variables.get(".SHELLFLAGS") ?? ""));
  let isRough = file.isRough || rules.has(".ONESHELL") || isLenient;
  /** A target's own variables hold for what it needs too. */
  function add(target: string, outer: Makefile, mayBeSkipped: boolean): void {
    if (done.has(target)) return;
    done.add(target);
    const { needs, recipe, assignments } = rules.get(target) as Rule;
    const own = { ...outer, variables: new Map(outer.variables), exported: [...outer.exported] };
    for (const line of assignments) assign(own, line, false);
    for (const { text, isConditional } of needs)
      for (const need of expand(text, own.variables).match(/\S+/g) ?? [])
        if (isRun(need)) add(need, own, mayBeSkipped || isConditional);
        else isRough ||= rules.has(need) || !kindOf(resolve(cwd, need));
    const settings = own.exported
      .map((name) => `export ${commandLine([`${name}=${expand(`$(${name})`, own.variables)}`])}; `)
      .join("");
    for (const one of recipe) {
      const [, marks = "", line = ""] = /^([@+\s-]*)(.*)/s.exec(expand(one.text, own.variables)) ?? [];
      const text =
        marks.includes("-") || (isLenient && (one !== recipe.at(-1) || rules.has(".IGNORE")))
          ? `(${line}\n) || true`
          : line;
      const isConditional = mayBeSkipped || one.isConditional;
      scripts.push({ text: settings + (isConditional ? `if [ ${UNKNOWN_TEXT} ]; then (${text}\n); fi` : text), cwd });
    }
  }
  for (const target of given) add(target, file, false);
  return {
    stages: options.has("-j --jobs -k --keep-going") ? [scripts] : scripts.map((script) => [script]),
    isRough,
    // With several jobs at once, others may go on printing after it.
    failure: options.has("-j --jobs")
      ? undefined
      : { pattern: /^g?make(?:\[\d+\])?: (?:\*\*\*|Target)/m, sample: "make: *** [Makefile:2: test] Error 1" },
  };
};
