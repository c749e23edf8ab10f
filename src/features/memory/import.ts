import * as v from "valibot";
import { counted } from "../../core/base/words.ts";
import { defineOperation } from "../../core/operation/operation.ts";

export const importAll = defineOperation({
  name: "memory_import",
  summary:
    "Add memories from JSON Lines, a Zikaron store, Markdown notes or decision records. Importing them again adds nothing.",
  tier: "shell",
  input: v.strictObject({ file: v.string() }),
  cli: {
    positionals: ["file"],
    help: {
      file: "An export or lines of {key?, gist, content, superseded_by?}, with - for standard input; a .zikaron folder; a Markdown or rules file, or a folder of them",
    },
  },
  run: async ({ file }, context) => (await import("./importing/run.ts")).importFrom(file, context),
  render: ({
    added,
    updated,
    unchanged,
    not_current,
    gone,
    left_out,
    ignored_fields,
    redacted,
    knowledge_bases,
    skipped,
    text_only,
  }) =>
    [
      `Imported ${counted(added, "new memory", "new memories")}; ${updated} updated, ${unchanged} already there.`,
      not_current > 0 &&
        `${counted(not_current, "record is", "records are")} superseded or not in force, and will not be pushed.`,
      gone > 0 && `Retired ${counted(gone, "memory whose note is", "memories whose notes are")} gone.`,
      ...left_out.map((why) => `Left out ${why}.`),
      knowledge_bases.length > 0 &&
        `Added these knowledge bases, which build when first used: ${knowledge_bases.join(", ")}.`,
      ignored_fields.length > 0 && `These fields are not stored: ${ignored_fields.join(", ")}.`,
      ...redacted.map((place) => `A credential was taken out of ${place}.`),
      ...skipped.map((why) => `Skipped: ${why}`),
      text_only && `For now they are found by their words alone. ${text_only}`,
    ]
      .filter(Boolean)
      .join("\n"),
  fellShort: ({ skipped }) => skipped.length > 0,
});
