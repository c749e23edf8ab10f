// tox runs its commands in environments of its own making, so it is never those alone.

import { dataAt } from "../../../core/runners/manifest.ts";
import { Options } from "../../../core/shell/options.ts";
import { commandLine } from "../../../core/shell/quoting.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { textAt } from "../../../core/worktree/texts.ts";
import { inTurn, type TaskRunner } from "./task-runner.ts";

function fromIni(text: string, name: string, passed: string): string[] | undefined {
  const sections = text.replace(/\\\r?\n/g, " ").split(/^(?=\[)/m);
  const [value] = [`[testenv:${name}]`, "[testenv]"].flatMap(
    (heading) =>
      /^commands *=(.*(?:\r?\n[ \t]+.*)*)/m.exec(sections.find((one) => one.startsWith(heading)) ?? "")?.[1] ?? [],
  );
  // A line for some environments only starts with their names.
  return value
    ?.split("\n")
    .map((line) => line.trim())
    .filter((line) => line && !/^[\w!,-]+: /.test(line))
    .map((line) =>
      line
        .replace(/\{posargs(?::([^{}]*))?\}/g, (_, fallback = "") => passed || fallback)
        .replace(/\{env_?python\}/g, "python")
        .replace(/\{tox_?(?:inidir|root)\}/g, ".")
        .replace(/\{[^{}]*\}/g, "$unknown_to_rutter")
        .replace(/^- *(.*)/, "$1 || true"),
    );
}

function fromToml(config: unknown, name: string, passed: string): string[] | undefined {
  const { env, env_run_base } = Object(config);
  const commands = env?.[name]?.commands ?? env_run_base?.commands;
  const wordOf = (word: unknown): string =>
    typeof word === "string"
      ? commandLine([word])
      : passed || commandLine([Object(word).default ?? []].flat().map(String));
  return Array.isArray(commands) ? commands.map((words) => [words].flat().map(wordOf).join(" ")) : undefined;
}

export const toxEnvironment: TaskRunner = ({ args, cwd }) => {
  const options = new Options(args, { valued: "-e" });
  const dashes = options.beforeDashes ?? options.operands.length;
  const verbs = options.operands.slice(0, dashes);
  if (!options.hasOnly("-e -q -v -r --recreate") || !verbs.every((verb) => isAmong(verb, "run r"))) return undefined;
  const passed = commandLine(options.operands.slice(dashes));
  const lines = (options.value("-e") ?? "")
    .split(",")
    .map(
      (name) =>
        fromIni(textAt(`${cwd}/tox.ini`) ?? "", name, passed) ??
        fromToml(dataAt(`${cwd}/pyproject.toml`).tool?.tox ?? dataAt(`${cwd}/tox.toml`), name, passed) ??
        [],
    );
  const failure = {
    pattern: /evaluation failed|^ERROR: .*commands failed/m,
    sample: "  evaluation failed :( (0.5 seconds)",
  };
  // One environment's failure does not stop the next.
  return {
    stages: options.value("-e")?.includes(",") ? [inTurn(lines.flat(), cwd).flat()] : inTurn(lines.flat(), cwd),
    isRough: true,
    failure,
  };
};
