import * as v from "valibot";
import { defineOperation, type Operation } from "../../core/operation/operation.ts";
import { flagsOf } from "./flags.ts";

/** The commands are handed in, since this one is among them. */
export const completionsOf = (commands: Operation[], wordsOf: (command: Operation) => string[]): Operation =>
  defineOperation({
    name: "completions",
    summary: "Print the script that completes commands and flags in a shell.",
    tier: "shell",
    input: v.strictObject({ shell: v.picklist(["bash", "zsh", "fish"]) }),
    cli: { positionals: ["shell"], help: { shell: "Whose script" } },
    ignoresConfig: true,
    run: async ({ shell }) => {
      const { scriptFor } = await import("./completion-scripts.ts");
      return {
        script: scriptFor(
          shell,
          commands.map((command) => [wordsOf(command), flagsOf(command)]),
        ),
      };
    },
    render: ({ script }) => script,
  });
