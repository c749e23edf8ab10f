// The one place where guardrails meet a scene, whether that is live, staged, recorded or an example.
import { messageOf } from "../../base/failure.ts";
import type { Project } from "../../project/project.ts";
import { CHECKS } from "./checks/index.ts";
import { covers, isFor } from "./matching.ts";
import type { Breach, Change, Guardrail, Scene } from "./model.ts";

/** A rule that names only one of write and delete keeps to that one at its other moments too. */
function minds({ at }: Guardrail, { exists }: Change, moment: Scene["moment"]): boolean {
  const [own, other] = exists ? (["write", "delete"] as const) : (["delete", "write"] as const);
  return at.includes(own) || (moment !== "change" && !at.includes(other));
}

export function changesFor(rule: Guardrail, { changes, moment }: Pick<Scene, "changes" | "moment">): Change[] {
  const { needs } = CHECKS[rule.check];
  return changes
    .filter(
      (change) =>
        (!change.known || needs === "path" || needs === change.known) &&
        minds(rule, change, moment) &&
        covers(rule, change.path),
    )
    .map((change) =>
      change.from && !covers(rule, change.from) ? { ...change, from: undefined, before: () => undefined } : change,
    );
}

export async function breachesIn(scene: Scene, rules: Guardrail[]): Promise<Breach[]> {
  const breaches: Breach[] = [];
  for (const rule of rules) {
    if (!(scene.moment === "change" || rule.at.includes(scene.moment)) || !isFor(rule.for, scene.agent)) continue;
    const own = changesFor(rule, scene);
    if (own.length === 0 && !scene.call && scene.message === undefined) continue;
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
export async function runnable(
  rules: Guardrail[],
  project: Project,
  { moment, changes }: Pick<Scene, "moment" | "changes">,
): Promise<Guardrail[]> {
  const applies = (rule: Guardrail): boolean =>
    moment === "change" ? changesFor(rule, { moment, changes }).length > 0 : rule.at.includes(moment);
  if (!rules.some((rule) => rule.runs && applies(rule))) return rules.filter((rule) => !rule.runs);
  const { waitingItem } = await import("./trusted.ts");
  return rules.filter((rule) => !waitingItem(rule, project));
}

/** Judges real files, so that it minds trust and what git ignores. */
export async function judge(scene: Scene, rules: Guardrail[], project: Project): Promise<Breach[]> {
  const breaches = await breachesIn(scene, await runnable(rules, project, scene));
  const doubtful = breaches.flatMap(({ rule, path }) => (path && !rule.ignoredFiles ? `${project.root}/${path}` : []));
  if (doubtful.length === 0 || scene.moment === "commit" || !project.commonDir) return breaches;
  const { git, fieldsOf } = await import("../../project/git.ts");
  const input = `${[...new Set(doubtful)].join("\0")}\0`;
  try {
    const ignored = new Set(fieldsOf(git(project.root, ["check-ignore", "-z", "--stdin"], { input }).stdout));
    return breaches.filter(({ rule, path }) => rule.ignoredFiles || !ignored.has(`${project.root}/${path}`));
  } catch {
    // As for a path in a submodule. What cannot be shown to be ignored is not.
    return breaches;
  }
}
