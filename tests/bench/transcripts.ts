// The shell calls in agents' transcripts. Their commands are strings to judge, and none is ever run.
import { readFileSync } from "node:fs";

const textOf = (content) =>
  Array.isArray(content) ? content.map(({ text = "" }) => text).join("\n") : String(content ?? "");

function ofClaudeCode(records) {
  const blocksOf = (record) => (Array.isArray(record?.message?.content) ? record.message.content : []);
  const results = new Map(records.flatMap(blocksOf).map((block) => [block.tool_use_id, block]));
  return records.flatMap((record) =>
    blocksOf(record).flatMap(({ id, name, input }) => {
      if (name !== "Bash" || typeof input?.command !== "string") return [];
      const [result, output] = [results.get(id), textOf(results.get(id)?.content)];
      const isSeen = result && !input.run_in_background && !/^Command (?:running in|did not complete)/.test(output);
      const exitCode = result?.is_error ? /^Exit code (\d+)/.exec(output)?.[1] : isSeen ? 0 : undefined;
      return { id, command: input.command, cwd: record.cwd, output, exitCode: exitCode && Number(exitCode) };
    }),
  );
}

function ofCodex(records, root) {
  const items = records.map((record) => record?.payload ?? {});
  const outputs = new Map(items.flatMap(({ call_id, output }) => (output ? [[call_id, textOf(output)]] : [])));
  return items.flatMap(({ type, call_id: id, arguments: given }) => {
    const { cmd, command = cmd, workdir } = (type === "function_call" && Bun.JSONL.parseChunk(given).values[0]) || {};
    if (typeof command !== "string") return [];
    const [, exitCode, output = ""] =
      /^(?:Exit code:|Process exited with code) (\d+)[\s\S]*?^Output:\n([\s\S]*)/m.exec(outputs.get(id) ?? "") ?? [];
    return { id, command, cwd: workdir ?? root, output, exitCode: exitCode && Number(exitCode) };
  });
}

/** Each with `root`, the folder that its session began in, and an `exitCode` if its end was seen. A resumed session repeats its parent's. */
export function shellCallsIn(folder) {
  const calls = [...new Bun.Glob("**/*.jsonl").scanSync({ cwd: folder, absolute: true })].sort().flatMap((file) => {
    const records = readFileSync(file, "utf8")
      .split("\n")
      .flatMap((line) => Bun.JSONL.parseChunk(line).values);
    const root = records.map((record) => record?.cwd ?? record?.payload?.cwd).find(Boolean);
    return [...ofClaudeCode(records), ...ofCodex(records, root)].map((call) => ({ ...call, root }));
  });
  return [...new Map(calls.map((call) => [call.id, call])).values()];
}
