// The one place where guardrails meet a scene, whether that is live, staged, recorded or an example.
import { messageOf } from "../../core/base/failure.ts";
import { covers } from "../../core/base/globs.ts";
import { ALWAYS, type Literals, mayMatch } from "../../core/base/literals.ts";
import { once } from "../../core/base/once.ts";
import type { Project } from "../../core/project/project.ts";
import type { FileChange } from "../../core/worktree/change.ts";
import { CHECKS } from "./checks/index.ts";
import { isFor } from "./matching.ts";
import type { Breach, Guardrail, Scene } from "./model.ts";

/** A rule that names only one of write and delete keeps to that one at its other moments too. */
function minds({ at }: Guardrail, { exists }: FileChange, moment: Scene["moment"]): boolean {
  return at.includes(exists ? "write" : "delete") || (moment !== "change" && !at.includes(exists ? "delete" : "write"));
}

function asSeenBy(rule: Guardrail, change: FileChange, moment: Scene["moment"]): FileChange | undefined {
  const { needs } = CHECKS[rule.check];
  const isKnown = !change.known || needs === "path" || needs === change.known;
  if (!isKnown || !minds(rule, change, moment) || !covers(rule, change.path)) return undefined;
  return change.from && !covers(rule, change.from) ? { ...change, from: undefined, before: () => undefined } : change;
}

export const changesFor = (rule: Guardrail, { changes, moment }: Pick<Scene, "changes" | "moment">): FileChange[] =>
  changes.flatMap((change) => asSeenBy(rule, change, moment) ?? []);

/** Undefined when it cannot be read, which the rule itself then reports. */
function lowerTextOf(change: FileChange): string | undefined {
  try {
    return change.after()?.toLowerCase() ?? "";
  } catch {
    return undefined;
  }
}

/** The rules that have something to judge, each with its changes. However many there are, a file is read once to find them. */
function concerned({ moment, agent, changes, call, message }: Scene, rules: Guardrail[]): Map<Guardrail, FileChange[]> {
  const called =
    call &&
    [call.command, ...call.runs.flatMap(({ program, args, input }) => [program, ...args, input])]
      .join(" ")
      .toLowerCase();
  const bound = rules.filter((rule) => moment === "change" || rule.at.includes(moment));
  const found = new Map<Guardrail, FileChange[]>();
  for (const change of changes) {
    const lowerText = once(() => lowerTextOf(change));
    for (const rule of bound) {
      const own = asSeenBy(rule, change, moment);
      const text = own && rule.literals && lowerText();
      if (own && (text === undefined || mayMatch(rule.literals as Literals, text)))
        found.getOrInsert(rule, []).push(own);
    }
  }
  const applies = (rule: Guardrail): boolean =>
    (found.has(rule) || message !== undefined || (called !== undefined && mayMatch(rule.literals ?? ALWAYS, called))) &&
    isFor(rule.for, agent);
  return new Map(bound.filter(applies).map((rule) => [rule, found.get(rule) ?? []]));
}

export async function breachesIn(scene: Scene, rules: Guardrail[]): Promise<Breach[]> {
  const breaches: Breach[] = [];
  for (const [rule, own] of concerned(scene, rules)) {
    try {
      const check = await CHECKS[rule.check].load();
      for (const { path, line, detail } of await check(rule as Guardrail<never>, own, scene))
        breaches.push({ path, line, detail, rule });
    } catch (error) {
      breaches.push({ rule, unchecked: true, detail: `It could not be checked: ${messageOf(error).slice(0, 500)}` });
    }
  }
  return breaches;
}

/** Leaves out the rules that would run a command which is not trusted. They are reported when a session starts. */
async function runnable(
  rules: Guardrail[],
  project: Project,
  { moment, changes }: Pick<Scene, "moment" | "changes">,
): Promise<Guardrail[]> {
  const running = rules.filter((rule) => rule.runs);
  if (running.length === 0) return rules;
  const applies = (rule: Guardrail): boolean =>
    moment === "change" ? changesFor(rule, { moment, changes }).length > 0 : rule.at.includes(moment);
  if (!running.some(applies)) return rules.filter((rule) => !rule.runs);
  const { waitingItem } = await import("./trusted.ts");
  return rules.filter((rule) => !waitingItem(rule, project));
}

/** Judges real files, so that it minds trust and what git ignores. */
export async function judge(scene: Scene, rules: Guardrail[], project: Project): Promise<Breach[]> {
  const breaches = await breachesIn(scene, await runnable(rules, project, scene));
  const doubtful = breaches.flatMap(({ rule, path }) => (path && !rule.ignoredFiles ? `${project.root}/${path}` : []));
  if (doubtful.length === 0 || scene.moment === "commit" || !project.commonDir) return breaches;
  const { git, fieldsOf } = await import("../../core/project/git.ts");
  const input = `${[...new Set(doubtful)].join("\0")}\0`;
  try {
    const ignored = new Set(fieldsOf(git(project.root, ["check-ignore", "-z", "--stdin"], { input }).stdout));
    return breaches.filter(({ rule, path }) => rule.ignoredFiles || !ignored.has(`${project.root}/${path}`));
  } catch {
    // As for a path in a submodule. What cannot be shown to be ignored is not.
    return breaches;
  }
}
