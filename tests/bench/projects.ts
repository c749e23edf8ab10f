import { CONFIG, guardrail } from "../support/ruled-project.ts";
import { Sandbox } from "../support/sandbox.ts";
import { PEERS } from "./zikaron.ts";

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at)).join("");
const BANNED = [
  "npm install",
  "yarn",
  "pip install",
  "git rebase",
  "git tag",
  "docker system prune",
  "make deploy",
  "poetry add",
  "grep -P",
  "find /",
];

const commandRules = (count) =>
  times(count, (at) =>
    guardrail(
      `command-${at}`,
      `check = "ban-commands"\n${at < 10 ? `commands = "${BANNED[at]}"` : at % 2 ? `commands = "tool${at} run"` : `pattern = '\\b(old|legacy)-cli${at}\\s'`}`,
    ),
  );

export const MIXED =
  commandRules(30) +
  times(40, (at) =>
    guardrail(
      `text-${at}`,
      `check = "text-ban"\non = "${at % 2 ? "*.ts" : `src/m${at}/`}"\npattern = '\\blegacyCall${at}\\('`,
    ),
  ) +
  times(10, (at) => guardrail(`path-${at}`, `check = "protected-path"\non = "generated/part${at}/"`)) +
  times(5, (at) => guardrail(`tree-${at}`, `check = "ast-grep"\non = "src/"\npattern = 'unsafe${at}($$$)'`)) +
  times(
    15,
    (at) =>
      `[breadcrumbs.note-${at}]\nat = "touch"\non = "${["src/", "tests/", "docs/"][at] ?? `services/s${at}/`}"\ntext = "A note."\n`,
  );

export function repository(files, config, lines = 40) {
  const box = new Sandbox({ model: false, under: PEERS });
  for (let at = 0; at < files; at++)
    box.write(`src/m${at % 200}/f${at}.ts`, `export const value${at} = ${at};\n`.repeat(lines));
  if (config) box.write(CONFIG, config);
  // Git doubts the entries that are as new as its index.
  Bun.sleepSync(1100);
  box.git("add", ".");
  box.git("-c", "gc.auto=0", "commit", "--quiet", "--allow-empty", "--message", "Add files");
  return box;
}

export function msOf(box, argv, payload) {
  const stdin = payload && Buffer.from(JSON.stringify(payload));
  const startedAt = performance.now();
  Bun.spawnSync(argv, { cwd: box.repo, env: { ...box.env, CLAUDE_PROJECT_DIR: box.repo }, stdin });
  return performance.now() - startedAt;
}
