// Members of one name are told apart by a `#`, whether they are called, and with how many arguments, but not by their types.
import { isRoutine, type Reference } from "../../../../core/syntax/model.ts";
import type { Source, Target } from "../codebase.ts";
import { bracketsOf } from "./brackets.ts";

const OVERLOADING = ["java", "csharp", "c"];

/** The text of each item in the brackets that follow an offset. */
function listAfter(file: Source, at: number): string[] {
  const open = file.code.indexOf("(", at);
  const [starts, close] = [bracketsOf(file).itemsOf(open), bracketsOf(file).closeOf(open)];
  const items = starts.map((start, index) => file.text.slice(start, (starts[index + 1] ?? close + 1) - 1));
  return items.filter((item) => !/^\s*(?:void\s*)?$/.test(item));
}

function takes({ file, definition }: Target, count: number): boolean {
  if (!isRoutine(definition) && definition.kind !== "declaration") return true;
  const parameters = listAfter(file, definition.nameAt);
  const required = parameters.filter((one) => !/=|\.\.\.|\b(?:params|this) /.test(one)).length;
  return count >= required && (count <= parameters.length || parameters.some((one) => /\.\.\.|\bparams /.test(one)));
}

/** All of them where none fits, since a prototype may hold defaults that its body does not. */
export function fittingOverloads(targets: Target[], file: Source, use: Reference): Target[] {
  if (targets.length < 2) return targets;
  const { family } = file.language;
  const count = use.isCall && OVERLOADING.includes(family) ? listAfter(file, use.at).length : undefined;
  const fits = (target: Target): boolean => {
    const { kind, name } = target.definition;
    if (family === "rust") return kind !== (use.isCall ? "field" : "method");
    if (family === "script") return name.startsWith("#") === (file.code[use.at - 1] === "#");
    return count === undefined || takes(target, count);
  };
  const fitting = targets.filter(fits);
  return fitting.some(({ definition }) => definition.kind !== "declaration") ? fitting : targets;
}
