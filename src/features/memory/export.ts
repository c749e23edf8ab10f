import { dirname, resolve } from "node:path";
import * as v from "valibot";
import { Failure } from "../../core/base/failure.ts";
import { fileIdentity, statIfThere, writeAtomically } from "../../core/base/files.ts";
import { realPath } from "../../core/base/real-path.ts";
import { counted } from "../../core/base/words.ts";
import type { Context } from "../../core/operation/context.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { switchedOff } from "../../core/operation/schemas.ts";
import { anchorsOf, settleAnchors } from "./anchors/table.ts";
import { FILE_FORMAT } from "./file-version.ts";
import type { ExportedAnchor } from "./importing/baselines.ts";
import type { Memory, Version } from "./record.ts";
import { holderOfText } from "./store.ts";
import { MemoryView } from "./view.ts";

export function exportLines(context: Context): string[] {
  const view = new MemoryView(context);
  const { store } = view;
  settleAnchors(view);
  const withBaselines = <T extends Version>(version: T, holder: string): T & { baselines?: ExportedAnchor[] } => {
    const baselines = anchorsOf(store, holder).flatMap(({ kind, pattern, paths, baselines }) =>
      kind === "command" ? [] : { kind, pattern, paths, baselines },
    );
    return baselines.length > 0 ? { ...version, baselines } : version;
  };
  const lineOf = (own: Memory): string => {
    const earlier = store.earlierVersions(own.id);
    const holders = [...earlier, own].map((version) => holderOfText(own.id, version));
    // Versions with the same text share theirs, and the last of them carries it.
    const history = earlier.map((version, at) =>
      holders.includes(holders[at] as string, at + 1) ? version : withBaselines(version, holders[at] as string),
    );
    // What the team has deleted would otherwise come back with an import.
    const isWithdrawn = own.state === "live" && view.team.withdrawn.has(own.id);
    const line = isWithdrawn
      ? { ...view.get(own.id), version: own.version + 1, history: [...history, own] }
      : { ...own, history };
    return `${JSON.stringify({ format: FILE_FORMAT, ...withBaselines(line as Version, own.id) })}\n`;
  };
  return store.read(() => store.all().map(lineOf));
}

export const exportAll = defineOperation({
  name: "memory_export",
  summary: "Write every private memory, with its history, as JSON Lines.",
  tier: "shell",
  input: v.strictObject({ file: v.optional(v.string(), "-"), force: switchedOff }),
  cli: {
    positionals: ["file"],
    help: { file: "Where to write; - is standard output", force: "Replace the file if it exists" },
  },
  // The way out for a user's data stays open whatever else is broken.
  ignoresConfig: true,
  run({ file, force }, context) {
    const { project } = context;
    const lines = exportLines(context);
    if (file === "-") return { exported: lines.length, jsonl: lines.join("") };

    const path = resolve(file);
    const existing = statIfThere(path);
    if (existing && !existing.isFile())
      throw new Failure("not_a_file", `${path} is not a regular file. Name one, or -.`);
    if (existing && fileIdentity(dirname(realPath(path))) === fileIdentity(project.stateDir)) {
      throw new Failure("in_state", `${path} is part of Rutter's own state. Name a file elsewhere.`);
    }
    if (existing && !force) throw new Failure("file_exists", `${path} exists. Pass --force to replace it.`);
    writeAtomically(path, lines.join(""), 0o600);
    return { exported: lines.length, file: path };
  },
  verbatim: ({ jsonl }) => jsonl,
  render: ({ exported, file }) => `Exported ${counted(exported, "memory", "memories")} to ${file}.`,
});
