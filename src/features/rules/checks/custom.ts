// A project's own TypeScript, in a process of its own so that it can neither hang a hook nor print into its answer.
import { join } from "node:path";
import * as v from "valibot";
import { EXECUTABLE } from "../../../core/base/executable.ts";
import { runToEnd, Tail } from "../../../core/base/process.ts";
import type { OptionsOf } from "../format.ts";
import type { Checker } from "../model.ts";

const Found = v.union([
  v.pipe(
    v.string(),
    v.transform((detail) => ({ detail })),
  ),
  v.object({ detail: v.string(), path: v.optional(v.string()), line: v.optional(v.number()) }),
]);
const AnswerSchema = v.pipe(v.string(), v.parseJson(), v.array(Found));
const ANSWER_LIMIT = 4 * 1024 * 1024;

export const custom: Checker<OptionsOf<"custom">> = async (
  { options, on },
  own,
  { moment, agent, call, message, world },
) => {
  if (call ? call.command === "" : own.length === 0 && (on.length > 0 || message === undefined)) return [];
  const input = {
    moment: moment !== "change" ? moment : own.some(({ exists }) => exists) ? "write" : "delete",
    agent,
    options: options.options,
    changes: own.map((change) => ({
      path: change.path,
      before: change.before(),
      after: change.after(),
      deleted: !change.exists,
    })),
    command: call?.command,
    runs: call?.runs.map(({ program, args }) => ({ program, args })) ?? [],
    message,
  };
  const output = { stdout: new Tail(ANSWER_LIMIT), stderr: new Tail(2000) };
  const { exitCode, timedOut } = await runToEnd([EXECUTABLE, "run-script", join(world.root, options.script)], {
    cwd: world.root,
    timeoutMs: options.timeout * 1000,
    input: JSON.stringify(input),
    onOutput: (bytes, stream) => output[stream].add(bytes),
  });
  if (timedOut) throw new Error(`${options.script} did not end within ${options.timeout} seconds`);
  if (exitCode !== 0) throw new Error(`${options.script} failed: ${output.stderr.text.trim().split("\n").at(-1)}`);
  const answer = v.safeParse(AnswerSchema, output.stdout.text.trimEnd().split("\n").at(-1));
  if (!answer.success)
    throw new Error(`${options.script} must return nothing, a text, {detail, path, line}, or a list of those`);
  return answer.output;
};
