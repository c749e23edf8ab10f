import * as v from "valibot";
import { Failure } from "../base/failure.ts";
import { decodeText, readText, statIfThere } from "../base/files.ts";
import { readStdin } from "../base/stdin.ts";
import { counted } from "../base/words.ts";
import type { Context } from "../operation/context.ts";
import { defineOperation } from "../operation/operation.ts";
import { ensureState } from "../project/state.ts";
import { explain } from "../store/explain.ts";
import { parseImport } from "./import-format.ts";
import { mergeLines } from "./import-merge.ts";
import { type MemoryStore, openMemory } from "./store.ts";

const FILE_LIMIT = 512 * 1024 * 1024;

async function readSource(file: string): Promise<string> {
  if (file === "-") return decodeText(await readStdin(FILE_LIMIT), "Standard input");
  // A pipe, as from `<(…)`, has no size to check first.
  if (statIfThere(file)?.isFIFO())
    throw new Failure("not_a_file", `${file} is a pipe. Pipe it in, and name the file -.`);
  const text = readText(file, { limit: FILE_LIMIT });
  if (text === undefined) throw new Failure("no_file", `There is no file ${file}.`);
  return text;
}

/** Null once all are embedded. The memories are committed by now, so a failure is reported and not thrown. */
async function embedAll(store: MemoryStore, { project, onProgress }: Context): Promise<string | null> {
  try {
    await (await import("../retrieval/catch-up.ts")).catchUp(project, [store.db], onProgress);
    return null;
  } catch (error) {
    return explain(error, project.stateDir).message;
  }
}

export const importAll = defineOperation({
  name: "memory_import",
  summary: "Add memories from JSON Lines: all of them, or none. Importing a file again adds nothing.",
  tier: "shell",
  input: v.strictObject({ file: v.string() }),
  cli: {
    positionals: ["file"],
    help: { file: "An export, or lines of {key?, gist, content, superseded_by?}; - is standard input" },
  },
  async run({ file }, context) {
    const { lines, ignoredFields } = parseImport(await readSource(file), file === "-" ? "Standard input" : file);
    ensureState(context.project);
    const store = context.resources.use(openMemory);
    const counts = store.write(() => mergeLines(store, lines));
    return { ...counts, ignored_fields: ignoredFields, text_only: await embedAll(store, context) };
  },
  render: ({ added, updated, unchanged, ignored_fields, text_only }) =>
    [
      `Imported ${counted(added, "new memory", "new memories")}; ${updated} updated, ${unchanged} already there.`,
      ...(ignored_fields.length > 0 ? [`These fields are not stored: ${ignored_fields.join(", ")}.`] : []),
      ...(text_only ? [`For now they are found by their words alone. ${text_only}`] : []),
    ].join("\n"),
});
