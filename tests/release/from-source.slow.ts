// Each of these installs every package afresh, so they run only by `npm run test:release`. They see what is committed.
import { expect, test } from "bun:test";
import { join } from "node:path";
import { ROOT, runProcess, Sandbox } from "../support/sandbox.ts";
import { doesMainJob } from "./main-job.ts";

const GIT_URL = Bun.pathToFileURL(ROOT).href;

/** With the person's own environment, which says where packages come from. */
async function succeeds(command, cwd) {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_config_(ignore_scripts|local_prefix)$/.test(name)),
  );
  const { code, stdout, stderr } = await runProcess(command, { cwd, env });
  if (code !== 0) throw new Error(stderr);
  return stdout.trim();
}

const npmInstall = (box, ...args) => succeeds(["npm", "install", "--global", "--prefix", box.home, ...args], box.base);
const packed = async (box) =>
  join(box.base, await succeeds(["npm", "pack", "--silent", "--pack-destination", box.base], ROOT));

const WAYS = {
  "npm pack": async (box) => npmInstall(box, await packed(box)),
  "npm pack, with scripts off": async (box) => npmInstall(box, "--ignore-scripts", await packed(box)),
  "a git URL by npm": (box) => npmInstall(box, `git+${GIT_URL}`),
  "a git URL by install.sh": (box) =>
    succeeds(["sh", join(ROOT, "install.sh"), "--git", GIT_URL, "--prefix", box.home], box.base),
};

test.each(Object.keys(WAYS))("installed from %s, it does the main job", async (way) => {
  await using box = new Sandbox();
  await WAYS[way](box);
  const binary = join(box.home, "bin/rutter");
  expect(await succeeds([binary, "--version"], box.base)).toStartWith("rutter ");
  expect((await doesMainJob(box, binary)).command).toContain(box.home);
});
