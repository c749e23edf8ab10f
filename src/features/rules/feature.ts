import { Failure } from "../../core/base/failure.ts";
import type { Feature } from "../../core/operation/component.ts";
import type { Context } from "../../core/operation/context.ts";
import type { Overview } from "../../core/operation/overview.ts";
import { load as loadGuard, loadSettings } from "../guard/index.ts";
import { load as loadScan, loadSettings as loadScanSettings } from "../scan/index.ts";
import { load as loadUndo } from "../undo/index.ts";
import { RULE_COMMANDS } from "./commands.ts";
import { RULE_SECTIONS } from "./format.ts";
import { rulebookFor, rulebookOf } from "./rulebook.ts";
import { waitingItem } from "./trusted.ts";

export { stats as ruleStats } from "./commands.ts";

export const guard = await loadGuard();
export const undo = await loadUndo();

async function overview(context: Context): Promise<Overview> {
  const book = rulebookFor(context);

  return {
    ...guard.overviewOf(context, book.levels, {
      hasRules: book.guardrails.length + book.breadcrumbs.length > 0,
      needs: undo.needsOf(context),
    }),
    caveat: undo.caveatOf(context),
    thisWeek: undo.weekOf(context),
  };
}

export const feature: Feature = {
  ...undo.parts,
  name: "guards",
  operations: [...guard.operations, ...RULE_COMMANDS, ...undo.parts.operations, ...(await loadScan()).operations],
  sections: [loadSettings().GUARD_SECTION, ...undo.parts.sections, ...RULE_SECTIONS, loadScanSettings().SCAN_SECTION],
  scratch: [...undo.parts.scratch, { folder: "rules/books", days: 365, megabytes: 64, mirrorsFiles: true }],
  rebuild: async ({ project }) => (await import("./rebuild.ts")).forgetCompiled(project),
  overview,
  async review({ project, isLooking }) {
    const { guardrails, packProblems } = rulebookFor({ project, isLooking });
    return { problems: packProblems, untrusted: guardrails.flatMap((rule) => waitingItem(rule, project) ?? []) };
  },
  async unwire(project) {
    const paths = (await import("./gate-wiring.ts")).unwireGate(project);
    return paths.map((path) => ({ path, changes: ["remove the commit gate"] }));
  },
  async verify({ project }) {
    const { gateGap, gateProgram } = await import("./gate-wiring.ts");
    const gap = project.commonDir && gateProgram(project) && gateGap(project);
    if (gap) throw new Failure("gate_gone", `${gap.problem} ${gap.fix}`);
    const { levels, guardrails, breadcrumbs } = rulebookOf(project);
    const own = guardrails.length + breadcrumbs.length;
    const active = guard.activeRules(levels);
    const isOn = (name: string): boolean => !levels.shadow && active.includes(name);
    return {
      summary: `${active.length} rules are on${own > 0 ? `, and ${own} of the project's own` : ""}${levels.shadow ? ", in shadow mode: nothing is stopped" : ""}`,
      probes: {
        ...(isOn("force-push") && { "before-tool": "git push --force" }),
        ...(isOn("shell-edit") && {
          "session-start": "",
          "subagent-start": "",
          "after-edit": `${project.root}/README.md`,
        }),
      },
    };
  },
};
