// Workers race for tasks through the binary, and are killed at random. The history is then replayed.
import { Database } from "bun:sqlite";
import { Resources } from "../../src/core/operation/context.ts";
import { findProject } from "../../src/core/project/project.ts";
import { change } from "../../src/features/tasks/expiry.ts";
import { createTask } from "../../src/features/tasks/graph.ts";
import { toolCall } from "./guarded-project.ts";
import { BINARY, Sandbox } from "./sandbox.ts";

export async function addTasks(box, count, scopeOf) {
  const project = findProject(box.repo);
  using resources = new Resources(project);
  change({ project, resources }, (store) => {
    for (let at = 0; at < count; at++)
      createTask(store, { id: `t${at}`, scope: [scopeOf(at)] }, { actor: "terminal", root: box.repo });
  });
}

export async function race({ workers, tasks, leaseMs, random }) {
  await using box = new Sandbox({ model: false });
  const folderOf = (at) => at % (2 * workers);
  await addTasks(
    box,
    tasks,
    (at) => [`m${folderOf(at)}/`, `m${folderOf(at)}/**/*.ts`, `m${folderOf(at)}/a/b.ts`][at % 3],
  );
  const [claims, sent, printed] = [[], [], []];
  let [kills, usualMs] = [0, 100];

  async function run(argv, stdin = "", mayDie = true) {
    const startedAt = performance.now();
    const child = Bun.spawn(argv, { cwd: box.repo, env: box.env, stdin: Buffer.from(stdin), stderr: "ignore" });
    const timer = mayDie && random() < 0.2 && setTimeout(() => child.kill("SIGKILL"), random() * usualMs);
    const [stdout] = await Promise.all([child.stdout.text(), child.exited]);
    clearTimeout(timer);
    if (child.signalCode) kills++;
    else usualMs = 0.9 * usualMs + 0.1 * (performance.now() - startedAt);
    return stdout.endsWith("\n") ? JSON.parse(stdout) : undefined;
  }
  const rutter = (...args) => run([BINARY, "--json", ...args]);
  async function readMail(mayDie) {
    const call = JSON.stringify(toolCall(box.repo, "Read", { file_path: "a" }, { session_id: "reader" }));
    const output = await run([`${BINARY}-guard`, "--components", "tasks"], call, mayDie);
    const ids = [...(output?.hookSpecificOutput.additionalContext ?? "").matchAll(/Message (\d+),/g)].map(([, id]) =>
      Number(id),
    );
    printed.push(...ids);
    return ids.length;
  }

  using db = new Database(`${box.state}/tasks.db`);
  db.run("PRAGMA busy_timeout = 10000");
  const isDone = () => !db.query("SELECT 1 FROM task WHERE state != 'integrated'").get();
  async function work(name) {
    for (let life = 0; !isDone(); life++) {
      const owner = ["--owner", `${name}-${life}`];
      // On a slow machine a lease must still outlast the three calls that finish a task.
      const lease = Math.max(leaseMs, Math.round(10 * usualMs));
      const task = await rutter("task", "claim", "--next", "--lease-ms", String(lease), ...owner);
      if (!task?.id) {
        await Bun.sleep(200);
        continue;
      }
      claims.push(`${task.id} ${task.attempt}`);
      const message = await rutter("control", "message", "--session", "reader", `On ${task.id}`);
      if (message?.id) sent.push(message.id);
      await rutter("task", "complete", task.id, "--in-place", ...owner);
      if (random() < 0.3) await readMail(true);
    }
  }
  await Promise.all(Array.from({ length: workers }, (_, at) => work(`w${at}`)));
  while (await readMail(false));

  const faults = [];
  const [holders, finished] = [new Map(), new Set()];
  for (const { task, actor, event } of db.query("SELECT * FROM history ORDER BY seq").all()) {
    const folder = folderOf(Number(task.slice(1)));
    if (event === "claimed" && (holders.has(folder) || finished.has(task)))
      faults.push(`${task} was claimed while taken`);
    if (event === "claimed") holders.set(folder, `${task} ${actor}`);
    if (event === "completed" && holders.get(folder) !== `${task} ${actor}`)
      faults.push(`${task} was completed by a stale owner`);
    if (event === "completed") finished.add(task);
    if (event === "completed" || event === "expired") holders.delete(folder);
  }
  if (new Set(claims).size < claims.length) faults.push("Two workers were told of the same claim");
  const firsts = new Set(printed);
  faults.push(...sent.filter((id) => !firsts.has(id)).map((id) => `Message ${id} was lost`));
  return { faults, finished: finished.size, kills, messages: sent.length, repeats: printed.length - firsts.size };
}
