// A project's own rules, with the built-in guards and the scanner that they build on.
import type { Decider } from "../../core/decision/decision.ts";
import { guardDecider } from "../guard/index.ts";
import { undoDecider, unkeptIn } from "../undo/index.ts";
import { beforeCall } from "./before-call.ts";
import { rulebookOf } from "./rulebook.ts";

export type { PolicyVerdict } from "./policy.ts";
export type { Gap } from "./status.ts";

export const load = () => import("./feature.ts");

export const loadPolicy = () => import("./policy.ts");

export const loadSetup = () => import("./setup.ts");

const rules: Decider = {
  name: "rules",
  async decide(event, facts) {
    switch (event.kind) {
      case "before-tool":
        return beforeCall(event, facts);
      case "after-shell":
      case "shell-failed":
        return (await import("./after-call.ts")).afterShell(event, facts);
      case "session-start":
      case "subagent-start":
        return (await import("./opening.ts")).sessionNotes(event, facts.context);
      case "turn-end":
      case "subagent-end":
        return (await import("./turn-end.ts")).atTurnEnd(event, facts);
      default:
        return undefined;
    }
  },
};

export const deciders = [guardDecider((project) => rulebookOf(project).levels, unkeptIn), rules, undoDecider];
