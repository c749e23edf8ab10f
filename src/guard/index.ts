import type { Feature } from "../operation/component.ts";
import { explainCommand, showLog } from "./commands.ts";
import { PACKS } from "./packs/index.ts";
import { GUARD_SECTION, guardSettings, levelOf } from "./settings.ts";

export const feature: Feature = {
  name: "guards",
  operations: [explainCommand, showLog],
  sections: [GUARD_SECTION],

  async verify({ project }) {
    const settings = guardSettings(project);
    const active = PACKS.flatMap((pack) => pack.rules.filter((rule) => levelOf(pack, rule, settings) !== "off"));
    const isOn = (name: string): boolean => !settings.shadow && active.some((rule) => rule.name === name);
    return {
      summary: `${active.length} rules are on${settings.shadow ? ", in shadow mode: nothing is stopped" : ""}`,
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
