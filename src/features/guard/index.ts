import type { Feature } from "../../core/operation/component.ts";
import { RULE_COMMANDS } from "../rules/commands.ts";
import { RULE_SECTIONS } from "../rules/format.ts";
import { rulebookFor } from "../rules/looking.ts";
import { rulebookOf } from "../rules/rulebook.ts";
import { waitingItem } from "../rules/trusted.ts";
import { UNDO_STORE } from "../rules/undo.ts";
import { UNDO_COMMANDS } from "../rules/undo-commands.ts";
import { scanCommand } from "../scan/command.ts";
import { SCAN_SECTION } from "../scan/settings.ts";
import { approve } from "./approvals.ts";
import { explainCommand, showLog } from "./commands.ts";
import { PACKS } from "./packs/index.ts";
import { levelOf } from "./rule.ts";
import { GUARD_SECTION } from "./settings.ts";
import { showStats } from "./stats.ts";

export const feature: Feature = {
  name: "guards",
  operations: [explainCommand, showLog, showStats, approve, ...RULE_COMMANDS, ...UNDO_COMMANDS, scanCommand],
  sections: [GUARD_SECTION, ...RULE_SECTIONS, SCAN_SECTION],
  store: UNDO_STORE,
  scratch: [
    { folder: "approvals", days: 1 },
    { folder: "rules/sessions", days: 30, megabytes: 64 },
    { folder: "rules/books", days: 365, megabytes: 64 },
    { folder: "rules/calls", days: 1, megabytes: 256 },
    { folder: "rules/copies", days: 2, megabytes: 512 },
  ],
  rebuild: async ({ project }) => (await import("../rules/rebuild.ts")).forgetCompiled(project),
  overview: async (context) => (await import("./overview.ts")).overviewOf(context),

  async review({ project, isLooking }) {
    const { guardrails, packProblems } = await rulebookFor({ project, isLooking });
    return { problems: packProblems, untrusted: guardrails.flatMap((rule) => waitingItem(rule, project) ?? []) };
  },

  async unwire(project) {
    const paths = (await import("../rules/gate-wiring.ts")).unwireGate(project);
    return paths.map((path) => ({ path, changes: ["remove the commit gate"] }));
  },

  async verify({ project }) {
    const { levels: settings, guardrails, breadcrumbs } = await rulebookOf(project);
    const own = guardrails.length + breadcrumbs.length;
    const active = PACKS.flatMap((pack) => pack.rules.filter((rule) => levelOf(pack, rule, settings) !== "off"));
    const isOn = (name: string): boolean => !settings.shadow && active.some((rule) => rule.name === name);
    return {
      summary: `${active.length} rules are on${own > 0 ? `, and ${own} of the project's own` : ""}${settings.shadow ? ", in shadow mode: nothing is stopped" : ""}`,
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

export const loadPolicy = (): Promise<typeof import("../rules/policy.ts")> => import("../rules/policy.ts");
