import { resolve } from "node:path";
import { dataAt } from "../../../core/runners/manifest.ts";
import { Options } from "../../../core/shell/options.ts";
import { commandLine } from "../../../core/shell/quoting.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { textAt } from "../../../core/worktree/texts.ts";
import { foldersUp, inTurn, type TaskRunner } from "./task-runner.ts";

export const MISE_CONFIGS = [
  "mise.local.toml",
  "mise.toml",
  ".mise.toml",
  "mise/config.toml",
  ".mise/config.toml",
  ".config/mise.toml",
];
export const MISE_FOLDERS = ["mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks"];
const FAILURE = { pattern: /\bERROR task failed|^mise ERROR/m, sample: "[test] ERROR task failed" };

interface Definition {
  run?: unknown;
  depends?: unknown;
  dir?: unknown;
  env?: unknown;
  /** With these it is passed over when nothing has changed. */
  sources?: unknown;
  isFile?: boolean;
}

const listOf = (value: unknown): string[] => [value ?? []].flat().map(String);

function definitionIn(dir: string, name: string): Definition | undefined {
  const tasks = MISE_CONFIGS.flatMap((file) => Object.entries(dataAt(`${dir}/${file}`).tasks ?? {}));
  const [, own] = tasks.find(([key, task]) => key === name || listOf(Object(task).alias).includes(name)) ?? [];
  if (own) return typeof own === "string" || Array.isArray(own) ? { run: own } : own;
  const paths = MISE_FOLDERS.map((folder) => `${dir}/${folder}/${name.replaceAll(":", "/")}`);
  const text = paths
    .flatMap((path) => [path, `${path}.sh`, `${path}/_default`])
    .map((path) => textAt(path))
    .find(Boolean);
  const depends = /^# ?\[?MISE\]? +depends *= *\[(.*)\]/m.exec(text ?? "")?.[1]?.match(/[^\s"',]+/g);
  return text ? { run: /^#!.*\b(?:ba|z)?sh\b/.test(text) ? text : [], depends, isFile: true } : undefined;
}

export const miseTask: TaskRunner = ({ args, cwd: from }, root) => {
  const options = new Options(isAmong(args[0] ?? "", "run r") ? args.slice(1) : args, { inOrder: true });
  const [name = "", ...rest] = options.operands;
  if (!options.hasOnly("-f --force") || rest.includes(":::")) return undefined;
  for (const dir of foldersUp(from, root)) {
    const task = definitionIn(dir, name);
    if (!task) continue;
    const cwd = resolve(dir, String(task.dir ?? ".").replace(/\{\{ *config_root *\}\}/, dir));
    const settings = Object.entries(task.env ?? {}).map(
      ([key, value]) => `export ${commandLine([`${key}=${value}`])}\n`,
    );
    const passed = commandLine(rest[0] === "--" ? rest.slice(1) : rest);
    const texts = listOf(task.run).map((text, at, all) =>
      task.isFile
        ? text
        : `set -e\n${settings.join("")}${text.trim().replace(/\{\{.*?\}\}/g, "$unknown_to_rutter")} ${at === all.length - 1 ? passed : ""}`,
    );
    const needed = listOf(task.depends).map((need) => ({ text: `mise run ${need}`, cwd: dir }));
    const isRough = task.sources !== undefined || (task.isFile && (texts.length === 0 || passed !== ""));
    return { stages: [needed, ...inTurn(texts, cwd)], isRough, failure: FAILURE };
  }
  return undefined;
};
