import { shownList } from "../../../core/shell/wording.ts";
import type { Pack, Rule } from "../rule.ts";
import { DATA_RULES } from "./data.ts";
import { DELETE_RULES } from "./deletes.ts";
import { DISCARD_RULES } from "./git-discards.ts";
import { gitDrop } from "./git-drops.ts";
import { MACHINE_RULES } from "./machine.ts";
import { overwriteWork } from "./overlays.ts";
import { PROCESS_RULES } from "./processes.ts";
import { deleteRequest } from "./requests.ts";
import { reversePatch } from "./reverse-patch.ts";
import { SYSTEM_RULES } from "./system.ts";
import { namedDestruction } from "./verbs.ts";

const unreadable: Rule = {
  name: "past-limits",
  summary: "A command too large or too deeply nested to be followed.",
  level: "ask",
  judge: ({ incomplete }) =>
    incomplete === undefined
      ? undefined
      : { what: `The guard cannot tell what this would do: ${incomplete}.`, advice: "Split it into smaller commands." },
};

const dependencies: Rule = {
  name: "edit-dependency",
  summary: "A file tool changes an installed package under node_modules.",
  level: "deny",
  judge({ writes, surroundings }) {
    const paths = writes
      .filter(({ how, path }) => how === "tool" && path.includes("/node_modules/"))
      .map(({ path }) => path);
    if (paths.length === 0) return undefined;
    return {
      what: `This would change ${shownList(paths, surroundings)}, and the next install would undo it.`,
      advice: "Change the project's own code, or use the package manager's patch command.",
    };
  },
};

export const destructive: Pack = {
  name: "destructive",
  rules: [
    unreadable,
    ...DELETE_RULES,
    overwriteWork,
    ...DISCARD_RULES,
    gitDrop,
    reversePatch,
    ...DATA_RULES,
    deleteRequest,
    namedDestruction,
    ...MACHINE_RULES,
    ...SYSTEM_RULES,
    ...PROCESS_RULES,
    dependencies,
  ],
};
