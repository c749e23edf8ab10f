import { resolve } from "node:path";
import { kindOf } from "../../../core/shell/disk.ts";
import { Options } from "../../../core/shell/options.ts";
import { commandLine } from "../../../core/shell/quoting.ts";
import { textAt } from "../../../core/worktree/texts.ts";
import type { Script, TaskRunner } from "./task-runner.ts";

interface Rule {
  needs: string[];
  recipe: string[];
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
const EXPANSIONS = 200;

function parse(text: string): Makefile {
  const file: Makefile = { rules: new Map(), variables: new Map([["MAKE", "make"]]), exported: [], isRough: false };
  let current: Rule[] = [];
  for (const whole of text.replace(/\\\r?\n\s*/g, " ").split(/\r?\n/)) {
    const line = whole.replace(/(?<!\\)#.*/, "").trim();
    const [, word, name, operator, value = ""] = ASSIGNMENT.exec(line) ?? [];
    const [, targets, needs = "", inline] = /^([^:=]+)::?([^;]*)(?:;(.*))?$/.exec(line) ?? [];
    if (whole.startsWith("\t")) for (const rule of current) rule.recipe.push(whole.trim());
    else if (name) {
      const before = file.variables.get(name);
      if (operator === "!") file.variables.set(name, `$(shell ${value})`);
      else if (operator !== "?" || before === undefined)
        file.variables.set(name, operator === "+" ? `${before ?? ""} ${value}` : value);
      if (word?.startsWith("export")) file.exported.push(name);
    } else if (targets && !needs.includes("=")) {
      current = targets
        .trim()
        .split(/\s+/)
        .map((target) => file.rules.getOrInsert(target, { needs: [], recipe: [] }));
      for (const rule of current) rule.needs.push(...needs.split(/[\s|]+/).filter(Boolean));
      if (inline) for (const rule of current) rule.recipe.push(inline.trim());
    } else file.isRough ||= line !== "";
  }
  return file;
}

function expand(text: string, variables: Map<string, string>): string {
  let left = EXPANSIONS;
  const within = (part: string): string =>
    part.replace(/\$(?:\((?:[^()]|\([^()]*\))*\)|\{[^{}]*\}|.)/g, (reference) => {
      const name = reference.length > 2 ? reference.slice(2, -1) : reference.slice(1);
      if (name === "$") return "$";
      return /^[\w.-]+$/.test(name) && left-- > 0 ? within(variables.get(name) ?? "") : UNKNOWN_TEXT;
    });
  return within(text);
}

export const makeTarget: TaskRunner = ({ args, cwd: from }) => {
  const options = new Options(args, { valued: "-C --directory -f --file", attached: "j" });
  if (!options.hasOnly("-C --directory -f --file -j --jobs -s --silent -k --keep-going -B --no-print-directory"))
    return undefined;
  const cwd = resolve(from, options.value("-C --directory") ?? ".");
  const names = options.has("-f --file") ? options.values("-f --file") : ["GNUmakefile", "makefile", "Makefile"];
  const file = parse(names.map((name) => textAt(resolve(cwd, name))).find(Boolean) ?? "");
  const { rules, variables, exported } = file;
  const given = options.operands.filter((word) => !word.includes("=") && !/^\d+$/.test(word));
  variables.set("CURDIR", cwd);
  for (const [, name = "", value = ""] of options.operands.map((word) => /^(\w+)=(.*)/s.exec(word) ?? [])) {
    variables.set(name, value);
    if (name) exported.push(name);
  }
  const phony = rules.get(".PHONY")?.needs ?? [];
  // A target that is a file may be up to date, and then runs nothing.
  const isRun = (target: string): boolean =>
    rules.has(target) && (phony.includes(target) || !kindOf(resolve(cwd, target)));
  if (given.length === 0 || !given.every(isRun)) return undefined;

  const settings = exported
    .map((name) => `export ${commandLine([`${name}=${expand(`$(${name})`, variables)}`])}; `)
    .join("");
  const [done, scripts] = [new Set<string>(), [] as Script[]];
  let isRough = file.isRough || rules.has(".ONESHELL") || rules.has(".IGNORE");
  function add(target: string): void {
    if (done.has(target)) return;
    done.add(target);
    const { needs, recipe } = rules.get(target) as Rule;
    for (const need of needs.flatMap((word) => expand(word, variables).split(/\s+/)).filter(Boolean))
      if (isRun(need)) add(need);
      else isRough ||= rules.has(need) || !kindOf(resolve(cwd, need));
    for (const [, marks = "", line = ""] of recipe.map((one) => /^([@+\s-]*)(.*)/s.exec(expand(one, variables)) ?? []))
      scripts.push({ text: settings + (marks.includes("-") ? `(${line}\n) || true` : line), cwd });
  }
  given.forEach(add);
  return {
    stages: options.has("-j --jobs -k --keep-going") ? [scripts] : scripts.map((script) => [script]),
    isRough,
    // With several jobs at once, others may go on printing after it.
    failure: options.has("-j --jobs")
      ? undefined
      : { pattern: /^g?make(?:\[\d+\])?: (?:\*\*\*|Target)/m, sample: "make: *** [Makefile:2: test] Error 1" },
  };
};
