import { Options } from "../../../core/shell/options.ts";
import { textAt } from "../../../core/worktree/texts.ts";
import { foldersUp, inTurn, type TaskRunner } from "./task-runner.ts";

const RECIPE = /^@?([\w-]+)((?:[ \t]+[^:\n]*)?):(?!=)(.*)((?:\n(?:[ \t].*)?)*)/gm;
const PARAMETER = /([*+]?)\$?([\w-]+)(?:=(?:"([^"]*)"|'([^']*)'))?/g;
const FAILURE = { pattern: /^error: Recipe `/m, sample: "error: Recipe `test` failed on line 2 with exit code 1" };

export const justRecipe: TaskRunner = ({ args, cwd: from }, root) => {
  const options = new Options(args, { inOrder: true });
  const found = foldersUp(from, root).flatMap((dir) =>
    ["justfile", "Justfile", ".justfile"].map((name) => [dir, textAt(`${dir}/${name}`)]),
  );
  const [cwd = from, whole = ""] = found.find(([, text]) => text) ?? [];
  const text = whole.replace(/\\?\r?\n/g, (end) => (end.startsWith("\\") ? " " : "\n"));
  const recipes = new Map(
    text
      .matchAll(RECIPE)
      .map(([, name, parameters = "", needs = "", body = ""]) => [name, { parameters, needs, body }]),
  );
  const constants = [...text.matchAll(/^([\w-]+)\s*:=\s*(?:"([^"]*)"|'([^']*)')\s*$/gm)].map(
    ([, name, ...value]) => [name, value.join("")] as const,
  );
  const [given = "", ...rest] = options.operands;
  const first = new RegExp(`^alias ${RegExp.escape(given)}\\s*:=\\s*(\\S+)`, "m").exec(text)?.[1] ?? given;
  if (!options.hasOnly("") || !recipes.has(first)) return undefined;

  const done = new Set<string>();
  let isRough =
    /^(?:import|export|set (?:working-directory|dotenv|export)|\[(?:working-directory|no-cd|script|no-exit-message))/m.test(
      text,
    );
  /** Takes from `words` what the recipe's parameters want. */
  function linesOf(name: string, words: string[]): string[] {
    const recipe = recipes.get(name);
    isRough ||= !recipe || /[(&]/.test(recipe.needs);
    if (!recipe || done.has(name)) return [];
    done.add(name);
    const values = new Map(constants);
    for (const [, many, parameter, ...fallback] of recipe.parameters.matchAll(PARAMETER))
      values.set(parameter, words.splice(0, many ? words.length : 1).join(" ") || fallback.join(""));
    const body = recipe.body.replace(/\{\{(.*?)\}\}/g, (_, inner) => values.get(inner.trim()) ?? "$unknown_to_rutter");
    const needed = recipe.needs.replace(/#.*|\([^)]*\)|&&.*/g, "").match(/[\w-]+/g) ?? [];
    const lines = body.split("\n").map((line) =>
      line
        .trim()
        .replace(/^@?-@?(.*)/, "($1\n) || true")
        .replace(/^@/, ""),
    );
    const isScript = body.trim().startsWith("#!");
    isRough ||= isScript;
    const own = !isScript ? lines : /^\s*#!.*\b(?:ba|z)?sh\b/.test(body) ? [body] : [];
    return [...needed.flatMap((need) => linesOf(need, [])), ...own.filter(Boolean)];
  }
  const lines = linesOf(first, rest);
  while (rest.length > 0) lines.push(...linesOf(rest.shift() as string, rest));
  return { stages: inTurn(lines, cwd), isRough, failure: text.includes("no-exit-message") ? undefined : FAILURE };
};
