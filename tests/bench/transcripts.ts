// Agents' transcripts in a folder. Their commands are strings to judge, and none is ever run.
import { transcripts as claudeCode } from "../../src/harness/claude-code/transcripts.ts";
import { transcripts as codex } from "../../src/harness/codex/transcripts.ts";
import { transcripts as gemini } from "../../src/harness/gemini-cli/transcripts.ts";

const READERS = { claude: claudeCode, codex, gemini };

/** Each lies in a folder named after its agent. */
export const transcriptsIn = (folder) =>
  [...new Bun.Glob("**/{claude,codex,gemini}/*.{json,jsonl}").scanSync({ cwd: folder, absolute: true })]
    .sort()
    .flatMap((file) => READERS[file.split("/").at(-2)].open(file) ?? []);

/** Each with `root`, the folder that its session began in, and an `exitCode` if its end was seen. A resumed session repeats its parent's. */
export function shellCallsIn(folder) {
  // Gemini CLI's files do not say where their commands ran.
  const placed = transcriptsIn(folder).filter(({ harness }) => harness !== "gemini-cli");
  const calls = placed.flatMap((transcript) =>
    [...transcript.steps()].flatMap((step) => (step.kind === "shell" ? { ...step, root: transcript.cwd } : [])),
  );
  return [...new Map(calls.map((call) => [call.id, call])).values()];
}
