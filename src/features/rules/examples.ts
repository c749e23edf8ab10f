// Runs each guardrail on its own examples, in a world made of nothing else.
import { readText } from "../../core/base/files.ts";
import { covers } from "../../core/base/globs.ts";
import { effectsOf, surroundingsOf } from "../../core/call/effects.ts";
import type { Project } from "../../core/project/project.ts";
import { placeOf } from "../../core/project/toml.ts";
import { expandBraces } from "../../core/shell/braces.ts";
import { nameOf } from "../../core/shell/paths.ts";
import { isAmong } from "../../core/shell/table.ts";
import type { FileChange } from "../../core/worktree/change.ts";
import { evenText } from "../../core/worktree/texts.ts";
import { guardrailOf } from "./compile.ts";
import { declarationsOf } from "./declarations.ts";
import { breachesIn } from "./engine.ts";
import { type Example, exampleOf } from "./format.ts";
import type { Guardrail, Scene } from "./model.ts";
import { soundRulebook } from "./report.ts";
import { askedFor } from "./runs.ts";
import { waitingItem } from "./trusted.ts";
import { sentenceOf } from "./wording.ts";

export interface Tested {
  rule: string;
  examples: number;
  /** Empty when all is well. */
  failures: string[];
  /** Its script waits for trust. */
  unobserved: boolean;
}

const ENDINGS: Record<string, string> = { python: "py", rust: "rs", javascript: "js", typescript: "ts" };

/** A path in the rule's scope, for an example that gives only a text. */
function samplePath(rule: Guardrail): string {
  const { language } = Object(rule.options);
  const name = `example.${rule.check === "json-invariant" ? "json" : (ENDINGS[language] ?? language ?? "ts")}`;
  const paths = rule.on
    .flatMap(expandBraces)
    .map((glob) =>
      glob
        .replace(/\*\*(?:\/\*)?$/, name)
        .replaceAll("**/", "")
        .replace(/\*+/g, "example")
        .replace(/\?|(?<!\\)\[(.)[^\]]*\]/g, (_, first) => first ?? "x")
        .replaceAll("\\", ""),
    )
    .filter((path) => covers(rule, path));
  return paths.find((path) => nameOf(path).includes(".")) ?? paths[0] ?? name;
}

/** A text by itself stands for what the check is chiefly about. */
function fieldFor({ check, at }: Guardrail): keyof Example {
  if (at.includes("command")) return "command";
  if (isAmong(check, "commit-message commit-reason")) return "message";
  if (isAmong(check, "protected-path canonical-files sibling-exists change-together")) return "path";
  return check === "one-writer" ? "agent" : check === "ran-since-edit" ? "ran" : "content";
}

function sceneOf(rule: Guardrail, example: Example, project: Project): Scene {
  const surroundings = surroundingsOf({ cwd: project.root }, project);
  const effects = (command: string) => effectsOf({ kind: "shell", command }, surroundings);
  const hasOwnFile = example.changes.length === 0 || example.path !== undefined;
  const changes = [...(hasOwnFile ? [example] : []), ...example.changes].map(
    ({ path = samplePath(rule), content = "", before, deleted }): FileChange => ({
      path,
      existed: before !== undefined || deleted,
      exists: !deleted,
      before: () => before && evenText(before),
      after: () => (deleted ? undefined : evenText(content)),
    }),
  );
  const files = new Map([
    ...Object.entries(example.files),
    ...changes.map((change) => [change.path, change.after()] as const),
  ]);
  const world: Scene["world"] = {
    root: project.root,
    read: (path) => files.get(path),
    exists: (path) => files.get(path) !== undefined,
    run: async () => ({ exitCode: example.exit_code, timedOut: false, output: "" }),
    ranSince: () => example.ran.some((command) => askedFor(rule, effects(command).runs)),
  };
  const { at } = rule;
  const { command, message, repeats } = example;
  const wanted = rule.for.find((agent) => !agent.startsWith("!"));
  const agent = example.agent ?? wanted ?? "main";
  if (at.includes("command") && (command !== undefined || at.length === 1))
    return {
      moment: "command",
      agent,
      changes: [],
      world,
      call: { ...effects(command ?? ""), command: command ?? "", tools: [], surroundings, steps: 0, repeats },
    };
  if (at.includes("commit")) return { moment: "commit", agent, changes, world, message: message ?? "" };
  return { moment: at.includes("turn-end") ? "turn-end" : "change", agent, changes, world };
}

export async function testRules(project: Project, only: string[]): Promise<Tested[]> {
  soundRulebook(project);
  const isChosen = (name: string): boolean =>
    only.length === 0 || only.some((one) => name === one || name.startsWith(`${one}.`));
  const results: Tested[] = [];
  for (const entry of declarationsOf(project, readText).guardrails) {
    if (!isChosen(entry.name) || entry.settings.disabled !== undefined) continue;
    const rule = guardrailOf(entry, entry.original);
    const unobserved = rule.check === "custom" && waitingItem(rule, project) !== undefined;
    const failures: string[] = [];
    for (const list of ["pass", "block"] as const) {
      const fail = (why: string): number => failures.push(`${placeOf(entry.file, [...entry.keys, list])}: ${why}`);
      if (entry.original[list].length === 0) fail(`It has no \`${list}\` example. Add one.`);
      for (const [at, given] of unobserved ? [] : entry.original[list].entries()) {
        const example = typeof given === "string" ? exampleOf({ [fieldFor(rule)]: given }) : given;
        const scene = sceneOf(rule, example, project);
        const [breach] = await breachesIn(scene, [rule]);
        const isOutside = scene.changes.length > 0 && !scene.changes.some(({ path }) => covers(rule, path));
        if (breach && (list === "pass" || breach.unchecked))
          fail(`${list} example ${at + 1}${breach.unchecked ? "" : " is blocked"}: ${sentenceOf(breach)}`);
        else if (!breach && list === "block")
          fail(
            `block example ${at + 1} passes${isOutside ? `, since ${scene.changes[0]?.path} is not in the rule's scope` : ""}.`,
          );
      }
    }
    results.push({
      rule: entry.name,
      examples: entry.original.pass.length + entry.original.block.length,
      failures,
      unobserved,
    });
  }
  return results;
}
