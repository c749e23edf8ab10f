// Random uncommitted work, destroyed at random by what no parser can see into.
import { expect, test } from "bun:test";
import { chmodSync, lstatSync, mkdirSync, renameSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { dirname } from "node:path";
import { canMount, DISKS, UNSHARE } from "../support/disks.ts";
import { KeptProject } from "../support/kept-project.ts";
import { SEED, seeded } from "../support/random.ts";
import { BINARY, runProcess } from "../support/sandbox.ts";

const ROUNDS = Number(process.env.RUTTER_ROUNDS ?? 12);
const TRACKED = ["a.txt", "src/b.ts", "src/deep/c.py", "run.sh"];
const OTHERS = ["new.md", "src/[id].ts", "a b/é *.txt", "-dash", "line\nbreak", "notes/x/y", "src/deep/d"];
const IGNORED = [".env", "local.db", "data/rows.csv", "data/more/blob", "src/deep/own.db"];
const PATHS = [...TRACKED, ...OTHERS, ...IGNORED];
const COMMITTED = {
  ...Object.fromEntries(TRACKED.map((path) => [path, `${path}\n`])),
  ".gitignore": ".env\n*.db\ndata/\n",
};

class Scene {
  constructor(box, seed, largest = 1_500_000) {
    Object.assign(this, { box, largest, random: seeded(seed) });
  }

  pick(choices) {
    return choices[Math.floor(this.random() * choices.length)];
  }

  bytes() {
    const size = this.pick([0, 9, 40, 40, 3000, 3000, this.largest]);
    const piece = Buffer.from(Array.from({ length: 64 }, () => Math.floor(this.random() * 256)));
    return Buffer.alloc(size, this.pick([piece, `${piece.toString("hex", 0, 6)} word\r\n`]));
  }

  /** Whatever stands in the way goes. */
  clear(path) {
    const parts = path.split("/");
    for (const at of parts.keys()) {
      const step = this.box.path(parts.slice(0, at + 1).join("/"));
      if (at === parts.length - 1 || !lstatSync(step, { throwIfNoEntry: false })?.isDirectory())
        rmSync(step, { recursive: true, force: true });
    }
    mkdirSync(dirname(this.box.path(path)), { recursive: true });
  }

  work() {
    for (const path of PATHS.filter(() => this.random() < 0.5)) {
      this.clear(path);
      if (this.random() < 0.15) symlinkSync(this.pick(["a.txt", "../nowhere"]), this.box.path(path));
      else chmodSync(this.box.write(path, this.bytes()), this.pick([0o644, 0o644, 0o600, 0o755]));
    }
    if (this.random() < 0.4) this.box.git("add", "--all");
  }

  destroy() {
    const { box } = this;
    const some = () => this.pick(Object.keys(box.files()).filter((path) => path !== ".gitignore"));
    const isFile = (path) => lstatSync(box.path(path)).isFile();
    const steps = [
      (path) => this.clear(path),
      (path) => this.clear(path.split("/")[0]),
      (path) => isFile(path) && box.write(path, this.bytes()),
      (path) => isFile(path) && truncateSync(box.path(path)),
      (path) => isFile(path) && chmodSync(box.path(path), 0o640),
      (path) => renameSync(box.path(path), box.path(some())),
      (path) => [this.clear(path), box.write(`${path}/inside`, "a folder now")],
      (path) => [this.clear(path.split("/")[0]), symlinkSync(box.home, box.path(path.split("/")[0]))],
      () => box.git("reset", "--hard", "--quiet"),
      () => box.git("clean", "-fdxq", "--exclude=.claude"),
      () => [box.git("stash", "--quiet"), box.git("stash", "clear")],
    ];
    for (let left = 1 + Math.floor(this.random() * 4); left > 0 && some(); left--) this.pick(steps)(some());
  }

  /** Git can bring back the others. */
  uncommitted() {
    const isCommitted = ([path, state]) =>
      path in COMMITTED && state.endsWith(` ${Bun.hash(COMMITTED[path])}`) && !state.startsWith("100755");
    return Object.fromEntries(Object.entries(this.box.files()).filter((entry) => !isCommitted(entry)));
  }

  /** `call` does the harm, between whichever hooks it fires. */
  async round(call) {
    const { box } = this;
    this.work();
    const work = this.uncommitted();
    const known = await call(() => this.destroy());
    const ruins = box.files();
    const made = (await box.entries("--all")).filter(({ id, why }) => !known.has(id) && why === "make clean");
    const restores = [];
    for (const { id } of made) restores.unshift((await box.json(["undo", "restore", id])).replaced);
    expect(box.files()).toMatchObject(work);
    for (const id of restores.filter(Boolean)) await box.json(["undo", "restore", id]);
    expect(box.files()).toEqual(ruins);
    await box.fire({ hook_event_name: "Stop" });
    for (const path of TRACKED) this.clear(path);
    box.git("reset", "--hard", "--quiet");
    return made.length;
  }
}

const idsIn = async (box) => new Set((await box.entries("--all")).map(({ id }) => id));

test.each([true, false])(
  "every byte, mode and link comes back, and the restore can be undone (service: %p)",
  async (service) => {
    await using box = await KeptProject.with(COMMITTED, { service });
    const scene = new Scene(box, SEED + Number(service));
    let losses = 0;
    for (let round = 0; round < ROUNDS; round++) {
      losses += await scene.round(async (destroy) => {
        const call = box.callOf("make clean");
        await box.fire(call);
        destroy();
        await box.end(call);
        return scene.known ?? new Set();
      });
      scene.known = await idsIn(box);
    }
    expect(losses).toBeGreaterThan(ROUNDS / 2);
  },
);

test("hooks and the service may be killed at any moment", async () => {
  await using box = await KeptProject.with(COMMITTED, { service: true });
  const scene = new Scene(box, SEED + 2);
  async function killed(payload) {
    const stdin = Buffer.from(JSON.stringify(payload));
    const hook = Bun.spawn([`${BINARY}-guard`, "--components", "guards"], { cwd: box.repo, env: box.env, stdin });
    await Bun.sleep(scene.random() * 60);
    for (const pid of scene.random() < 0.6 ? box.processes("service") : []) Bun.spawnSync(["kill", "-9", `${pid}`]);
    hook.kill("SIGKILL");
    await hook.exited;
  }
  for (let round = 0; round < ROUNDS / 2; round++) {
    await scene.round(async (destroy) => {
      const call = box.callOf("make clean");
      await killed(box.callOf("make other"));
      await box.fire(call);
      const known = await idsIn(box);
      destroy();
      await killed({ ...call, hook_event_name: "PostToolUse", tool_response: {} });
      return known;
    });
  }
});

function onFullDisk(box, payload) {
  return runProcess(["unshare", ...UNSHARE, DISKS.full, "sh", `${BINARY}-guard`, "--components", "guards"], {
    cwd: box.repo,
    env: { ...box.env, STATE: box.state },
    stdin: JSON.stringify(payload),
  });
}

test.skipIf(!canMount)("on a full disk > what was kept comes back, and the person hears of what was not", async () => {
  await using box = await KeptProject.with(COMMITTED);
  const scene = new Scene(box, SEED + 3, 5000);
  for (let round = 0; round < 3; round++) {
    await scene.round(async (destroy) => {
      const call = box.callOf("make clean");
      await box.fire(call);
      const known = await idsIn(box);
      destroy();
      expect((await onFullDisk(box, { ...call, hook_event_name: "PostToolUse", tool_response: {} })).code).toBe(0);
      return known;
    });
  }
  box.write("late.txt", "written when there was no room\n");
  const { code, stdout } = await onFullDisk(box, box.callOf("make clean"));
  expect([code, JSON.parse(stdout).systemMessage]).toEqual([0, expect.stringContaining("the disk is full")]);
});
