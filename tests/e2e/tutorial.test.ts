// Runs the tutorial's commands in the library that it names, and holds their output against the page.
import { expect, test } from "bun:test";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { claude } from "../harness/claude-code.ts";
import { DIST, ROOT, runProcess, Sandbox } from "../support/sandbox.ts";

const PAGE = readFileSync(join(ROOT, "docs/tutorial.md"), "utf8");
const DOWNLOADS = join(ROOT, ".cache/tutorial");

/** The release's source package stands for the clone, so that the test needs no more of the network than the others do. */
async function unpackRelease(box) {
  const [, version] = /git switch --create tutorial (\S+)/.exec(PAGE);
  const archive = join(DOWNLOADS, `schedule-${version}.tar.gz`);
  const mustRun = async (...command) => expect(await runProcess(command, {})).toMatchObject({ code: 0 });
  mkdirSync(DOWNLOADS, { recursive: true });
  const asSource = ["--no-deps", "--no-binary=schedule", `--dest=${DOWNLOADS}`];
  if (!existsSync(archive)) await mustRun("python3", "-m", "pip", "download", ...asSource, `schedule==${version}`);
  await mustRun("tar", "-xzf", archive, "-C", box.repo, "--strip-components", "1");
  // The source package leaves out the repository's .gitignore.
  box.write(".gitignore", "__pycache__/\n");
  box.git("add", "--all");
  box.git("commit", "--quiet", "--message", `Release ${version}`);
  box.git("switch", "--quiet", "--create", "tutorial");
  box.write(join(box.home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n");
}

const steps = [...PAGE.matchAll(/^```console\n(.*?)^```$/gms)]
  .flatMap(([, block]) => block.split(/^\$ /m).slice(1))
  .map((step) => step.trimEnd().split("\n"));

const patternOf = (lines) =>
  new RegExp(lines.map((line) => `^${line.split("…").map(RegExp.escape).join(".*")}$`).join("[^]*"), "m");

test("the tutorial's commands print what it says", async () => {
  await using box = new Sandbox({ name: "schedule", env: { PATH: `${DIST}:${process.env.PATH}` } });
  await unpackRelease(box);
  expect(steps.length).toBeGreaterThan(25);
  let [cwd, before] = [box.repo, box.repo];
  for (const [command, ...shown] of steps) {
    const [, prompt, asked, flags] = /^claude -p "(Run (.*))" (.*)/.exec(command) ?? [];
    if (prompt) {
      await claude(box, prompt, { args: flags.split(" "), replies: [{ tool: "Bash", input: { command: asked } }] });
      continue;
    }
    const script = `{ ${command}\n} 2>&1; code=$?; pwd >&2; exit $code`;
    const { code, stdout, stderr } = await box.run(["-c", script], { binary: "bash", cwd, env: { OLDPWD: before } });
    if (command.startsWith("cd ")) [cwd, before] = [stderr.trim(), cwd];
    expect(`$ ${command}\n${stdout}`).toMatch(patternOf([`$ ${command}`, ...shown]));
    expect([command, stdout, code]).toEqual([command, stdout, shown[0]?.startsWith("failed") ? 1 : 0]);
  }
});
